"""The search of one seed with one operator: try single moves, combine the best, shrink, confirm, verify."""

from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import combinations
from math import inf
from typing import Any

from tipover.core.edits import Edit, apply_edits, are_apart
from tipover.core.expectations import Expectation, same
from tipover.core.protocols import Move, Operator, Target
from tipover.core.records import Answer, Judgement, ModelInput, Reading, Trial, Variant
from tipover.core.relation import Relation
from tipover.engine.ranking import is_convincing
from tipover.engine.results import Sample
from tipover.engine.search.lockstep import Ask, Steps, Verify
from tipover.engine.search.repeating import Repeater

#: Sorted indices of the moves that make one variant.
Choice = tuple[int, ...]
Asking = Generator[Ask, list[Any], None]

_KEPT_TO_CONFIRM = 2
#: Only an operator with a very long first look, such as a user's own, comes to owe this much.
_MOST_OWED = 0.5
# benchmarks/fit_search.py fits the next five.
_WAVE = 4
#: Combining goes on while each wave brings the margin this much of the way to 0.
_PROGRESS = 0.1
_MOST_MISSES = 12
#: An operator gives up on a large margin unless it has taken this share of it for each query.
_OWED_BY_A_QUERY = 0.014
_FAR_FROM_FLIPPING = 2.0
#: No text should crash a model, whatever it means, so the gate is not asked.
CRASH = Judgement(True, {}, credibility=1.0)


