"""Another name of the same kind."""

from collections.abc import Sequence

from tipover.core.protocols import Operator
from tipover.core.records import Variant
from tipover.core.relation import Relation
from tipover.core.rules import Rule
from tipover.gate import stages
from tipover.gate.changes import changes
from tipover.helpers.toolkit import Toolkit
from tipover.relations.entity.names import NAMED, SwapName


class EntityRelation(Relation):
    name, lends = "entity", ("names",)
    title = "Another name changes the answer"
    advice = "Swap or mask names in the training data."

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [SwapName(toolkit)]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        return [Rule("name", _swaps_names, (stages.witness(toolkit), stages.PLACEHOLDERS), trust=0.8)]


def _swaps_names(variant: Variant) -> bool:
    """Without evidence, each edit has capitals on both sides, or mends the article before them."""
    swaps = ((variant.original[edit.start : edit.end], edit.replacement) for edit in variant.edits)
    return NAMED in variant.evidence or (
        bool(changes(variant))
        and all(
            {old.lower(), new.lower()} == {"a", "an"} or (old[:1].isupper() and new[:1].isupper()) for old, new in swaps
        )
    )
