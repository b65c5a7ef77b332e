"""The study's method: its five operators, one round and its gate."""

from collections.abc import Iterable, Sequence

from tipover.core.protocols import Operator
from tipover.core.relation import Relation
from tipover.gate.gate import Gate
from tipover.helpers.toolkit import Toolkit
from tipover.relations.paper.gate import paper_gate
from tipover.relations.paper.llm.operators import llm_operators
from tipover.relations.paper.rules import Delete, Prefix, RandomInject
from tipover.relations.preset import Preset

PAPER_OPERATORS = ("delete", "prefix", "random-inject", "llm-ablate", "llm-inject")


class PaperPreset(Preset):
    name = "paper"
    searches = protects = seeks_shortcuts = False
    judges_any_language = True
    # Anyone who scores the same pairs should get the same numbers.
    fast = False
    spares = ("embeddings",)

    def own_operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Delete(), Prefix(), RandomInject(), *llm_operators(toolkit)]

    def usual(self, offered: Sequence[Operator], toolkit: Toolkit) -> Sequence[str]:
        return PAPER_OPERATORS

    def gate(self, relations: Iterable[Relation], toolkit: Toolkit) -> Gate:
        return paper_gate(toolkit)
