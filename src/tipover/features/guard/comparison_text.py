"""A comparison of two models, for the terminal and for a pull request."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from tipover.data.source import listing
from tipover.features.guard.comparison import ChangedRow, Comparison
from tipover.report import markdown
from tipover.report.console import out, printable
from tipover.report.diffs import diff
from tipover.report.figures import percent
from tipover.writing.whole import PathName

ROW_TITLES = {
    "wrong": "Rows that are now wrong",
    "break": "Seeds that now break",
    "right": "Rows that are now right",
    "hold": "Seeds that now hold",
}
DISPUTED = "Unlabelled rows with two answers"
#: The page has "gained" for rows, where that is good.
CUE_CHANGES = {"gained": "new", "lost": "gone", "kept": "in both"}

_TITLES = ("", "Rows", "Old", "New", "Lost", "Gained", "Difference (95% interval)", "p")
# These keep the Markdown within a comment's size, too.
_LOST_SHOWN, _GAINED_SHOWN, _LINES_SHOWN = 3, 1, 6


def show_comparison(comparison: Comparison, folder: PathName | None) -> None:
    for title, rows, most in _examples(comparison):
        out.print(Text(f"\n{title} ({f'{most} of ' * (len(rows) > most)}{len(rows):,})", "bold"))
        for row in rows[:most]:
            out.print(Text(printable(f"  {_answers(row)}"), "dim"), soft_wrap=True)
            out.print(Text.assemble("    ", _text(row)), soft_wrap=True)
    out.print()
    if rows_of_figures := _figures(comparison):
        table = Table(box=None, pad_edge=False)
        for title in _TITLES:
            table.add_column(title, justify="right" if title else "left", no_wrap=not title, overflow="fold")
        for cells in rows_of_figures:
            table.add_row(*cells)
        out.print(table, "")
    for line in [*_counts(comparison), *_findings(comparison)]:
        out.print(printable(line), soft_wrap=True)
    for notice in comparison.notices:
        out.print(Text(printable(notice), "yellow"), soft_wrap=True)
    out.print(printable(_the_rest(folder and str(Path(folder, "report.html")))), soft_wrap=True)
    if comparison.verdict != "none":
        out.print(Text(f"{comparison.verdict.title()}. {comparison.ruling.text}", "bold"), soft_wrap=True)


def comparison_markdown(comparison: Comparison, folder: PathName | None) -> str:
    examples = (
        markdown.examples(title, [(_answers(row), _text(row).plain) for row in rows[:most]], len(rows))
        for title, rows, most in _examples(comparison)
    )
    return markdown.document(
        f"## tipover compare: {'no verdict' if comparison.verdict == 'none' else comparison.verdict}",
        f"Old: {markdown.code(comparison.old)}. New: {markdown.code(comparison.new)}. {comparison.ruling.text}",
        markdown.table(_TITLES, _figures(comparison)),
        " ".join(_counts(comparison)),
        markdown.block([*_findings(comparison)[: 2 * _LINES_SHOWN], *comparison.notices[: 2 * _LINES_SHOWN]]),
        *examples,
        _the_rest(folder and markdown.code(str(Path(folder, "report.html")))),
    )


def points(difference: dict[str, Any]) -> tuple[str, ...]:
    """A difference of shares and the ends of its interval, in percentage points."""
    return tuple(f"{100 * x:+z.1f}" for x in (difference["rate"], *difference["ci"]))


def kinds_of_edit(rows: Sequence[ChangedRow]) -> str:
    """Each row counts for the relation of its most convincing failure."""
    counts = Counter(row.failure.relation for row in rows if row.failure)
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())


def _the_rest(page: object) -> str:
    if page:
        return f"All rows, failures and slices are in {page}, and in comparison.json beside it."
    return "To keep all rows, failures and slices, with a page that shows them, give --out a folder."


def _examples(comparison: Comparison) -> list[tuple[str, Sequence[ChangedRow], int]]:
    rows = comparison.changed_rows
    found = [
        (title, rows[kind], _LOST_SHOWN if kind in ("wrong", "break") else _GAINED_SHOWN)
        for kind, title in ROW_TITLES.items()
    ]
    return [group for group in (*found, (DISPUTED, comparison.disputed, _LOST_SHOWN)) if group[1]]


def _answers(row: ChangedRow) -> str:
    about = [f"row {row.row}", row.label and f"labelled {row.label}", row.failure.relation if row.failure else None]
    sides = (("old", row.old, row.old_confidence), ("new", row.new, row.new_confidence))
    answers = (f"{side} says {label}{f' ({sure:.0%})' if sure else ''}" for side, label, sure in sides if label)
    return f"{', '.join(filter(None, about))}: {', '.join(answers)}"


def _text(row: ChangedRow) -> Text:
    return diff(row.text, row.failure.edits if row.failure else ())


def _figures(comparison: Comparison) -> list[list[str]]:
    measures = (
        ("Accuracy", comparison.accuracy, ("only_old", "only_new")),
        ("Seeds that break", comparison.failure_rate, ("only_new", "only_old")),
    )
    return [
        [
            title,
            str(paired["rows"]),
            *(f"{paired[side]['rate']:.1%}" for side in ("old", "new")),
            *(str(paired[key]) for key in lost_and_gained),
            "{} ({} to {})".format(*points(paired["difference"])),
            "<0.001" if paired["p"] < 0.001 else f"{paired['p']:.2g}",
        ]
        for title, paired, lost_and_gained in measures
        if paired["rows"]
    ]


def _counts(comparison: Comparison) -> list[str]:
    rows, differ = comparison.disagreement["rows"], comparison.disagreement["differ"]
    return [
        *[f"The models disagree on {differ} of {rows} unlabelled rows."] * bool(rows),
        f"Fixed: {len(comparison.fixed)} of the old model's {comparison.failures['old']} failures.",
        f"New: {len(comparison.introduced)} of the new model's {comparison.failures['new']} failures.",
    ]


def _findings(comparison: Comparison) -> list[str]:
    """These hold the user's words."""
    slices = [
        f"By {column}, these are worse by more than chance: {listing(names, 5)}."
        for column, names in comparison.worse_slices.items()
    ]
    everyday = [
        f"{name} {percent(own['old']['rate'])} → {percent(own['new']['rate'])}"
        + " (worse)" * (name in comparison.worse_everyday)
        for name, own in comparison.everyday.items()
        if own["old"]["rate"] or own["new"]["rate"]
    ]
    shortcuts = [
        f"{'Shortcut' if s.suspect else 'Cue'} {CUE_CHANGES[s.change]}: “{s.cue}” for “{s.label}” "
        f"moved {s.old_effect:.0%} of answers and moves {s.new_effect:.0%}."
        for s in comparison.shortcuts
        if s.suspect or s.change != "kept"
    ]
    edits = {
        "Seeds that now break, by kind of edit": kinds_of_edit(comparison.lost),
        "Answers that one random edit changes": ", ".join(everyday),
    }
    return [*(f"{title}: {told}." for title, told in edits.items() if told), *slices, *shortcuts[:_LINES_SHOWN]]
