"""A study's report.html, from study.json."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any

from tipover.features.study.calibration import ALL_OPERATORS, DEFAULTS
from tipover.features.study.formats import StudyTable, as_cells
from tipover.report.figures import percent
from tipover.report.page import render
from tipover.report.plots import Bar, Line

Row = dict[str, Any]

#: With fewer, no sign test reaches 0.05, and a bootstrap interval is far too narrow.
_FEWEST_PAIRS = 5
_LEVEL = 0.05
_FEWEST_FAILURES = 10


def study_page(summary: dict[str, Any], reports: Mapping[tuple[str, str, str], str]) -> Iterator[str]:
    """`reports` has the path of each scan's own report from the study's folder, by data set, model and explainer."""
    tables = {name: StudyTable(**table) for name, table in summary["tables"].items()}
    rows = {name: [dict(zip(t.columns, row, strict=True)) for row in t.rows] for name, t in tables.items()}
    return render(
        __package__,
        "study.html",
        summary=summary,
        ranking=_ranking(summary["cells"]),
        winners=winners(summary["cells"]),
        comparisons=list(map(_difference, rows["comparisons"])),
        success=_panels(summary["cells"], "asr_post", "operator", "explainer"),
        explainers=_panels(rows["explainers"], "asr_pre", "explainer", "word"),
        curves=_curves(rows["retained"], rows["thresholds"]),
        # Its hundreds of rows are drawn as the curves.
        tables={name: (table, *as_cells(table)) for name, table in tables.items() if name != "retained" and table.rows},
        reports=reports,
    )


def winners(cells: list[Row]) -> list[Bar]:
    """The pairings of operator and explainer with the highest mean success. None if there is too little to go by."""
    ranking = [bar for bar in _ranking(cells) if bar.value and not bar.muted]
    enough = sum(cell["verified"] for cell in cells) >= _FEWEST_FAILURES
    return [bar for bar in ranking if enough and bar.value == ranking[0].value]


def _grouped(rows: list[Row], *columns: str) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def _ranking(cells: list[Row]) -> list[Bar]:
    """Means over different models don't compare, so those over the most come first and the others are muted."""
    groups = _grouped([cell for cell in cells if cell["asr_post"] is not None], "operator", "explainer")
    most, bars = max(map(len, groups.values()), default=0), []
    for (operator, explainer), own in groups.items():
        mean, partial = fmean(cell["asr_post"] for cell in own) / 100, len(own) < most
        note = f"{len(own)} of {most}" * partial
        bars.append(Bar(f"{operator} with {explainer}", mean, percent(mean, 1), note=note, muted=partial))
    return sorted(bars, key=lambda bar: (bar.muted, -bar.value))


def _difference(row: Row) -> Bar:
    interval = None if row["ci_low"] is None else (row["ci_low"], row["ci_high"])
    clear = interval is not None and row["n"] >= _FEWEST_PAIRS and not interval[0] <= 0 <= interval[1]
    # Over a handful of pairs the interval is too narrow, so a win needs the test as well.
    clear = clear and (row["difference"] < 0 or row["p"] < _LEVEL)
    return Bar(row["method"], row["difference"], f"{row['difference']:+.2f}", interval, row["baseline"], not clear)


def _panels(rows: list[Row], rate: str, name: str, note: str) -> dict[tuple[str, ...], list[Bar]]:
    """The rates of each model on each data set. Bars of random targeting are muted."""

    def bar(row: Row) -> Bar:
        if row[rate] is None:
            return Bar(row[name], 0, "no variants", note=row[note])
        value, low, high = (row[rate + end] / 100 for end in ("", "_low", "_high"))
        return Bar(row[name], value, percent(value, 1), (low, high), row[note], row[note] == "random")

    blocks = _grouped(rows, "model", "dataset").items()
    return {block: [bar(row) for row in sorted(own, key=lambda row: row[name])] for block, own in blocks}


def _curves(retained: list[Row], thresholds: list[Row]) -> dict[str, Line]:
    knees = {row["score"]: row["knee"] for row in thresholds if row["operator"] == ALL_OPERATORS}
    groups = _grouped(retained, "score", "operator")
    return {
        score: Line([(row["threshold"], row["retained"]) for row in own], knees[score], default)
        for score, default in DEFAULTS.items()
        if (own := groups.get((score, ALL_OPERATORS))) and any(row["retained"] for row in own)
    }
