"""One table as CSV, Markdown, LaTeX and text. Any string in it may be a user's, so each format escapes all of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tipover.report.console import out, printable
from tipover.writing import kinds
from tipover.writing.contents import Kind
from tipover.writing.spreadsheet import csv_lines
from tipover.writing.whole import write_whole

Value = str | int | float | None

_MISSING = "n/a"
_SMALLEST_P = 0.001
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|~&$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_LATEX_MARKS = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # A bracket or a star that begins a row would be read as part of the line break before it.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)
_DECIMALS = {"p": 3, "seconds_per_variant": 3}


@dataclass(frozen=True)
class StudyTable:
    """`name` is that of its files. A value of None was not measured."""

    name: str
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]


def table_files(*names: str) -> dict[str, Kind]:
    """What `write_table` writes for tables of these names."""
    formats = {"csv": kinds.TABLE_CSV, "md": kinds.TABLE_MARKDOWN, "tex": kinds.TABLE_LATEX}
    return {f"{name}.{suffix}": kind for name in names for suffix, kind in formats.items()}


def write_table(table: StudyTable, folder: Path) -> None:
    write_whole(folder / f"{table.name}.csv", csv_lines([table.columns, *table.rows]))
    write_whole(folder / f"{table.name}.md", [as_markdown(table)])
    write_whole(folder / f"{table.name}.tex", [as_latex(table)])


def as_markdown(table: StudyTable) -> str:
    header, *rows = ([escape_markdown(cell) for cell in row] for row in _shown(table))
    rule = ["---:" if numeric else "---" for numeric in _numeric(table)]
    lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
    return f"## {escape_markdown(table.title)}\n\n{escape_markdown(table.note)}\n\n{lines}"


def escape_markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", _one_line(text))


def as_latex(table: StudyTable) -> str:
    """A longtable, which needs that package and booktabs."""
    header, *rows = (" & ".join(cell.translate(_LATEX_MARKS) for cell in row) + r" \\" for row in _shown(table))
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
    caption = _one_line(f"{table.title}. {table.note}").translate(_LATEX_MARKS)
    opening = [rf"\begin{{longtable}}{{{alignment}}}", rf"\caption{{{caption}}} \\", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *rows, r"\bottomrule", r"\end{longtable}", ""])


def as_cells(table: StudyTable) -> tuple[list[list[str]], list[bool]]:
    """For a page, which escapes them itself: the header and the rows, and which columns hold numbers."""
    return _shown(table), _numeric(table)


def show_table(table: StudyTable) -> None:
    """Never folded to the terminal's width, which would cut numbers short."""
    from rich.cells import cell_len

    rows = _shown(table)
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    out.print(printable(table.title), style="bold", soft_wrap=True)
    for row in rows:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [g + c if right else c + g for c, g, right in zip(row, gaps, _numeric(table), strict=True)]
        out.print("  ".join(cells).rstrip(), soft_wrap=True)
    out.print(printable(table.note), style="dim", end="\n\n")


def _shown(table: StudyTable) -> list[list[str]]:
    """The header and the rows as people read them. The two columns of an interval become one."""
    kept = [i for i, column in enumerate(table.columns) if not column.endswith("_high")]
    header = ["95% interval" if table.columns[i].endswith("_low") else table.columns[i] for i in kept]
    return [list(map(_one_line, header)), *([_cell(table.columns[i], row[i:]) for i in kept] for row in table.rows)]


def _cell(column: str, values: Sequence[Value]) -> str:
    value = values[0]
    if value is None:
        return _MISSING
    if column.endswith("_low"):
        return f"{value:.2f} to {values[1]:.2f}"
    if not isinstance(value, float):
        return _one_line(str(value))
    return f"<{_SMALLEST_P}" if column == "p" and value < _SMALLEST_P else f"{value:.{_DECIMALS.get(column, 2)}f}"


def _numeric(table: StudyTable) -> list[bool]:
    columns = (i for i, column in enumerate(table.columns) if not column.endswith("_high"))
    return [not any(isinstance(row[i], str) for row in table.rows) for i in columns]


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
