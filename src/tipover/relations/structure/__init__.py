"""The same parts, in another order or frame."""

from collections.abc import Sequence
from dataclasses import replace

from tipover.core.protocols import Operator
from tipover.core.relation import Relation
from tipover.core.rules import Rule
from tipover.helpers.toolkit import Toolkit
from tipover.relations.frames import frame_rule
from tipover.relations.legible import legible_label
from tipover.relations.structure.framing import Framing
from tipover.relations.structure.reorder import Reorder


class StructureRelation(Relation):
    name, needs_judges = "structure", False
    title = "The layout or order of a text changes the answer"
    advice = "Train on texts with their parts reordered, and with and without greetings and sign-offs."

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Framing(), Reorder()]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        rule = frame_rule(toolkit)
        return [replace(rule, stages=(legible_label(toolkit), *rule.stages))]
