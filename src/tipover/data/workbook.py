"""Spreadsheets, which calamine reads."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tipover.core.errors import DataError, first_line
from tipover.data import limits
from tipover.data.cells import as_string
from tipover.data.files import DataFile, Stream, unpacked_limit
from tipover.data.grid import HEADER_ROWS, Row, count_names, read_grid
from tipover.data.names import SPLITS, choose_split, name_key
from tipover.data.options import DataOptions
from tipover.data.source import Source, listing

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")


def read_workbook(file: DataFile, options: DataOptions) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(file)
        book = CalamineWorkbook.from_filelike(Stream(file))
        name, notes = _choose_sheet(file.name, book, options)
        sheet = book.get_sheet_by_name(name)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        problem = f"{file.name} can't be read as a workbook ({first_line(error, 80)})"
        raise DataError(f"{problem}. Save it again, without a password.") from None
    return read_grid(file.name, f"sheet {name!r}", lambda: enumerate(_rows(sheet), 1), options).noting(notes)


def _rows(sheet: Any) -> Iterator[Row]:
    """From the sheet's first row and first filled column. A cell merged down belongs to each of its rows."""
    if sheet.start is None:
        return
    merged: dict[int, list[int]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for number in range(top + 1, min(bottom, sheet.end[0]) + 1):
            merged.setdefault(number, []).append(left - sheet.start[1])
    above: Row = []
    for number, values in enumerate(sheet.iter_rows()):
        row = list(map(as_string, values))
        for column in merged.get(number, ()):
            row[column : column + 1] = above[column : column + 1]
        yield (above := row)


def _choose_sheet(file_name: str, book: Any, options: DataOptions) -> tuple[str, list[str]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    def likelihood(name: str) -> tuple[int, int]:
        rows = list(islice(_rows(book.get_sheet_by_name(name)), HEADER_ROWS))
        names = max((count_names(row, options) for row in rows), default=0)
        return min(2, names), sum(bool(cell.strip()) for row in rows for cell in row) // 6

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets if options.sheet or sheet.visible == SheetVisibleEnum.Visible]
    if options.sheet is not None:
        known = {str(number): name for number, name in enumerate(names, 1)} | {name_key(name): name for name in names}
        if name_key(options.sheet) not in known:
            raise DataError(f"{file_name} has no sheet {options.sheet!r}. Choose from {listing(names)} with --sheet.")
        return known[name_key(options.sheet)], []
    if not names:
        raise DataError(f"{file_name} has no visible sheet. Name a hidden one with --sheet.")
    if options.split is not None or len(names) == 1 or sum(name_key(name) in SPLITS for name in names) > 1:
        return choose_split(file_name, names, options.split)
    best = max(names, key=likelihood)
    return best, [f"Other sheets: {listing(name for name in names if name != best)}. Choose one with --sheet."]


def _check_size(file: DataFile) -> None:
    """calamine holds a sheet whole and can't be stopped, so what would not fit is refused first."""
    limit = min(limits.MAX_HELD_BYTES, unpacked_limit(file.size))
    archive = zipfile.ZipFile(file.handle) if file.read_at(0, 2) == b"PK" else None
    if (sum(member.file_size for member in archive.infolist()) if archive else file.size) > limit:
        raise DataError(f"{file.name} unpacks to more than {limit // 2**20:,} MB. Save the sheet as CSV.")
    if archive is None:
        return
    for sheet in (archive.open(name) for name in archive.namelist() if name.startswith("xl/worksheets/")):
        last_row, last_column, tail = 0, b"A", b""
        while block := sheet.read(2**20):
            cells, tail = _FILLED_CELL.findall(tail + block), block[-200:]
            last_row = max([last_row, *(int(row) for _, row in cells)])
            last_column = max({last_column, *(column for column, _ in cells)}, key=lambda name: (len(name), name))
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last_column)))
            if last_row * width > limits.MAX_WORKBOOK_CELLS:
                raise DataError(
                    f"A sheet of {file.name} reaches to column {last_column.decode()} and row {last_row:,}, which is "
                    f"over {limits.MAX_WORKBOOK_CELLS:,} cells. Delete the stray cells, or save the table as CSV."
                )
