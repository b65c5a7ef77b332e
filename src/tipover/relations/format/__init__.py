"""The same words, typed another way or without their tag."""

from collections.abc import Sequence
from dataclasses import replace

from tipover.core.protocols import Operator
from tipover.core.records import Variant
from tipover.core.relation import Relation
from tipover.core.rules import Rule
from tipover.gate import stages
from tipover.gate.changes import changes
from tipover.helpers.toolkit import Toolkit
from tipover.lang.tags import find_tags
from tipover.relations.format.habits import Format


class FormatRelation(Relation):
    name, needs_judges = "format", False
    title = "Case, punctuation or spacing changes the answer"
    advice = "Normalise texts in the same way for training and for use, or train on both forms."
    remedies = (
        ("case", "Capital letters change the answer"),
        ("spacing", "Spacing and line breaks change the answer"),
        ("unicode", "The form of a quote, a dash or a wide character changes the answer"),
        ("tags", "The answer hangs on a tag in the text"),
        ("punctuation", "Punctuation changes the answer"),
    )

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Format()]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        return [Rule("tag", _only_drops_tags, (stages.witness(toolkit), stages.PLACEHOLDERS), trust=0.8)]


def _only_drops_tags(variant: Variant) -> bool:
    tags = find_tags(variant.original)
    rest = tuple(edit for edit in variant.edits if edit.replacement or (edit.start, edit.end) not in tags)
    return rest != variant.edits and bool(changes(variant)) and not changes(replace(variant, edits=rest))
