"""Operators by name."""

from collections.abc import Callable, Sequence
from functools import cache

from tipover.core.errors import OptionError
from tipover.core.options import unknown_name
from tipover.core.protocols import Operator
from tipover.core.records import RELATIONS
from tipover.helpers.llm.protocol import Llm
from tipover.helpers.toolkit import Toolkit
from tipover.relations.custom import FunctionOperator
from tipover.relations.entity.names import SwapName
from tipover.relations.format.habits import Format
from tipover.relations.injection.inject import Aside, InsertTrigger
from tipover.relations.paper.llm.operators import LlmAblate, LlmInject, make_rewriter
from tipover.relations.paper.rules import Delete, Prefix, RandomInject
from tipover.relations.structure.layout import Framing, Reorder
from tipover.relations.typo.slips import Typo
from tipover.relations.wording.reword import Reword
from tipover.runtime import plugins

PAPER_OPERATORS = ("delete", "prefix", "random-inject", "llm-ablate", "llm-inject")
#: In the order that they run in: the cheapest first.
DEFAULT_OPERATORS = ("format", "typo", "aside", "swap-name", "insert-trigger", "reword")
#: Too few of their failures were valid in the audit of docs/benchmarks.md.
_OFF_BY_DEFAULT = ("framing", "reorder")


def make_operators(
    choices: Sequence[object], usual: Sequence[str], toolkit: Toolkit, load_llm: Callable[[], Llm]
) -> tuple[Operator, ...]:
    """A choice is a name, a relation, "default" for the `usual` names, an Operator, a function or py:FILE.py:NAME."""
    rewriter = cache(lambda: make_rewriter(load_llm()))
    rules = (Format(), Typo(), Aside(), Framing(), Reorder(), Delete(), Prefix(), RandomInject())
    ready: dict[str, Operator] = {
        op.name: op for op in (*rules, SwapName(toolkit), InsertTrigger(toolkit), Reword(toolkit))
    }
    # Their LLM is looked for only when one of them is chosen.
    with_llm = {kind.name: kind for kind in (LlmAblate, LlmInject)}
    groups: dict[str, list[str]] = {
        name: [op for op in (*DEFAULT_OPERATORS, *_OFF_BY_DEFAULT) if ready[op].relation == name] for name in RELATIONS
    }
    groups["default"] = list(usual)

    def resolve(choice: object) -> list[Operator]:
        if not isinstance(choice, str):
            return [_own_operator(choice)]
        if choice.startswith(plugins.PREFIX):
            return resolve(plugins.load_object(choice))
        if choice in ready:
            return [ready[choice]]
        if choice in with_llm:
            return [ready.setdefault(choice, with_llm[choice](rewriter()))]
        if choice in groups:
            return [operator for name in groups[choice] for operator in resolve(name)]
        raise unknown_name("operator", choice, {*ready, *with_llm, *groups})

    operators = tuple(dict.fromkeys(operator for choice in choices or ["default"] for operator in resolve(choice)))
    names = [operator.name for operator in operators]
    if twice := {name for name in names if names.count(name) > 1}:
        raise OptionError(f"Two operators are called {min(twice)}. Give each its own name.")
    return operators


def _own_operator(choice: object) -> Operator:
    if isinstance(choice, type) and issubclass(choice, Operator):
        return choice()
    if isinstance(choice, Operator):
        return choice
    if not callable(choice):
        raise OptionError(f"{choice!r} is no operator. Give a name, or a function from a text to its variants.")
    return FunctionOperator(choice)
