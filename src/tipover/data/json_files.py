"""JSONL, and JSON in the shapes that exports have. The json module parses them, and DuckDB streams a large array."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from tipover.core.errors import DataError, first_line
from tipover.data import duck, limits
from tipover.data.files import LONG_LINE, TextFile
from tipover.data.names import SPLITS, TEXTS, TITLES, choose_split, name_key
from tipover.data.options import DataOptions
from tipover.data.source import Broken, Source, from_values, listing, shorten

#: Numbers stay as typed, NaN is a missing value, and a raw tab may stand in a string.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda name: None, strict=False)
#: Blank lines, comments, and the fence of what was copied from Markdown.
_NO_JSON = re.compile(r"\s*+((//|#|```).*)?", re.DOTALL)
_NEXT_VALUE = re.compile(r"\S")


def read_json(text: TextFile, head: list[str], options: DataOptions) -> Source:
    lines = [line.strip() for line in head if not _NO_JSON.fullmatch(line)][:20]
    whole = sum(line.startswith("{") and line.endswith(("}", "},")) for line in lines)
    by_line = len(lines) > 1 and 2 * whole >= len(lines) and not lines[0].endswith(("[", "{")) and lines[0][0] != "["
    if options.format == "jsonl" or (by_line and options.format is None):
        return from_values(text.name, "JSONL", lambda: _line_values(text))
    if text.file.size > limits.MAX_RECORD_CHARACTERS and text.open().read(2**16).lstrip().startswith("["):
        return from_values(text.name, "JSON", lambda: _streamed_items(text))
    if text.file.size > limits.MAX_HELD_BYTES:
        raise DataError(f"{text.name} is a JSON object of over {limits.MAX_HELD_BYTES >> 20:,} MB. Save it as JSONL.")
    rows, notes = list(_top_values(text)), list[str]()
    if len(rows) == 1 and isinstance(rows[0], dict):
        rows, notes = _rows_of_object(text.name, rows[0], options)
    elif all(isinstance(page, list) and (len(rows) == 1 or all(isinstance(r, dict) for r in page)) for page in rows):
        rows = [row for page in rows for row in page]
    if len(rows) > 1 and isinstance(rows[0], list) and {*map(str, rows[0])} & {"text", "label"}:
        rows = [dict(zip(map(str, rows[0]), row, strict=False)) for row in rows[1:] if isinstance(row, list)]
    return from_values(text.name, "JSON", lambda: rows).noting(notes)


def _line_values(text: TextFile) -> Iterator[object]:
    for number, line in enumerate(text.lines(), 1):
        if not _NO_JSON.fullmatch(line):
            yield _parse(line.rstrip(",\r\n"), f"line {number}")


def _parse(row: str, where: str) -> object:
    try:
        return _DECODER.decode(row)
    except RecursionError:
        return Broken("too_deep", f"{where} {limits.TOO_DEEP}")
    except json.JSONDecodeError as error:
        if row == LONG_LINE[0]:
            return Broken("too_long", f"{where} is too long")
        return Broken("bad_json", f"{where} is not JSON: {_fault(error)}")


def _top_values(text: TextFile) -> Iterator[Any]:
    """Several may follow each other, as jq and the pages of an API give them."""
    content, end = "".join("\n" if _NO_JSON.fullmatch(line) else line for line in text.open()), 0
    try:
        while found := _NEXT_VALUE.search(content, end):
            value, end = _DECODER.raw_decode(content, found.start())
            yield value
    except json.JSONDecodeError as error:
        problem = f"{text.name} is not valid JSON at line {error.lineno}: {_fault(error)}"
        raise DataError(f"{problem}. Mend it or export it again; if it is not JSON, give --format.") from None


def _fault(error: json.JSONDecodeError) -> str:
    if re.search(r",\s*[\]}]", error.doc[max(0, error.pos - 80) : error.pos + 80]) and error.msg[0] in "EI":
        return "a comma follows the last item"
    rest = error.doc[error.pos : error.pos + 80].strip()
    return f"{shorten(rest.splitlines()[0], 24)!r} can't stand there" if rest else "it ends too early"


def _streamed_items(text: TextFile) -> Iterator[object]:
    query = f"from read_json_objects($1, format='array', maximum_object_size={limits.MAX_RECORD_CHARACTERS})"
    try:
        for (item,) in duck.ask(query, iter(partial(text.open().read, 2**20), "")):
            yield _parse(item, "it")
    except ValueError as error:
        too_long = f"a row has over {limits.MAX_RECORD_CHARACTERS:,} characters"
        problem = too_long if "maximum_object_size" in str(error) else first_line(error, 160)
        raise DataError(f"{text.name} can't be read as JSON ({problem}). Save it as JSONL.") from None


def _rows_of_object(name: str, top: dict[str, Any], options: DataOptions) -> tuple[list[Any], list[str]]:
    """A list under some key, a table in one of pandas' layouts, or a single row."""
    if isinstance(top.get("columns"), list) and isinstance(data := top.get("data"), list):
        return [
            dict(zip(map(str, top["columns"]), row, strict=False)) if isinstance(row, list) else row for row in data
        ], []
    names = {*TEXTS, *TITLES, *map(name_key, options.text)}
    texts = [value for key, value in top.items() if name_key(key) in names]
    lists = dict(_lists(top, ""))
    keys = [key for key, rows in lists.items() if isinstance(rows[0], dict) and _holds_text(rows[0], names)]
    if options.sheet is not None:
        keys = [key for key in lists if name_key(key) == name_key(options.sheet)]
    elif not keys:
        if any(isinstance(text, str) for text in texts) or (
            "data" in top and {"annotations", "completions"} & set(top)
        ):
            return [top], []
        if texts and all(isinstance(cells, list | dict) for cells in top.values()):
            return _rows_of_columns(name, top), []
        if not lists:
            return (list(top.values()) if all(isinstance(row, dict) for row in top.values()) else [top]), []
        keys = list(lists)
    if options.sheet is None and any(name_key(key) in SPLITS for key in keys):
        key, notes = choose_split(name, keys, options.split)
        return lists[key], notes
    if len(keys) != 1:
        raise DataError(f"{name} has lists under {listing(lists)}. Name the one that holds the rows with --sheet.")
    return lists[keys[0]], [f"The rows are those under {keys[0]!r}."]


def _rows_of_columns(name: str, top: dict[str, Any]) -> list[Any]:
    if len({len(cells) for cells in top.values() if isinstance(cells, list)}) > 1:
        raise DataError(f"The lists in {name} differ in length. Even them out, or choose one with --sheet.")
    columns = {key: dict(enumerate(cells)) if isinstance(cells, list) else cells for key, cells in top.items()}
    index = dict.fromkeys(row for cells in columns.values() for row in cells)
    return [{key: cells.get(row) for key, cells in columns.items()} for row in index]


def _lists(value: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, item in value.items():
        if isinstance(item, list) and item and not key.isdecimal():
            yield prefix + key, item
        elif isinstance(item, dict) and prefix.count(".") < 5 and not key.isdecimal():
            yield from _lists(item, f"{prefix}{key}.")


def _holds_text(row: dict[str, Any], names: set[str]) -> bool:
    columns = from_values("A row", "", lambda: [row]).columns
    return any(name_key(column.rpartition(".")[2]) in names for column in columns)
