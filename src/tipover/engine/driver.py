"""Drives a scan from its store: learn from a sample, then search chunk by chunk, cheap operators first."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import accumulate, pairwise, takewhile
from math import ceil, inf

from tipover.core.errors import RunError
from tipover.core.events import Progress
from tipover.core.meter import Meter, OutOfQueries
from tipover.core.records import ModelInput, SeedReadings
from tipover.engine.deadline import Deadline
from tipover.engine.executor import Executor
from tipover.engine.plan import Plan
from tipover.engine.primer import LabelMatcher, Priming, read_primer, read_steadiness
from tipover.engine.rationing import Rationing
from tipover.engine.results import Case, Chunk, Primer, Spent
from tipover.engine.search.guessing import draw_lessons
from tipover.engine.steadiness import Steadiness, measure_steadiness
from tipover.engine.store import Rows, Store
from tipover.engine.voting import require_pulse
from tipover.engine.worker import PREDICTING
from tipover.runtime.clock import Stopwatch

_FIRST_ROWS, _CHUNK_ROWS = 3, 24
_CHARACTERS_A_ROW, _CHARACTERS_UNKNOWN = 125, 750
#: A chunk of quick rows grows to last about this long, since more rows at once make fuller batches.
_CHUNK_SECONDS = 60
_UNUSABLE_REPLIES = ("refused", "bad_reply", "edit_not_made")
_MOST_UNUSABLE_REPLIES = 24
#: How many texts show whether a model is steady, and how many measure the noise of one that is not.
_FIRST_TEXTS, _TEXTS_FOR_NOISE = 4, 60
_REPEATS_FOR_NOISE = 240
#: Under a cap, steadiness is measured with at most this part of it.
_SHARE_FOR_STEADINESS = 0.05
_MOST_BLOCKS = 8
#: After so many rows, an operator that measures may turn to what it suspects.
_LOOKS = (24, 48, 96, 240)


class Driver:
    """`announce` is given the first case that has a failure, as soon as it is stored.

    The `meter` is the one in force. Of its cap, the search leaves `kept` queries.
    """

    def __init__(
        self,
        plan: Plan,
        executor: Executor,
        store: Store,
        progress: Progress,
        meter: Meter,
        kept: float = 0,
        max_minutes: float | None = None,
        announce: Callable[[Case], None] = lambda case: None,
    ) -> None:
        self._plan, self._executor, self._store, self._progress = plan, executor, store, progress
        self._deadline, self._searched = Deadline(max_minutes), 0
        self._meter, self._rationing, usable = meter, Rationing(meter, plan.passes, kept), store.numbers(Rows.USABLE)
        #: Those that the cap has room for, in the order of the search.
        self._rows = usable[: self._rationing.rows(len(usable))]
        self._priming, self._announce = Priming(executor, store, progress, self._deadline, len(self._rows)), announce
        self.out_of_queries = len(self._rows) < len(usable)
        self._failed, self._useful = store.count(Rows.BROKEN), store.operators_with_variants()
        self._unusable: Counter[str] = Counter()
        #: What an LLM has still to answer, by id.
        self.requests: dict[str, object] = {}

    def run(self, matcher: LabelMatcher) -> bool:
        """Whether it got to the end in time, and within the cap."""
        try:
            return self._run(matcher)
        except OutOfQueries:
            self.out_of_queries = True
            return False

    def _run(self, matcher: LabelMatcher) -> bool:
        """Rows that erred are tried again at the end, so that those which always err never hold up the others."""
        if not self._priming.learn_labels(matcher):
            return False
        if not read_steadiness(self._store).texts:
            self._measure_steadiness(self._affordable(_FIRST_TEXTS, 2), 2)
        if self._make_passes(erred=False) and self._store.count(Rows.ERRED):
            answered = self._answered(_FIRST_TEXTS)
            require_pulse(self._plan.classifier, answered)
            if not self._make_passes(erred=True):
                return False
            require_pulse(self._plan.classifier, answered)
        if self._store.count(Rows.WAITING):
            return False
        steadiness, texts = read_steadiness(self._store), min(_TEXTS_FOR_NOISE, self._store.count(Rows.ANSWERED))
        times = ceil(_REPEATS_FOR_NOISE / texts) if steadiness.noisy else 2
        texts = self._affordable(texts, times)
        if not steadiness.steady and steadiness.repeats < texts * times <= self._meter.left - texts:
            self._measure_steadiness(texts, times)
        return True

    @property
    def last_error(self) -> str:
        return self._executor.last_error

    def _make_passes(self, *, erred: bool) -> bool:
        """Whether time is left."""
        for number, operators in enumerate(self._plan.passes):
            explaining = partial(self._primer_for_explaining, number)
            if any(operator.needs_triggers for operator in operators) and not self._priming.learn_triggers(explaining):
                return False
            if not self._search(number, erred=erred):
                return False
        return True

    def _affordable(self, texts: int, times: int) -> int:
        return int(max(1, min(texts, self._meter.cap * _SHARE_FOR_STEADINESS / times)))

    def _primer(self, passes: int, block: int, due: int, earlier: Sequence[int] = ()) -> Primer:
        """For a `block` of rows, which learns from the `earlier` ones."""
        guesses, before = self._plan.guesses, set(earlier)
        ration = self._rationing.ration(passes, block=block, due=due, rows=len(self._rows), labels_only=guesses)
        broken = takewhile(lambda case: case.seed.row in before, self._store.cases(Rows.BROKEN)) if guesses else ()
        suspects = {
            operator.name: operator.suspects(self._readings(operator.name, set(earlier[: _LOOKS[-1]])))
            for operator in self._plan.passes[passes]
            if operator.measures
        }
        lessons = draw_lessons(broken) if guesses else None
        return replace(read_primer(self._store), ration=ration, lessons=lessons, suspects=suspects)

    def _readings(self, operator: str, rows: set[int]) -> Iterator[SeedReadings]:
        for row, readings in self._store.readings(operator):
            if row in rows:
                yield SeedReadings(self._store.case(row).prediction.label, readings, ())

    def _primer_for_explaining(self, passes: int, rows: int) -> Primer:
        self._rationing.begin_pass()
        return self._primer(passes, rows, len(self._rows))

    def _answered(self, count: int) -> list[ModelInput]:
        return [case.seed.model_input() for case in self._store.cases(Rows.ANSWERED, limit=count)]

    def _measure_steadiness(self, texts: int, times: int) -> None:
        watch, before = Stopwatch(), read_steadiness(self._store)
        found = measure_steadiness(self._plan.classifier, self._answered(texts), times)
        spent = Spent(PREDICTING, watch.seconds, watch.cpu_seconds)
        found = replace(found, drift=max(found.drift, before.drift))
        self._save(Chunk([], [spent], before.noisy), found)

    def _save(self, chunk: Chunk, steadiness: Steadiness) -> None:
        steadiness = replace(steadiness, noisy=steadiness.noisy or chunk.noisy)
        rationed = chunk.rationed or self._store.get("rationed", False)
        self._store.save(chunk, steadiness=asdict(steadiness), spent=self._meter.spent, rationed=rationed)

    def _search(self, passes: int, *, erred: bool) -> bool:
        """One pass over the rows. Whether time is left."""
        due = self._store.due(passes, erred=erred).intersection(self._rows)
        if not (total := len(due)):
            return True
        self._deadline.begin_stage()
        with self._progress(", ".join(operator.name for operator in self._plan.passes[passes]), total) as advance:
            for cases, chunk in self._in_blocks(passes, due):
                total -= len(cases)
                self.requests |= chunk.requests
                if not self.requests:
                    self._require_replies(chunk, _MOST_UNUSABLE_REPLIES if total else 1)
                self._save(chunk, read_steadiness(self._store))
                if not self._failed and (first := next((case for case in chunk.cases if case.reported), None)):
                    self._announce(first)
                self._failed += sum(bool(c.reported) for c in chunk.cases) - sum(bool(c.reported) for c in cases)
                advance(len(cases), f"{self._failed} seeds failed")
                self._deadline.count(len(cases))
                self._searched += len(cases)
                if self._searched >= _CHUNK_ROWS or not total:
                    self._deadline.end_grace()
                if self._deadline.passed:
                    return False
        return True

    def _in_blocks(self, passes: int, due: set[int]) -> Iterator[tuple[list[Case], Chunk]]:
        """A block starts from what the earlier ones have spent and found. Its bounds depend on the rows alone."""
        learns = self._plan.guesses or self._meter.cap < inf
        size = max(_CHUNK_ROWS, len(self._rows) // _MOST_BLOCKS) if learns else len(self._rows)
        looks = _LOOKS if any(operator.measures for operator in self._plan.passes[passes]) else ()
        starts = {*range(0, len(self._rows), size), *(look for look in looks if look < size)}
        left = len(due)
        self._rationing.begin_pass()
        for start, end in pairwise([*sorted(starts), len(self._rows)]):
            if block := [row for row in self._rows[start:end] if row in due]:
                primer = self._primer(passes, len(block), left, self._rows[:start])
                yield from self._executor.map("search", self._batches(passes, block), primer)
                left -= len(block)

    def _batches(self, passes: int, rows: list[int]) -> Iterator[list[Case]]:
        """Fewer rows where they are long, so that little is lost when a run is cut short.

        The first batches of a scan are small, so that a failure shows soon.
        """
        start, searched = 0, self._store.count(Rows.SEARCHED)
        while start < len(rows):
            usual = min(self._executor.most_rows, max(_CHUNK_ROWS, self._deadline.rows_in(_CHUNK_SECONDS)))
            most = self._deadline.rows_that_fit(min(usual, max(_FIRST_ROWS, searched + start)))
            cases = list(map(self._store.case, rows[start : start + most]))
            sizes = accumulate(case.visible or min(len(case.seed.text), _CHARACTERS_UNKNOWN) for case in cases)
            cases = cases[: 1 + sum(size < usual * _CHARACTERS_A_ROW for size in sizes)]
            start += len(cases)
            yield [replace(case, skipped=None, passes=passes) for case in cases]

    def _require_replies(self, chunk: Chunk, most: int) -> None:
        """An LLM that has never given a usable reply ends the run, before this chunk counts as searched."""
        for tally in (tally for case in chunk.cases for tally in case.tallies):
            unusable = sum(tally.problems[problem] for problem in _UNUSABLE_REPLIES)
            if tally.variants or tally.problems.total() > unusable:
                self._useful.add(tally.operator)
            self._unusable[tally.operator] += unusable
        silent = [name for name, count in self._unusable.items() if count and name not in self._useful]
        talking = any(operator.uses_llm and operator.name in self._useful for operator in self._plan.operators)
        if not talking and (count := sum(self._unusable[name] for name in silent)) >= most:
            raise RunError(
                f"The LLM gave no usable reply to {count} requests, so {' and '.join(silent)} tested nothing. "
                "Check that it follows instructions and answers in JSON, or choose another with --llm."
            )
