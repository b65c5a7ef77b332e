"""Failure rates by label, by language and by the columns of --by."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from tipover.core.intervals import share
from tipover.core.sections import Section
from tipover.data.source import counted, listing
from tipover.engine.results import MISCLASSIFIED, OTHER_LABEL
from tipover.engine.store import Reader
from tipover.features.scan.census import BROKEN, Census, RowResult
from tipover.features.scan.options import LABEL, LANGUAGE
from tipover.report.figures import percent

BLANK = "(blank)"

_ALPHA = 0.05

#: The rows of each slice, by the name of the column and then of the slice.
Slices = dict[str, dict[str, dict[int, RowResult]]]


def cut_slices(store: Reader, census: Census) -> Slices:
    rows = {number: row for number, row in census.rows.items() if row.standing not in ("duplicate", OTHER_LABEL)}
    columns: dict[str, Mapping[int, str | None]] = {
        LABEL: {number: row.expected for number, row in rows.items()},
        LANGUAGE: {number: row.language for number, row in rows.items() if row.prediction is not None},
    }
    for column, values in store.get("columns", {}).items():
        columns[column] = {number: values.get(str(number)) or BLANK for number in rows}
    slices: Slices = {column: defaultdict(dict) for column in columns}
    for column, values in columns.items():
        for number, value in values.items():
            if value is not None:
                slices[column][value][number] = rows[number]
    return slices


def summarise_slices(slices: Slices) -> dict[str, dict[str, dict[str, Any]]]:
    return {column: _compare(parts) for column, parts in slices.items()}


def _compare(parts: dict[str, dict[int, RowResult]]) -> dict[str, dict[str, Any]]:
    """The worst come first, by the low end of the interval: two of two seeds don't outrank forty of fifty."""
    figures = {name: _figures(list(rows.values())) for name, rows in parts.items()}
    tested = [own for own in figures.values() if own["seeds"]]
    seeds, broken = (sum(own[key] for own in tested) for key in ("seeds", "seeds_failed"))
    for own in tested if len(tested) > 1 and 0 < broken < seeds else ():
        own["stands_out"] = _chance_of_as_many(own, seeds, broken) < _ALPHA / len(tested)

    def order(name: str) -> tuple[float, bool, int, str]:
        own = figures[name]
        return -(own["failure_rate"]["ci"] or [0])[0], not own["seeds"], own["seeds"], name

    return {name: figures[name] for name in sorted(figures, key=order)}


def _figures(rows: list[RowResult]) -> dict[str, Any]:
    seeds, broken = sum(row.is_seed for row in rows), sum(row.standing == BROKEN for row in rows)
    answers = Counter(label for row in rows for label in sorted({trial.answer.label for trial in row.failures}))
    return {
        "rows": len(rows),
        "misclassified": sum(row.standing == MISCLASSIFIED for row in rows),
        "seeds": seeds,
        "seeds_failed": broken,
        "failure_rate": share(broken, seeds),
        "stands_out": False,
        "commonest_answer": min(answers, key=lambda label: (-answers[label], label), default=None),
    }


def _chance_of_as_many(own: dict[str, Any], seeds: int, broken: int) -> float:
    """Fisher's exact test of a slice against the rest, one-sided."""
    from scipy.stats import hypergeom

    return float(hypergeom.sf(own["seeds_failed"] - 1, seeds, broken, own["seeds"]))


def slice_sections(summary: Mapping[str, Any]) -> Iterator[Section]:
    """One label or language would only repeat the headline."""
    for column, parts in summary["slices"].items():
        if summary["seeds"] and (len(parts) > 1 or column not in (LABEL, LANGUAGE)):
            yield _section(column, parts)


def _section(column: str, parts: dict[str, dict[str, Any]]) -> Section:
    worse = [name for name, own in parts.items() if own["stands_out"]]
    untested = [name for name, own in parts.items() if not own["seeds"]]
    notes = {
        "The worst come first, by the low end of the interval.": len(parts) > 2,
        "None breaks more often than the rest by more than chance.": len(parts) > 1 and not worse,
        f"No seed was tested for {listing(untested, 5)}.": untested,
    }
    return Section(
        f"By {column}",
        [f"By {column}, these break more often than the rest, beyond chance: {listing(worse, 5)}."] * bool(worse),
        " ".join(note for note, holds in notes.items() if holds),
        (column, "seeds that break", "95% interval", "wrong unedited", "mostly to"),
        [_row(name, own) for name, own in parts.items()],
    )


def _row(name: str, own: dict[str, Any]) -> list[str]:
    rate = own["failure_rate"]
    broken = f"{own['seeds_failed']:,} of {own['seeds']:,} ({percent(rate['rate'])})" if own["seeds"] else "–"
    interval = " to ".join(map(percent, rate["ci"])) if own["seeds"] else "–"
    return [name, broken, interval, counted(own["misclassified"], "row"), own["commonest_answer"] or "–"]