class Search:
    """Never makes more than `allowance` queries. Every variant is compared with the original, not with a step.

    A flip is an answer that violates `expect`, or else the relation's expectation, given the answer `before` the edit.
    With `confirm`, a flip is asked again at full precision. With a `repeater`, it must also repeat on its own.
    """

    def __init__(
        self,
        target: Target,
        before: Answer,
        operator: Operator,
        relation: Relation,
        moves: Sequence[Move],
        *,
        expect: Expectation | None = None,
        allowance: float = inf,
        wanted: float = inf,
        confirm: bool = True,
        repeater: Repeater | None = None,
    ) -> None:
        self.target, self.operator, self.repeater = target, operator, repeater
        self._relation, self._expect, self._before = relation, expect or relation.expect, before
        self.moves = usable_moves(target, moves)
        self.answers: dict[Choice, Answer] = {}
        self.flips: list[Trial] = []
        self.readings: list[Reading] = []
        self.queries = 0
        #: Beyond those of its first proposal.
        self.problems: Counter[str] = Counter()
        self._margin, self._allowance, self._wanted, self._confirm = before.margin, allowance, wanted, confirm
        self._judgements: dict[Choice, Judgement] = {}
        self._examined: set[Choice] = set()
        #: Flips that did not repeat. Nothing is known of them, so they neither count nor steer the search.
        self._unsure: set[Choice] = set()
        self._barred: set[int] = set()

    @property
    def out_of_queries(self) -> bool:
        return self._room < 1

    def is_flip(self, choice: Choice) -> bool:
        answered = choice in self.answers and choice not in self._unsure
        return answered and self._expect.is_violated(self._before, self.answers[choice])

    def _slack(self, choice: Choice) -> float:
        """How far the variant is from a flip."""
        return self._expect.margin(self._before, self.answers[choice])

    def samples(self) -> list[Sample]:
        """Of the variants that held: the operator's first, the one that came closest to flipping, and any other."""
        held = [choice for choice in self.answers if not self.is_flip(choice) and choice not in self._unsure]
        if not held:
            return []
        closest = min(held, key=self._slack)
        chosen = dict.fromkeys([held[0], closest, self.target.random("sample", self.operator.name).choice(held)])
        return [Sample(self.operator.name, self._edits(c), self.answers[c].margin, not self._confirm) for c in chosen]

    def steps(self) -> Steps:
        yield from self._ask_original()
        yield from self._try_singles()
        while self._goes_on() and not (self._found or self._looks_hopeless() or self.out_of_queries):
            before, examined = self._lowest_margin(), len(self._examined)
            yield from self._screen(self._next_wave())
            yield from self._examine_flips()
            if self._lowest_margin() >= min(before, before * (1 - _PROGRESS)) and len(self._examined) == examined:
                return

    def follow_up(self) -> Steps:
        """What the operator wants to know about its failures. It is outside the allowance."""
        failures = (trial for trial in self.flips if trial.failed and not trial.answer.error)
        texts = {tags: text for f in failures for tags, text in self.operator.follow_up(self.target, f.edits).items()}
        if texts:
            answers = yield Ask(self.target, list(map(self.target.seed.model_input, texts.values())), "exact")
            self.readings += map(Reading.of, texts, answers)

    def _ask_original(self) -> Asking:
        """A stored answer has its label and that label's margin. Another expectation may need every probability."""
        if self._expect != same and self.moves and self._room >= 2:
            [fresh] = yield Ask(self.target, [self.target.seed.model_input()], "exact")
            self.queries += 1
            self._before = replace(fresh, label=self._before.label)
            self._margin = abs(self._expect.margin(self._before, self._before))

    def _try_singles(self) -> Steps:
        """A first look in the operator's order; then, a wave at a time, the places where the margin gave most.

        After a failure, one more wave looks for a second in another place.
        """
        count = len(self.moves)
        first = count if inf in (self._allowance, self._wanted) else min(count, self.operator.first_look)
        yield from self._screen([(i,) for i in range(first)])
        found_before = 0
        while True:
            yield from self._examine_flips()
            if found_before or not self._goes_on() or self.out_of_queries or self._looks_hopeless():
                return
            lowest: dict[int, float] = {}
            for (i,) in self.answers:
                lowest[self._site(i)] = min(self._slack((i,)), lowest.get(self._site(i), inf))
            untried = [i for i in range(count) if (i,) not in self.answers and i not in self._barred]
            # A place that was never tried goes first, and one whose flip was refused goes last.
            untried.sort(key=lambda i: (lowest.get(self._site(i), 0) < 0, lowest.get(self._site(i), 0)))
            if not untried:
                return
            found_before = self._found
            yield from self._screen([(i,) for i in untried[:_WAVE]])

    def _examine_flips(self) -> Steps:
        while self._goes_on() and (flips := list(filter(self._is_open_flip, self.answers))):
            yield from self._examine(min(flips, key=lambda choice: (len(choice), sum(choice))))

    def _site(self, move: int) -> int:
        return self.moves[move].edits[-1].start

    @property
    def _room(self) -> float:
        return self._allowance - self.queries - self._confirm * min(_KEPT_TO_CONFIRM, self._allowance // 2)

    def _looks_hopeless(self) -> bool:
        """The best moves come first, so each must earn the next. Margins that don't move at all say nothing.

        A costly operator's moves are paid for already, and trying them is the smaller part.
        """
        if self.operator.costly:
            return False
        margins = list(map(self._slack, self.answers))
        owed = min(_MOST_OWED, len(margins) * _OWED_BY_A_QUERY)
        return len(set(margins)) > 1 and min(margins) > max(self._margin * (1 - owed), _FAR_FROM_FLIPPING)

    @property
    def _found(self) -> int:
        return sum(map(is_convincing, self.flips))

    def _goes_on(self) -> bool:
        if self.repeater and self.repeater.gave_up:
            return False
        return self._wanted == inf or (self._found < self._wanted and len(self.flips) - self._found < _MOST_MISSES)

    def _is_open_flip(self, choice: Choice) -> bool:
        return self.is_flip(choice) and choice not in self._examined and self._barred.isdisjoint(choice)

    def _standing(self) -> list[Choice]:
        """Variants that did not flip and may still be built on, the closest to flipping first."""
        choices = (c for c in self.answers if not self.is_flip(c) and self._barred.isdisjoint(c))
        return sorted(choices, key=lambda choice: (self._slack(choice), choice))

    def _lowest_margin(self) -> float:
        return min([self._margin, *map(self._slack, self._standing())])

    def _next_wave(self) -> list[Choice]:
        """The best variant that can take one more move, with the best move of each other place."""
        standing = self._standing()
        singles = [choice for choice in standing if len(choice) == 1]
        for base in (choice for choice in standing if len(choice) < self.operator.max_moves):
            by_site: dict[int, Choice] = {}
            for single in singles:
                choice = tuple(sorted(base + single))
                if choice not in self.answers and are_apart(self._edits(choice)):
                    by_site.setdefault(self._site(single[0]), choice)
            if by_site:
                return list(by_site.values())[:_WAVE]
        return []

    def _screen(self, choices: list[Choice]) -> Asking:
        choices = [choice for choice in choices if choice not in self.answers]
        yield from self._ask(choices[: int(max(0, min(len(choices), self._room)))], exact=False)

    def _ask(self, choices: list[Choice], *, exact: bool) -> Asking:
        if choices:
            answers = yield Ask(self.target, list(map(self._input, choices)), "exact" if exact else "screened")
            self.answers.update(zip(choices, answers, strict=True))
            self.queries += len(choices)

    def _try_parts(self, choice: Choice) -> Asking:
        """The smallest first, until one flips."""
        for size in range(1, len(choice)):
            yield from self._screen(parts := list(combinations(choice, size)))
            if any(map(self._is_open_flip, parts)):
                return

    def _examine(self, choice: Choice) -> Steps:
        yield from self._try_parts(choice)
        if any(map(self._is_open_flip, _parts(choice))):
            return
        self._examined.add(choice)
        if not (yield from self._is_real(choice)):
            return
        judgement = CRASH if self.answers[choice].error else (yield from self._verify(choice))
        self._record(choice, judgement)
        edits = self._edits(choice)
        if is_convincing(self.flips[-1]) and self._wanted != inf:
            # Another synonym or slip in the same place is the same bug.
            self._barred |= {i for i, move in enumerate(self.moves) if not are_apart((*move.edits, *edits))}
        elif judgement.passed and self._wanted != inf:
            # It counts, but a better one may be found without its weakest move.
            self._barred.add(min(choice, key=lambda i: self._judgements[i,].credibility))

    def _is_real(self, choice: Choice) -> Generator[Ask, list[Any], bool]:
        """Whether the flip holds at full precision, and repeats."""
        if self._confirm:
            if self.queries >= self._allowance:
                return False
            yield from self._ask([choice], exact=True)
            if not self.is_flip(choice):
                return False
        if self.repeater:
            own = yield from self.repeater.confirm(self._input(choice), self._before, self.answers[choice])
            self.answers[choice] = own or self._before
            if own is None:
                self._unsure.add(choice)
                return False
        return True

    def _record(self, choice: Choice, judgement: Judgement) -> None:
        moves = [self.moves[i] for i in choice]
        words = tuple(move.word for move in moves if move.word)
        made = (self.operator.name, self._relation.name, self._edits(choice), words, moves[0].target)
        expected = str(self._relation.expect)
        self.flips.append(Trial(self.target.seed.row, *made, self.answers[choice], judgement, expected))

    def _verify(self, choice: Choice) -> Generator[Verify, list[Any], Judgement]:
        """Each move must pass alone, which also shows which one to leave out from now on."""
        for parts in ([(i,) for i in choice], [choice]):
            if fresh := [part for part in parts if part not in self._judgements]:
                judgements = yield Verify([self._variant(part) for part in fresh])
                self._judgements.update(zip(fresh, judgements, strict=True))
            if refused := [part for part in parts if not self._judgements[part].passed]:
                self._barred |= {part[0] for part in refused if len(part) == 1}
                return self._judgements[refused[0]]
        return self._judgements[choice]

    def _variant(self, choice: Choice) -> Variant:
        return variant_of(self.target, [self.moves[i] for i in choice], self._relation)

    def _input(self, choice: Choice) -> ModelInput:
        return self.target.seed.model_input(apply_edits(self.target.text, self._edits(choice)))

    def _edits(self, choice: Choice) -> tuple[Edit, ...]:
        return tuple(sorted(edit for i in choice for edit in self.moves[i].edits))


def _parts(choice: Choice) -> list[Choice]:
    return [part for size in range(1, len(choice)) for part in combinations(choice, size)]


def variant_of(target: Target, moves: Sequence[Move], relation: Relation) -> Variant:
    return Variant(
        original=target.text,
        edits=tuple(sorted(edit for move in moves for edit in move.edits)),
        relation=relation.name,
        label=target.label,
        language=target.pack,
        evidence=frozenset.intersection(*(move.evidence for move in moves)),
        moves=len(moves),
        trusted=relation.skips_gate,
    )


def usable_moves(target: Target, moves: Sequence[Move]) -> list[Move]:
    """Moves that are allowed, leave some text, and differ from the original and from each other."""
    usable, seen = [], {hash(target.text)}
    for move in moves:
        if target.allows(move.edits):
            text = apply_edits(target.text, move.edits)
            if hash(text) not in seen and text.strip():
                seen.add(hash(text))
                usable.append(move)
    return usable
