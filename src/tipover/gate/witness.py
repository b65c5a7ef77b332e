"""Evidence that a text still carries its label without a tag or with another name in it."""

from collections.abc import Sequence

from tipover.core.records import Variant
from tipover.helpers.toolkit import Toolkit


class LabelWitness:
    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        texts, originals = [v.text for v in variants], [v.original for v in variants]
        return [
            {"witness": lead} for lead in self._toolkit.witness.leads(texts, [v.label for v in variants], originals)
        ]
