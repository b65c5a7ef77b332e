"""--max-minutes: when to stop, and how many rows still fit."""

from math import inf

from tipover.runtime.clock import Stopwatch

#: However short the limit, a scan may take this long to get a first chunk's worth of rows searched.
GRACE_SECONDS = 15.0


class Deadline:
    def __init__(self, minutes: float | None) -> None:
        self._watch, self._seconds = Stopwatch(), inf if minutes is None else minutes * 60
        self._allowed = max(self._seconds, GRACE_SECONDS)
        self._stage_began, self._rows_done = 0.0, 0

    @property
    def passed(self) -> bool:
        return self._watch.seconds > self._allowed

    def end_grace(self) -> None:
        self._allowed = self._seconds

    def begin_stage(self) -> None:
        """A row costs a query in one stage and hundreds in the next, so each stage finds its own pace."""
        self._stage_began, self._rows_done = self._watch.seconds, 0

    def count(self, rows: int) -> None:
        self._rows_done += rows

    def rows_in(self, seconds: float) -> int:
        """At this stage's pace so far."""
        return int(seconds * self._rows_done / max(self._watch.seconds - self._stage_began, 1e-9))

    def rows_that_fit(self, most: int) -> int:
        """Chunks start at one row and double, as a chunk of a slow model's could outlast the limit many times."""
        if self._seconds == inf:
            return most
        # Half of what is left, as the next rows may cost more than the last.
        at_this_pace = self.rows_in((self._allowed - self._watch.seconds) / 2)
        # 1, 2, 3, 6 and 12 rows, which make one usual chunk.
        doubled = self._rows_done + (self._rows_done < 3)
        return max(1, min(most, doubled, at_this_pace))
