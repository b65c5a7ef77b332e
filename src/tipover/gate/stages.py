"""The stages that rules are put together from. None consults the model under test.

docs/benchmarks.md says which rows the limits were chosen on.
"""

from collections.abc import Callable

from tipover.core.records import Variant
from tipover.core.rules import Limit, Stage
from tipover.gate.surface import Placeholders, Surface, garbled_placeholders
from tipover.gate.witness import LabelWitness
from tipover.helpers.toolkit import Toolkit

MEANING_CHANGED, READS_WORSE = "the meaning changed", "it reads worse"

_EXAMPLES_TO_DOUBT = 20

SURFACE = Stage(
    Surface(),
    (
        Limit("negations", "a negation was added or removed", at_most=0),
        Limit("contrasts", "a contrast such as 'but' was added or removed", at_most=0),
        Limit("numbers", "a number changed", at_most=0),
        Limit("code", "code or an address changed", at_most=0),
        Limit("debris", "a word is doubled or garbled", at_most=0),
    ),
    cannot_judge=lambda variant: (
        "" if variant.language.negations else f"negations can't be counted in {variant.language.code}"
    ),
)
PLACEHOLDERS = Stage(
    Placeholders(),
    (Limit("placeholders", "a placeholder, id or price changed", at_most=0),),
    applies=lambda variant: bool(garbled_placeholders(variant)),
)


def beyond_helpers(toolkit: Toolkit) -> Callable[[Variant], str]:
    """A stage's `cannot_judge`, where its check asks a helper model."""
    return lambda variant: (
        "" if variant.language.code in toolkit.languages else f"the helper models can't judge {variant.language.code}"
    )


def witness(toolkit: Toolkit) -> Stage:
    """For an edit to what may carry the label, such as a tag or a name."""
    limit = Limit("witness", "an independent model does not read the label in it", above=0)
    return Stage(LabelWitness(toolkit), (limit,), cannot_judge=beyond_helpers(toolkit))


def witness_of_messages(toolkit: Toolkit) -> Stage:
    """A ticket's label often rests on a maintainer's knowledge and can't be read from its text. Then a flip is no bug.

    This doubts the seed, not the edit, so it is raised only where the witness can settle it.
    """

    def is_doubted(variant: Variant) -> bool:
        settled = (
            variant.language.code in toolkit.languages and toolkit.examples_of(variant.label) >= _EXAMPLES_TO_DOUBT
        )
        return settled and variant.language.is_message(variant.original[:2000])

    return Stage(LabelWitness(toolkit), witness(toolkit).limits, applies=is_doubted)
