"""Drives a scan from its store: survey a sample, then search chunk by chunk, cheap operators first."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, product

from tipover.core.errors import RunError
from tipover.core.events import Progress
from tipover.engine.deadline import Deadline
from tipover.engine.executor import Executor
from tipover.engine.plan import Plan
from tipover.engine.results import ERRED, Case, Chunk, Survey
from tipover.engine.store import Store
from tipover.engine.survey import LabelMatcher, Surveyor, read_survey

_FIRST_ROWS, _CHUNK_ROWS = 3, 24
_CHARACTERS_A_ROW, _CHARACTERS_UNKNOWN = 125, 750
#: A chunk of quick rows grows to last about this long, since more rows at once make fuller batches.
_CHUNK_SECONDS = 60
_UNUSABLE_REPLIES = ("refused", "bad_reply", "edit_not_made")
_MOST_UNUSABLE_REPLIES = 24
_PENDING = "skipped IS NULL AND passes = ?"
# A row that erred in its first pass is skipped. One that erred later keeps what it had, and the pass counts as done.
_PENDING_OR_ERRED = f"(skipped IS NULL OR {ERRED}) AND passes - (stop IS 'error') = ?"
# Batches that are still with a worker are pending too, so the next one starts after them.
_AFTER_ROW = "position > coalesce((SELECT position FROM rows WHERE row = ?), '')"


class Driver:
    """`announce` is given the first case that has a failure, as soon as it is stored."""

    def __init__(
        self,
        plan: Plan,
        executor: Executor,
        store: Store,
        progress: Progress,
        max_minutes: float | None = None,
        announce: Callable[[Case], None] = lambda case: None,
    ) -> None:
        self._plan, self._executor, self._store, self._progress = plan, executor, store, progress
        self._deadline, self._searched = Deadline(max_minutes), 0
        self._surveyor, self._announce = Surveyor(executor, store, progress, self._deadline), announce
        self._failed = store.count("row IN (SELECT row FROM flips WHERE reported)")
        self._useful: set[str] = {row[0] for row in store.query("SELECT DISTINCT operator FROM tallies WHERE variants")}
        self._unusable: Counter[str] = Counter()

    def run(self, matcher: LabelMatcher) -> bool:
        """Whether it got to the end in time.

        Rows that erred in an earlier scan come last, so that those which always err never hold up the others.
        """
        rounds = [_PENDING, _PENDING_OR_ERRED] if self._store.count(ERRED) else [_PENDING]
        if not self._surveyor.learn_labels(matcher):
            return False
        passes = len(self._plan.passes)
        for where, number in product(rounds, range(passes)):
            needs_triggers = any(operator.needs_triggers for operator in self._plan.passes[number])
            if needs_triggers and not self._surveyor.learn_triggers():
                break
            if not self._search(where, number, read_survey(self._store)):
                break
        return not self._store.count("skipped IS NULL AND passes < ?", passes)

    @property
    def last_error(self) -> str:
        return self._executor.last_error

    def _search(self, where: str, passes: int, survey: Survey) -> bool:
        """One pass over the rows. Whether time is left."""
        if not (total := self._store.count(where, passes)):
            return True
        self._deadline.begin_stage()
        with self._progress(", ".join(operator.name for operator in self._plan.passes[passes]), total) as advance:
            for cases, chunk in self._executor.map("search", self._batches(where, passes), survey):
                total -= len(cases)
                self._require_replies(chunk, _MOST_UNUSABLE_REPLIES if total else 1)
                self._store.save(chunk)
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

    def _batches(self, where: str, passes: int) -> Iterator[list[Case]]:
        """Fewer rows where they are long, so that little is lost when a run is cut short.

        The first batches of a scan are small, so that a failure shows soon.
        """
        last, where, handed = -1, f"{where} AND {_AFTER_ROW}", self._store.count("passes > 0")
        while True:
            usual = min(self._executor.most_rows, max(_CHUNK_ROWS, self._deadline.rows_in(_CHUNK_SECONDS)))
            most = self._deadline.rows_that_fit(min(usual, max(_FIRST_ROWS, handed)))
            if not (cases := list(self._store.cases(where, passes, last, limit=most))):
                return
            sizes = accumulate(case.visible or min(len(case.seed.text), _CHARACTERS_UNKNOWN) for case in cases)
            cases = cases[: 1 + sum(size < usual * _CHARACTERS_A_ROW for size in sizes)]
            last, handed = cases[-1].seed.row, handed + len(cases)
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
