"""From what --operator names to operators, each with its relation."""

from collections.abc import Sequence

from tipover.core.errors import OptionError
from tipover.core.options import unknown_name
from tipover.core.protocols import Operator
from tipover.core.relation import Relation
from tipover.helpers.toolkit import Toolkit
from tipover.relations.custom import FunctionOperator, check_relation, relation_named, relation_of
from tipover.relations.presets import PRESETS, Preset
from tipover.relations.registry import RELATIONS
from tipover.runtime import plugins

Chosen = dict[Operator, Relation]


def choose_operators(choices: Sequence[object], preset: Preset, toolkit: Toolkit) -> Chosen:
    """A choice is an operator's or a relation's name, "default", the user's own object, or py:FILE.py:NAME of that."""
    groups = {name: _members(relation, toolkit) for name, relation in RELATIONS.items()}
    known = {operator: relation for group in groups.values() for operator, relation in group.items()}
    known |= {op: relation_of(op) for each in PRESETS.values() for op in each.own_operators(toolkit)}
    singles = {operator.name: {operator: relation} for operator, relation in known.items()}
    # A relation's name does not call for an LLM that the user has not named.
    groups = {
        name: {op: relation for op, relation in group.items() if toolkit.llm_is_named or not op.uses_llm}
        for name, group in groups.items()
    }
    usual = preset.usual([op for name, group in groups.items() if RELATIONS[name].usual for op in group], toolkit)
    named = groups | singles | {"default": {op: own for name in usual for op, own in singles[name].items()}}

    chosen: Chosen = {}
    for choice in map(plugins.resolve, choices or ["default"]):
        if isinstance(choice, str) and choice not in named:
            raise unknown_name("operator", choice, named)
        chosen |= named[choice] if isinstance(choice, str) else _own(choice, toolkit)
    names = [operator.name for operator in chosen]
    if twice := {name for name in names if names.count(name) > 1}:
        raise OptionError(f"Two operators are called {min(twice)}. Give each its own name.")
    for operator in chosen:
        operator.prepare(by_name=operator.name in choices or operator not in known)
    return chosen


def _own(choice: object, toolkit: Toolkit) -> Chosen:
    if isinstance(choice, type) and issubclass(choice, Relation):
        choice = choice()
    if isinstance(choice, Relation):
        check_relation(choice)
        return _members(choice, toolkit)
    operator = _as_operator(choice, relation_named("wording"))
    check_relation(relation := relation_of(operator))
    return {operator: relation}


def _members(relation: Relation, toolkit: Toolkit) -> Chosen:
    return {_as_operator(choice, relation): relation for choice in relation.operators(toolkit)}


def _as_operator(choice: object, relation: Relation) -> Operator:
    """`relation` is for a plain function, which names none."""
    if isinstance(choice, type) and issubclass(choice, Operator):
        return choice()
    if isinstance(choice, Operator):
        return choice
    if not callable(choice):
        raise OptionError(f"{choice!r} is no operator. Give a name, or a function from a text to its variants.")
    return FunctionOperator(choice, relation)
