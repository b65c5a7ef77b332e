"""CSV that a spreadsheet shows as it is written."""

import csv
import io
from collections.abc import Iterable, Iterator

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def guard_cell(text: str) -> str:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS) else text


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Strings are guarded. Numbers are not, so pass a negative number as a number."""
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(guard_cell(cell) if isinstance(cell, str) else cell for cell in row)
        yield line.getvalue()
