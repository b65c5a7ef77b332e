"""A comparison of two models, for the terminal and for a pull request."""

from typing import Any

from rich.table import Table
from rich.text import Text

from tipover.features.guard.comparison import Comparison
from tipover.features.scan.terminal import show_failure
from tipover.report import markdown
from tipover.report.console import out, printable

_TITLES = ("", "Rows", "Old", "New", "Difference (95% interval)", "p")
_FAILURES_SHOWN = 3
_SHORTCUTS_SHOWN = 10


def show_comparison(comparison: Comparison) -> None:
    if comparison.introduced:
        out.print("New failures:")
    for failure in comparison.introduced[:_FAILURES_SHOWN]:
        show_failure(failure)
    table = Table(*_TITLES, box=None, pad_edge=False)
    for row in _rows(comparison):
        table.add_row(*row)
    out.print(table)
    for line in ["", *_changes(comparison), *_shortcuts(comparison)]:
        out.print(printable(line), soft_wrap=True)
    for notice in comparison.notices:
        out.print(Text(printable(notice), "yellow"), soft_wrap=True)
    if comparison.verdict != "none":
        out.print(Text(comparison.ruling.text, "bold"), soft_wrap=True)


def comparison_markdown(comparison: Comparison) -> str:
    return markdown.document(
        f"## tipover compare: {'no verdict' if comparison.verdict == 'none' else comparison.verdict}",
        f"Old: {markdown.code(comparison.old)}. New: {markdown.code(comparison.new)}. {comparison.ruling.text}",
        markdown.table(_TITLES, _rows(comparison)),
        " ".join(_changes(comparison)),
        markdown.block([*_shortcuts(comparison), *comparison.notices]),
        markdown.failure_examples("New failures", comparison.introduced),
    )


def _rows(comparison: Comparison) -> list[list[str]]:
    counts = {"Accuracy": comparison.accuracy, "Seeds that break": comparison.failure_rate}
    return [[title, *_cells(paired)] for title, paired in counts.items() if paired["rows"]]


def _cells(paired: dict[str, Any]) -> list[str]:
    change, low, high = (f"{100 * x:+.1f}" for x in (paired["difference"]["rate"], *paired["difference"]["ci"]))
    rates = (f"{paired[side]['rate']:.1%}" for side in ("old", "new"))
    return [str(paired["rows"]), *rates, f"{change} ({low} to {high})", f"{paired['p']:.2g}"]


def _changes(comparison: Comparison) -> list[str]:
    rows, differ = comparison.disagreement["rows"], comparison.disagreement["differ"]
    return [
        *[f"The models disagree on {differ} of {rows} unlabelled rows."] * bool(rows),
        f"Fixed: {len(comparison.fixed)} of the old model's {comparison.failures['old']} failures.",
        f"New: {len(comparison.introduced)} of the new model's {comparison.failures['new']} failures.",
    ]


def _shortcuts(comparison: Comparison) -> list[str]:
    return [
        f"{'Shortcut' if s.suspect else 'Cue'} {s.change}: “{s.cue}” for “{s.label}” "
        f"moved {s.old_effect:.0%} of answers and moves {s.new_effect:.0%}."
        for s in [s for s in comparison.shortcuts if s.suspect or s.change != "kept"][:_SHORTCUTS_SHOWN]
    ]
