"""A few variants of each seed, drawn with no regard to the model. They give the everyday rate."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from tipover.core.edits import apply_edits
from tipover.core.protocols import OUT_OF_REACH, Move, Operator, Proposal, Target
from tipover.core.records import Answer, Reading
from tipover.engine.plan import Plan
from tipover.engine.results import Ration
from tipover.engine.search.lockstep import Steps
from tipover.engine.search.search import Choice, Search, usable_moves
from tipover.engine.store import Reader
from tipover.engine.verdicts import failure_id

#: What became of a draw. One that `CHANGED` the answer has its failure's id as a second tag.
HELD, CHANGED, REFUSED = "held", "changed", "refused"

_MOST_DRAWS = 2
#: Of a seed's budget or ration, what the draws of all operators may come to. They are on top of it.
_SHARE = 0.125
#: A relation with a costly operator is drawn for this part of the seeds, as its moves must be proposed again.
_SEEDS_IF_COSTLY = 1 / 3
#: Reduced precision can't move an answer that is further than this from a tie.
_NEAR_A_TIE = 1.0


class Draws(Search):
    """Asks each move alone. A flip is confirmed, repeated and judged as any other."""

    def steps(self) -> Steps:
        yield from self._ask_original()
        choices: list[Choice] = [(i,) for i in range(len(self.moves))]
        yield from self._screen(choices)
        if self._confirm:
            yield from self._ask([choice for choice in choices if abs(self._slack(choice)) < _NEAR_A_TIE], exact=True)
        yield from self._examine_flips()

    def outcomes(self) -> list[Reading]:
        """A flip that could not be told from the model's noise has none."""
        trials = {trial.edits: trial for trial in self.flips}
        found: list[tuple[tuple[str, ...], Answer]] = []
        for choice, answer in self.answers.items():
            if trial := trials.get(self._edits(choice)):
                key = failure_id(self.target.seed, apply_edits(self.target.text, trial.edits))
                found.append(((CHANGED, key) if trial.failed else (REFUSED,), answer))
            elif not self.is_flip(choice):
                found.append(((HELD,), answer))
        return [Reading(tags, answer.label, round(answer.margin, 3), {}) for tags, answer in found]


def expected_draws(plan: Plan, operator: Operator, ration: float = inf) -> tuple[float, float]:
    """The chance that a seed is drawn for, and how many draws it then gets on average.

    Neither depends on the seed or on how its search has gone, which would tilt the rate.
    """
    rivals = next(group for group in plan.passes if operator in group)
    # Under a tight cap, the search needs all that there is.
    if not plan.everyday or not _is_drawn(operator) or ration / len(rivals) * _SHARE < 1:
        return 0, 0
    relation = plan.relations[operator.name].name
    kin = (other for other in plan.operators if plan.relations[other.name].name == relation and _is_drawn(other))
    paid_for = max(1, sum(not other.measures for other in plan.operators))
    room = min((plan.budget or inf) / paid_for, ration / len(rivals))
    return _SEEDS_IF_COSTLY if any(other.costly for other in kin) else 1, min(_MOST_DRAWS, room * _SHARE)


def is_drawn_for(plan: Plan, operator: Operator, target: Target, cap: Ration) -> bool:
    chance, _ = expected_draws(plan, operator, cap.searching)
    return target.random("everyday", plan.relations[operator.name].name).random() < chance


def draw_moves(plan: Plan, searches: Sequence[Search], proposals: Sequence[Proposal], cap: Ration) -> list[list[Move]]:
    """For the finished `searches` of one operator, and the `proposals` that they were given."""
    operator = searches[0].operator
    _, draws = expected_draws(plan, operator, cap.searching)
    counts = {
        i: count
        for i, (search, proposal) in enumerate(zip(searches, proposals, strict=True))
        if search.moves and OUT_OF_REACH not in proposal.problems
        if is_drawn_for(plan, operator, search.target, cap)
        if (count := int(draws + search.target.random("draws", operator.name).random()))
    }
    drawn: list[list[Move]] = [[] for _ in searches]
    for i, moves in zip(counts, _unguided(operator, [searches[i] for i in counts]), strict=True):
        drawn[i] = searches[i].target.random("moves", operator.name).sample(moves, min(counts[i], len(moves)))
    return drawn


def key_of(operator: str) -> str:
    """That its outcomes are stored under, among the readings."""
    return f"{operator} (everyday)"


def read_outcomes(store: Reader, operator: str) -> Iterator[tuple[int, list[tuple[str, ...]]]]:
    """By row."""
    return ((row, [reading.tags for reading in readings]) for row, readings in store.readings(key_of(operator)))


def _is_drawn(operator: Operator) -> bool:
    """An LLM's calls are dear, and triggers are mined from the model, so that no move with one is unguided."""
    return not (operator.uses_llm or operator.rewrites or operator.needs_triggers)


def _unguided(operator: Operator, searches: Sequence[Search]) -> list[list[Move]]:
    if operator.measures:
        return list(map(_of_a_panel, searches))
    if not operator.guided or not searches:
        return [search.moves for search in searches]
    targets = [_blind(search.target) for search in searches]
    return [usable_moves(target, own.moves) for target, own in zip(targets, operator.propose(targets), strict=True)]


def _of_a_panel(search: Search) -> list[Move]:
    """Its moves are unguided and answered already, until it turns to what it suspects."""
    if search.target.suspects:
        return []
    flipped = [search.is_flip((i,)) for i in range(len(search.moves))]
    return [search.moves[i] for i in sorted(search.operator.shortlist(search.moves, flipped))]


def _blind(target: Target) -> Target:
    """Its words in random order, so that an operator which takes the strongest takes any."""
    words = sorted(target.words, key=lambda word: word.start)
    target.random("blind").shuffle(words)
    return replace(target, words=tuple(words), queries=inf)
