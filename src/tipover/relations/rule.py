"""Operators that need no model, and so gain nothing from a batch."""

from abc import abstractmethod
from collections.abc import Sequence

from tipover.core.protocols import Move, Operator, Proposal, Target


class RuleOperator(Operator):
    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        return [Proposal(self.moves(target)) for target in targets]

    @abstractmethod
    def moves(self, target: Target) -> list[Move]:
        """The most promising first."""
