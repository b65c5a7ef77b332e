"""Operators made of the user's functions."""

from collections.abc import Callable, Iterable
from itertools import islice

from tipover.core.edits import diff_edits
from tipover.core.options import unknown_name
from tipover.core.protocols import Move, Target
from tipover.core.records import RELATIONS, Relation
from tipover.relations.rule import RuleOperator

Variants = Callable[[str], str | Iterable[str] | None]

_MOST_VARIANTS = 1000


class FunctionOperator(RuleOperator):
    def __init__(self, function: Variants, relation: Relation = "wording") -> None:
        if relation not in RELATIONS:
            raise unknown_name("relation", relation, RELATIONS)
        self.__wrapped__, self.relation = function, relation
        self.name = getattr(function, "__name__", type(function).__name__)
        self.languages = "judged" if relation in ("wording", "injection", "entity") else "any"

    def moves(self, target: Target) -> list[Move]:
        found = self.__wrapped__(target.text) or []
        texts = [found] if isinstance(found, str) else islice(found, _MOST_VARIANTS)
        return [Move(diff_edits(target.text, text)) for text in texts]


def operator(relation: Relation = "wording") -> Callable[[Variants], FunctionOperator]:
    """Makes an operator of a function from a text to its variants. The relation decides how the gate judges them."""
    return lambda function: FunctionOperator(function, relation)
