"""Changing a stored run: one writer, and one transaction a call."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import astuple

from tipover.engine.results import Case, Chunk, Spent
from tipover.engine.store.reader import Reader, Rows
from tipover.engine.store.schema import (
    CASE_COLUMNS,
    FORMAT_VERSION,
    FROM_FORMAT_1,
    READINGS,
    case_values,
    flip_values,
    tally_values,
)

_CASE_VALUES = ", ".join("?" for _ in CASE_COLUMNS.split(","))
# Of the rows with one text, the first that has their commonest label stays.
_SKIP_REPEATS = """
    WITH votes AS (
        SELECT text, partner, label IS NOT NULL AS labelled, count(*) AS size, min(row) AS row
        FROM rows WHERE skipped IS NULL GROUP BY text, partner, label
    ), places AS (
        SELECT row, row_number() OVER (PARTITION BY text, partner ORDER BY labelled DESC, size DESC, row) AS place
        FROM votes
    )
    UPDATE rows SET skipped = 'duplicate'
    WHERE skipped IS NULL AND passes = 0 AND row NOT IN (SELECT row FROM places WHERE place = 1)
"""


class Store(Reader):
    def put(self, **values: object) -> None:
        with self._connection:
            self._put(values)

    def begin(self, cases: Iterable[tuple[str, Case]], **values: object) -> None:
        """Replaces all that is stored by these cases. They are searched in the order of their positions."""
        with self._connection:
            for table in ("meta", "rows", "flips", "tallies", "steps"):
                self._query(f"DELETE FROM {table}")
            self._query("DROP TABLE IF EXISTS readings")
            self._add_columns()
            rows = ((c.seed.row, position, *astuple(c.seed)[1:], *case_values(c)) for position, c in cases)
            self._connection.executemany(f"INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, {_CASE_VALUES})", rows)
            self._query(_SKIP_REPEATS)
            self._put(values)

    def migrate(self, passes: int, *, search_again: bool) -> None:
        """Readies a run of format 1 for a scan that has that many `passes`.

        That format kept no variant that did not flip, so nothing shows that its unbroken seeds would still hold.
        With `search_again` they start anew.
        """
        about = self.get("about")
        with self._connection:
            # Some of these runs had all cheap operators in their first pass, which now counts as two.
            self._query("UPDATE rows SET passes = passes + ? WHERE passes > 0", about["passes"] == passes - 1)
            self._put({"about": about | {"passes": passes}})
            self._add_columns()
            if search_again:
                unbroken = f"row IN (SELECT row FROM rows WHERE passes > 0 AND NOT {Rows.BROKEN.value})"
                self._query(f"DELETE FROM tallies WHERE {unbroken}")
                self._query(f"DELETE FROM flips WHERE {unbroken}")
                self._query(
                    f"UPDATE rows SET passes = 0, stop = NULL, attribution = NULL, queries = 1 WHERE {unbroken}"
                )
            self._query(_SKIP_REPEATS)

    def save(self, chunk: Chunk, **values: object) -> None:
        """All of it or nothing. Saving a case again doubles nothing."""
        with self._connection:
            for case in chunk.cases:
                self._save_case(case)
            for spent in chunk.spent:
                self._add_time(spent)
            self._put(values)

    def replace_step(self, spent: Spent, **values: object) -> None:
        """For a step that was done anew, so that its earlier time no longer counts."""
        with self._connection:
            self._query("DELETE FROM steps WHERE step = ?", spent.step)
            self._add_time(spent)
            self._put(values)

    def _add_columns(self) -> None:
        if self.format_version < FORMAT_VERSION:
            for statement in FROM_FORMAT_1:
                self._query(statement)

    def _add_time(self, spent: Spent) -> None:
        self._query("INSERT OR IGNORE INTO steps VALUES (?, 0, 0, NULL)", spent.step)
        update = "UPDATE steps SET seconds = seconds + ?, cpu_seconds = cpu_seconds + ? WHERE step = ?"
        self._query(update, spent.seconds, spent.cpu_seconds, spent.step)
        if spent.found:
            self._query("UPDATE steps SET first_failure = coalesce(first_failure, seconds) WHERE step = ?", spent.step)

    def _put(self, values: Mapping[str, object]) -> None:
        for key, value in values.items():
            self._insert("meta", (key, json.dumps(value, allow_nan=False)))

    def _insert(self, table: str, values: tuple[object, ...]) -> None:
        self._query(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", *values)

    def _save_case(self, case: Case) -> None:
        update = f"UPDATE rows SET ({CASE_COLUMNS}) = ({_CASE_VALUES}) WHERE row = ?"
        self._query(update, *case_values(case), case.seed.row)
        for number in range(len(case.flips)):
            self._insert("flips", flip_values(case, number))
        for number in range(len(case.tallies)):
            self._insert("tallies", tally_values(case, number))
        for operator, readings in case.readings.items():
            self._query(READINGS)
            self._insert("readings", (case.seed.row, operator, json.dumps(list(map(astuple, readings)))))
