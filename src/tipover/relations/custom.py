"""The user's own operators and relations."""

import copy
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice

import regex

from tipover.core.edits import diff_edits
from tipover.core.errors import OptionError
from tipover.core.expectations import Expectation, read_expectation
from tipover.core.protocols import Move, Operator, Target
from tipover.core.relation import Relation
from tipover.relations.registry import RELATIONS
from tipover.relations.rule import RuleOperator

Variants = Callable[[str], str | Iterable[str] | None]

_MOST_VARIANTS = 1000
_NAME = regex.compile(r"\w[\w -]{0,39}")


class FunctionOperator(RuleOperator):
    # Its variants are in no order of promise, so a few that hold say nothing of the rest.
    first_look = _MOST_VARIANTS
    guided = False

    def __init__(self, function: Variants, relation: Relation) -> None:
        self.__wrapped__, self.relation, self.terms = function, relation.name, relation
        self.name = getattr(function, "__name__", type(function).__name__)
        self.needs_judges = relation.needs_judges and not relation.skips_gate

    def __call__(self, text: str) -> str | Iterable[str] | None:
        return self.__wrapped__(text)

    def moves(self, target: Target) -> list[Move]:
        found = self.__wrapped__(target.text) or []
        texts = [found] if isinstance(found, str) else islice(found, _MOST_VARIANTS)
        return [Move(diff_edits(target.text, text)) for text in texts]


def operator(
    relation: str = "wording", *, trusted: bool = False, expect: Expectation | None = None
) -> Callable[[Variants], FunctionOperator]:
    """Makes an operator of a function from a text to its variants, which are counted under any `relation` name.

    `trusted` skips the gate. So does any `expect` but `tipover.same`, which says what the variant's answer must be.
    """
    terms = copy.copy(relation_named(relation))
    terms.trusted, terms.expect = trusted, terms.expect if expect is None else expect
    check_relation(terms)
    return lambda function: FunctionOperator(function, terms)


def relation_named(name: str) -> Relation:
    """One of tipover's, or else a new one with no rule of its own."""
    if name in RELATIONS:
        return RELATIONS[name]
    relation = Relation()
    relation.name = name
    return relation


def relation_of(operator: Operator) -> Relation:
    return operator.terms if isinstance(operator, FunctionOperator) else relation_named(operator.relation)


def check_relation(relation: Relation) -> None:
    name = getattr(relation, "name", None)
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise OptionError(
            f"{name!r} can't name a relation. Give up to 40 letters, digits, spaces and hyphens, "
            'as in @tipover.operator("house-style").'
        )
    if not isinstance(relation.expect, Expectation):
        raise OptionError(
            f"{relation.expect!r} is no expectation. Give tipover.same, tipover.different, "
            "tipover.becomes(LABEL) or tipover.not_less(LABEL)."
        )
    if not _survives_a_suite(relation.expect):
        raise OptionError(
            f"A suite stores only the name and label of {relation.expect}, and would replay it with other settings. "
            "Make them attributes of the class, with a subclass for each value."
        )


def _survives_a_suite(expect: Expectation) -> bool:
    with suppress(TypeError):
        return vars(read_expectation(str(expect))) == vars(expect)
    return False
