"""A preset is a whole method: which operators run, how far they search, and the gate that judges them."""

from collections.abc import Iterable, Sequence

from tipover.core.protocols import Operator
from tipover.core.relation import Relation
from tipover.core.rules import Rule
from tipover.gate.default import credibility, rewrite_rule, typing_rule
from tipover.gate.gate import Gate
from tipover.helpers.toolkit import Toolkit


class Preset:
    """As it is, the default."""

    name = "default"
    #: Whether a seed has a budget of queries and a few reported failures. If not, every move is tried and verified.
    searches = True
    #: Whether code, addresses and placeholders are kept from every operator.
    protects = True
    #: Whether the gate is trusted in languages that the helper models don't know.
    judges_any_language = False
    #: Whether helper models may run in reduced precision.
    fast = True
    seeks_shortcuts = True
    #: The toolkit's models that its gate never loads.
    spares: tuple[str, ...] = ()

    def own_operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        """Those that no relation lists. Any preset can run them by name."""
        return ()

    def usual(self, offered: Sequence[Operator], toolkit: Toolkit) -> Sequence[str]:
        """The names that "default" stands for, given what the relations offer."""
        names = [operator.name for operator in sorted(offered, key=lambda operator: operator.costly)]
        return [*names, "llm-ablate", "llm-inject"] if toolkit.llm_is_named else names

    def gate(self, relations: Iterable[Relation], toolkit: Toolkit) -> Gate:
        own: dict[str | None, tuple[Rule, ...]] = {r.name: tuple(r.rules(toolkit)) for r in relations}
        own[None] = tuple(rule for rules in own.values() for rule in rules if rule.evident)
        return Gate((typing_rule(toolkit), rewrite_rule(toolkit)), credibility, own)
