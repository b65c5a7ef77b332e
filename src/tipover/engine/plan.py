"""Everything that a search needs, put together and checked before the first query."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from tipover.core.classifier import Classifier
from tipover.core.language import Language
from tipover.core.protocols import Explainer, Operator
from tipover.core.records import Seed
from tipover.core.relation import Relation
from tipover.core.words import Span
from tipover.engine.options import TOKENS_A_QUERY
from tipover.gate.gate import Gate
from tipover.helpers.witness import Embed

SHARE_FOR_EXPLAINING = 0.2
_FEWEST_QUERIES = 30


@dataclass(frozen=True)
class Plan:
    """With no `budget` or `failures_per_seed`, every move is tried and every flip verified.

    With no `judged_languages`, the gate is trusted in any language.
    """

    classifier: Classifier
    explainer: Explainer
    operators: tuple[Operator, ...]
    #: By operator name.
    relations: Mapping[str, Relation]
    gate: Gate
    protected_spans: Callable[[str], tuple[Span, ...]]
    #: From a text and the language that the data gives it.
    detect_language: Callable[[str, str], str]
    language_pack: Callable[[str], Language]
    teach_witness: Callable[[tuple[tuple[str, str], ...]], None]
    judged_languages: tuple[str, ...] | None
    budget: int | None
    failures_per_seed: int | None
    run_seed: int
    #: Whether variants are also drawn at random, for the everyday rate.
    everyday: bool = False
    take_requests: Callable[[], Mapping[str, object]] = dict
    #: What the user has protected. That is all that is kept from the operators which skip the gate.
    named_spans: Callable[[str], tuple[Span, ...]] = lambda text: ()
    #: The sentence encoder for texts of a language, if it can read them and the scan has it anyway.
    encoder_for: Callable[[str], Embed | None] = lambda language: None
    #: If not, it only matters whether a seed breaks, and one that has is measured but searched no further.
    thorough: bool = True
    #: Rows not to search, as a comparison's other model gets them wrong.
    unpaired: Container[int] = ()

    @property
    def passes(self) -> list[list[Operator]]:
        """Each goes through all seeds before the next starts: operators that lead, other cheap ones, costly ones.

        Those that may wait for replies come last.
        """
        turns = [
            (operator.may_wait, operator.costly, operator.costly or not operator.leads) for operator in self.operators
        ]
        pairs = list(zip(self.operators, turns, strict=True))
        return [[operator for operator, own in pairs if own == turn] for turn in sorted(set(turns))]

    def budgets(self, seeds: Sequence[Seed]) -> Sequence[int | None]:
        """A query costs by its length, so a long text gets fewer."""
        if (budget := self.budget) is None or not seeds:
            return [None] * len(seeds)
        scaled = (
            budget * TOKENS_A_QUERY // max(TOKENS_A_QUERY, count) for count in self.classifier.token_counts(seeds)
        )
        return [max(queries, min(budget, _FEWEST_QUERIES)) for queries in scaled]

    @property
    def guesses(self) -> bool:
        """Whether a stand-in leads the search. A preset that tries every move has nothing to guess."""
        return self.budget is not None and self.classifier.labels_only

    def allowance(self, ahead: Sequence[Operator], language: str, budget: int | None, spent: int) -> float:
        """The queries of the first operator `ahead`, for a seed that has `spent` some of its `budget`."""
        if budget is None:
            return inf
        left = max(0, budget - spent)
        rivals = self.operators if ahead[0].measures else [later for later in ahead if not later.measures]
        shares = sum(rival.share for rival in rivals if self.suits(rival, language))
        if ahead[0].measures:
            # Its part does not depend on how the search has gone, which would tilt what it measures.
            return int(budget * (1 - SHARE_FOR_EXPLAINING) * ahead[0].share / shares)
        return min(left, max(2, int(left * ahead[0].share / shares)))

    def suits(self, operator: Operator, language: str) -> bool:
        judged = self.judged_languages is None or language in self.judged_languages
        written_for = operator.languages is None or language in operator.languages
        return written_for and (judged or not operator.needs_judges)
