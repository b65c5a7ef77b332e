"""Rows of cells, from a CSV file or a sheet, as records: which row names the columns, and which rows are no data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from statistics import fmean, median_high

from tipover.core.errors import DataError
from tipover.data import limits
from tipover.data.cells import as_text, is_figure, is_short, word_count
from tipover.data.names import KNOWN_NAMES, name_key
from tipover.data.options import DataOptions
from tipover.data.source import PREVIEW_ROWS, Broken, Record, Source, counted, shorten

Row = list[str]
#: Each row comes with the number of the line on which it starts.
Rows = Iterator[tuple[int, Row | Broken]]

#: A header is looked for among this many rows.
HEADER_ROWS = 30
_SHORT = "Some rows have fewer cells than there are columns"
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe):?", re.IGNORECASE)


def read_grid(name: str, kind: str, rows: Callable[[], Rows], options: DataOptions) -> Source:
    first: list[Row] = []
    for _, row in islice(rows(), PREVIEW_ROWS + (options.header or 0)):
        first.append([] if isinstance(row, Broken) else [cell[:400] for cell in row])
        if len(first[-1]) > limits.MAX_COLUMNS:
            raise DataError(f"{name} has over {limits.MAX_COLUMNS:,} columns. Check --separator, or keep fewer.")
    if not any(map(_filled, first)):
        problem = next((row.detail for _, row in rows() if isinstance(row, Broken)), "it is empty")
        raise DataError(f"{name} can't be used: {problem}.")
    start, named = _find_header(first, options) if options.header is None else (options.header - 1, options.header > 0)
    start = max(0, start)
    if named and not (start < len(first) and _filled(first[start])):
        raise DataError(f"Row {options.header} of {name} is empty. Give the header's row from 1 with --header.")
    header = first[start] if named else [""] * median_high(len(row) for row in first[start:] if _filled(row))
    notes = []
    if above := [row for row in first[:start] if _filled(row)]:
        title = shorten(" ".join(above[0]).strip())
        notes.append(f"Left out: {counted(len(above), 'row')} above the table, from {title!r}. See --header.")
    if options.header is None and not named and len(header) > 1:
        notes.append("The first row was read as data. If it holds the column names, give --header 1.")
    elif options.header is None and named and not count_names(header, options):
        notes.append(f"Row {start + 1} was read as the column names. If it is data, give --header 0.")
    columns = unique_names(header)
    return Source(
        name, kind, columns, lambda: _records(islice(rows(), start + named, None), header, notes), notes, named
    )


def _records(rows: Rows, header: Row, notes: list[str]) -> Iterator[Record | Broken]:
    columns, width = unique_names(header), len(header)
    used = (entry for entry in rows if not _is_blank(entry[1], width))
    for (line, row), (next_line, _) in pairwise(chain(used, [(0, [])])):
        if isinstance(row, Broken):
            yield row
        elif len(row) > width and _filled(row[width:]):
            problem = f"line {line} has {len(row)} cells for {counted(width, 'column')}"
            yield Broken("extra_cells", f"{problem}; put texts that hold the separator in quotes, or give --separator")
        elif row == header and _filled(row):
            yield Broken("repeated_header", f"line {line} repeats the header")
        elif not next_line and _TOTAL.fullmatch(row[0]) and _filled(row) - 1 == sum(map(is_figure, row)) > 0:
            yield Broken("totals", f"line {line} sums up the others")
        else:
            if len(row) < width and not any(note.startswith(_SHORT) for note in notes):
                notes.append(f"{_SHORT}, so their last ones count as empty. The first is line {line}.")
            yield dict(zip(columns, row, strict=False))


def unique_names(header: Iterable[str]) -> list[str]:
    """A column without a name goes by its number, and a second `text` is `text (2)`."""
    seen: Counter[str] = Counter()
    unique = []
    for number, cell in enumerate(header, 1):
        name = " ".join(as_text(cell).split()) or str(number)
        seen[name] += 1
        unique.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return unique


def count_names(row: Row, options: DataOptions) -> int:
    """How strongly a row reads as a header: 0 where nothing says so."""
    asked = {name_key(name) for name in (*options.text, options.pair, options.label) if name and not name.isdecimal()}
    keys = {name_key(cell) for cell in row if len(cell) < 200}
    count = len(keys & KNOWN_NAMES) + 2 * len(keys & asked)
    # One familiar word beside a sentence or a number is data: `How do I pay?,question`.
    return count if count > 1 or all(map(_could_be_name, row)) else 0


def _find_header(rows: list[Row], options: DataOptions) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row holds the column names."""
    used = [index for index, row in enumerate(rows) if _filled(row)]
    usual = median_high(_filled(rows[index]) for index in used)
    best = max(used[:HEADER_ROWS], key=lambda index: count_names(rows[index], options))
    if count_names(rows[best], options) > 1:
        return best, True
    # Titles are narrower than the table. pandas leaves the name of its index out.
    table = (at for at in used if _filled(rows[at]) >= min(usual, max(2, usual / 2)) or not rows[at][0])
    start = next(index for index in table if not rows[index][0].startswith("# ") or index == used[-1])
    if start < HEADER_ROWS and _differs_from_data(rows[start], rows[start + 1 :], options):
        return start, True
    return (start if used[0] < start < HEADER_ROWS and not _filled(rows[start - 1]) else used[0]), False


def _differs_from_data(row: Row, below: list[Row], options: DataOptions) -> bool:
    if len(row) > 1 and row == [str(number) for number in range(len(row))]:
        return True  # pandas writes these for a frame without names.
    below = [other for other in below if other != row]
    columns = [(cell, [r[i] for r in below if i < len(r) and r[i]]) for i, cell in enumerate(row) if cell.strip()]
    # A label comes again in its column, and a name does not.
    recurs = bool(row[-1]) and any(other[-1:] == row[-1:] for other in below)  # Unquoted commas leave a row's end.
    if recurs or any(is_figure(cell) or cell in values for cell, values in columns):
        return False
    if count_names(row, options) or any(values and all(map(is_figure, values)) for _, values in columns):
        return True
    shorter = any(values and fmean(map(word_count, values)) >= word_count(cell) + 2 for cell, values in columns)
    return shorter and all(map(_could_be_name, row)) and (len(columns) > 1 or "_" in "".join(row))


def _could_be_name(cell: str) -> bool:
    return is_short(cell) and not is_figure(cell) and not cell.endswith((".", "!", "?", "。"))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_blank(row: Row | Broken, width: int) -> bool:
    """Also the control-Z with which some Windows tools end a file, and the end of a Markdown fence."""
    return isinstance(row, list) and (not row or (len(row) == 1 < width and not row[0].strip(" \t\x1a`")))
