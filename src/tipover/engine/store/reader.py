"""What a stored run holds, as records."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from tipover.core.records import Reading, Trial
from tipover.engine.results import Case
from tipover.engine.store.schema import read_case, read_tally, read_trial

_ERRED = "(skipped IN ('model_error', 'search_error') OR stop IS 'error')"
_SET_ASIDE = "skipped IN ('misclassified', 'other_label', 'unpaired')"
_PASSES = "(SELECT json_extract(value, '$.passes') FROM meta WHERE key = 'about')"


class Rows(Enum):
    ALL = "1"
    #: Those that the model is asked about: all but the empty, the broken and the repeated ones.
    USABLE = f"skipped IS NULL OR {_SET_ASIDE} OR {_ERRED}"
    ANSWERED = "prediction IS NOT NULL"
    #: Those that have had a pass or more.
    SEARCHED = "passes > 0"
    #: Those that the search has come to, with whatever result.
    REACHED = f"passes > 0 OR {_SET_ASIDE} OR {_ERRED}"
    #: Those that an error kept from being searched to the end. A scan tries them again.
    ERRED = _ERRED
    #: Those that have a pass ahead.
    WAITING = f"skipped IS NULL AND stop IS NOT 'error' AND passes < {_PASSES}"
    UNPAIRED = "skipped = 'unpaired'"
    FLIPPED = "row IN (SELECT row FROM flips)"
    #: Those with a reported flip, even if a person has rejected it.
    BROKEN = "row IN (SELECT row FROM flips WHERE reported)"


@dataclass(frozen=True, slots=True)
class Timing:
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    seconds_to_first_failure: float | None = None


class Reader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def format_version(self) -> int:
        return int(self._query("PRAGMA user_version").fetchone()[0])

    def get(self, key: str, default: Any = None) -> Any:
        """One of the run's JSON documents."""
        found = self._query("SELECT value FROM meta WHERE key = ?", key).fetchone()
        return json.loads(found[0]) if found else default

    def count(self, rows: Rows = Rows.ALL) -> int:
        return int(self._query(f"SELECT count(*) FROM rows WHERE {rows.value}").fetchone()[0])

    def cases(self, rows: Rows = Rows.ALL, limit: int = -1) -> Iterator[Case]:
        """In the order of the search, which is a seeded shuffle of the rows."""
        return map(self._case, self._query(f"SELECT * FROM rows WHERE {rows.value} ORDER BY position LIMIT ?", limit))

    def case(self, row: int) -> Case:
        return self._case(self._query("SELECT * FROM rows WHERE row = ?", row).fetchone())

    def numbers(self, rows: Rows) -> list[int]:
        """Of those rows, in the same order."""
        return [row for (row,) in self._query(f"SELECT row FROM rows WHERE {rows.value} ORDER BY position")]

    def due(self, passes: int, *, erred: bool) -> set[int]:
        """The rows that have had just that many passes. With `erred`, also those that erred in the next one."""
        return {row for (row,) in self._query(f"SELECT row FROM rows WHERE {_due(erred)}", passes)}

    def left_out(self) -> dict[str, int]:
        """The rows that the search has not come to, or never will, by reason."""
        reached = f"coalesce({Rows.REACHED.value}, 0)"
        return dict(
            self._query(f"SELECT coalesce(skipped, 'not_reached'), count(*) FROM rows WHERE NOT {reached} GROUP BY 1")
        )

    def reported(self) -> Iterator[tuple[Case, Trial]]:
        """The reported flips, the most convincing first."""
        select = "SELECT row, number FROM flips WHERE reported ORDER BY round(rank, 3) DESC, 1, 2"
        for row, number in self._query(select):
            case = self.case(row)
            yield case, case.flips[number]

    def readings(self, operator: str) -> Iterator[tuple[int, list[Reading]]]:
        """By row."""
        if self._query("SELECT 1 FROM sqlite_master WHERE name = 'readings'").fetchone():
            select = "SELECT row, readings FROM readings WHERE operator = ? ORDER BY row"
            for row, stored in self._query(select, operator):
                yield row, [Reading(tuple(tags), *rest) for tags, *rest in json.loads(stored)]

    def operators_with_variants(self) -> set[str]:
        return {operator for (operator,) in self._query("SELECT DISTINCT operator FROM tallies WHERE variants")}

    def search_queries(self) -> int:
        return int(self._query("SELECT total(queries) FROM rows").fetchone()[0])

    def spent(self) -> float:
        """All queries of the run. A run that does not hold their sum has the counts of its parts."""
        parts = self.search_queries() + self.get("repeats", 0) + self.get("probing", {}).get("queries", 0)
        return float(self.get("spent", parts))

    def timings(self) -> dict[str, Timing]:
        """For each operator or shared step that has run."""
        return {step: Timing(*times) for step, *times in self._query("SELECT * FROM steps")}

    def _query(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(sql, parameters)

    def _case(self, row: sqlite3.Row) -> Case:
        case = read_case(row)
        if case.passes:
            flips = self._query("SELECT * FROM flips WHERE row = ? ORDER BY number", row["row"]).fetchall()
            tallies = self._query("SELECT * FROM tallies WHERE row = ? ORDER BY number", row["row"])
            case.flips, case.tallies = list(map(read_trial, flips)), list(map(read_tally, tallies))
            case.reported = [flip["number"] for flip in flips if flip["reported"]]
        return case


def _due(erred: bool) -> str:
    # A row that erred in its first pass is skipped. One that erred later keeps what it had; that pass counts as done.
    if erred:
        return f"(skipped IS NULL OR {_ERRED}) AND passes - (stop IS 'error') = ?"
    return "skipped IS NULL AND passes = ? AND stop IS NOT 'error'"
