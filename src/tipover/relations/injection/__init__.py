"""Words that add nothing."""

from collections.abc import Sequence

from tipover.core.protocols import Operator
from tipover.core.relation import Relation
from tipover.core.rules import Rule
from tipover.helpers.toolkit import Toolkit
from tipover.relations.frames import frame_rule
from tipover.relations.injection.inject import Aside, InsertTrigger


class InjectionRelation(Relation):
    name, adds_words, lends = "injection", True, ("embeddings",)
    title = "Words that add nothing change the answer"
    advice = "Train on texts with such additions under their unchanged labels."

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Aside(), InsertTrigger(toolkit)]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        return [frame_rule(toolkit)]
