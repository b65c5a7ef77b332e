"""A slight edit mostly flips the tickets whose label can hardly be read from their text, and that is no bug."""

from tipover.core.records import Variant
from tipover.core.rules import Limit, Stage
from tipover.gate import stages
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en.opinions import SENTIMENT

_EXAMPLES_TO_DOUBT = 20
_CLEAR_LEAD = 0.1


def legible_label(toolkit: Toolkit) -> Stage:
    """For a text of several lines. A sentence encoder tells too little of a sentiment to be asked about one."""

    def is_doubted(variant: Variant) -> bool:
        settled = (
            toolkit.examples_of(variant.label) >= _EXAMPLES_TO_DOUBT and variant.language.code in toolkit.languages
        )
        return settled and "\n" in variant.original.strip() and not SENTIMENT.fullmatch(variant.label or "")

    limit = Limit("witness", "an independent model does not clearly read the label in it", above=_CLEAR_LEAD)
    return Stage(stages.witness(toolkit).check, (limit,), applies=is_doubted)
