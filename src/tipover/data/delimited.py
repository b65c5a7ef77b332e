"""CSV and its kin. DuckDB finds an unusual dialect. The csv module splits the rows, since it knows their lines."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice, pairwise
from typing import NamedTuple

from tipover.core.errors import OptionError
from tipover.data import duck, limits
from tipover.data.cells import is_short
from tipover.data.files import LONG_LINE, TextFile
from tipover.data.grid import HEADER_ROWS, Row, Rows, count_names, read_grid
from tipover.data.options import DataOptions
from tipover.data.source import Broken, Source

_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", "\x01": "control-A", ",": "comma"}
#: Stands for the separator of a file with one column. Decoding never gives this character.
_NO_SEPARATOR = "\udcfd"
_SNIFF = "select Delimiter, Quote, Escape from sniff_csv($1, all_varchar=true, header=false, comment='')"


class _Dialect(NamedTuple):
    separator: str
    quoting: str
    spaced: bool = False


def read_delimited(text: TextFile, head: list[str], options: DataOptions, *, expected: bool) -> Source | None:
    """None where no table was `expected` and the lines form none."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARACTERS))
    stated = re.fullmatch(r""""?sep=([^\r\n"'\\])"?\s*""", head[0], re.IGNORECASE)  # Excel's own line.
    given, skipped = _given_separator(options) or (stated and stated[1]), int(bool(stated))
    head = head[skipped + max(0, (options.header or 0) - 1) :]
    dialect = _choose_dialect(head, [given] if given else list(_SEPARATORS), options)
    first = _filled_rows(head, dialect._replace(spaced=False))
    if not given and not _is_table(first, dialect.separator, 0.6 if expected else 0.9, options):
        if not expected:
            return None
        dialect = _choose_dialect(head, [_NO_SEPARATOR], options)
    name = _SEPARATORS.get(dialect.separator, repr(dialect.separator))
    kind = "one column" if dialect.separator == _NO_SEPARATOR else f"{name}-separated"
    kind += "" if dialect.quoting == "double" else f", --quoting {dialect.quoting}"
    labels = {cell for row in first for cell in enumerate(row) if cell[1] and is_short(cell[1])}
    return read_grid(text.name, kind, lambda: islice(_rows(text.lines(), dialect, labels), skipped, None), options)


def _given_separator(options: DataOptions) -> str | None:
    if options.separator is None:
        return "\t" if options.format == "tsv" else None
    by_name = {name: character for character, name in _SEPARATORS.items()} | {"\\t": "\t", "space": " "}
    separator = by_name.get(options.separator.lower(), options.separator)
    if len(separator) != 1 or separator in "\r\n\"'\\":
        raise OptionError(f"--separator can't be {options.separator!r}. Give one character such as ';', or 'tab'.")
    return separator


def _choose_dialect(head: list[str], separators: list[str], options: DataOptions) -> _Dialect:
    """Standard CSV, unless DuckDB's proposal fits more lines. Alone, it misreads texts that hold Markdown tables."""
    sample = "".join(head)
    dialects = [_Dialect(separator, options.quoting or "double") for separator in separators]
    dialects += [d._replace(spaced=True) for d in dialects if f'{d.separator} "' in sample and d.separator != " "]
    if options.quoting is None:
        # TSV, and a list of texts, often has no quoting at all.
        dialects += [_Dialect(s, "none") for s in separators if s in ("\t", _NO_SEPARATOR) and sample[:1] != '"']
    # DuckDB takes seconds for thousands of columns.
    if options.quoting is None and max(map(sample.partition("\n")[0].count, separators)) < 1000:
        with suppress(ValueError):
            [(separator, quote, escape)] = duck.ask(_SNIFF, (line.rstrip("\r\n") + "\n" for line in head))
            quoting = {"'": "single", '"': "backslash" if escape == "\\" else "double"}.get(quote, "none")
            # Single quotes that enclose no separator leave standard CSV regular too, so they must win that tie.
            evident = quoting == "single" and re.search(r"\A'.*'.'|''\w", sample)
            if separator in separators:
                dialects.insert(0 if evident else len(dialects), _Dialect(separator, quoting))
    return max(dialects, key=lambda dialect: _fit(head, dialect, options))


def _fit(head: list[str], dialect: _Dialect, options: DataOptions) -> tuple[bool, int]:
    """Whether it gives a header of familiar names, and how many lines lie in rows of the usual width."""
    rows, lines = [*_rows(head, dialect), (len(head) + 1, [])], Counter[int]()
    for (start, row), (end, _) in pairwise(rows):
        if isinstance(row, list) and len(row) > (dialect.separator != _NO_SEPARATOR):
            lines[len(row)] += end - start
    named = any(isinstance(row, list) and len(row) > 1 and count_names(row, options) > 1 for _, row in rows[:3])
    return named, max(lines.values(), default=0)


def _rows(lines: Iterable[str], dialect: _Dialect, labels: Collection[tuple[int, str]] = ()) -> Rows:
    """Every line that a stray quote swallows counts as a row."""
    reader = csv.reader(
        lines,
        delimiter=dialect.separator,
        quotechar="'" if dialect.quoting == "single" else '"',
        quoting=csv.QUOTE_NONE if dialect.quoting == "none" else csv.QUOTE_MINIMAL,
        escapechar="\\" if dialect.quoting == "backslash" else None,
        skipinitialspace=dialect.spaced,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = None
        if row is None or (labels and reader.line_num > line and _encloses_rows(row, dialect.separator, labels)):
            stray = Broken("bad_quotes", f"line {line} has a stray quote; mend it, or give --quoting none")
            yield from ((number, stray) for number in range(line, reader.line_num + 1))
        else:
            yield line, Broken("too_long", f"line {line} is too long") if row == [LONG_LINE[0]] else row


def _filled_rows(head: list[str], dialect: _Dialect) -> list[Row]:
    return [row for _, row in _rows(head, dialect) if isinstance(row, list) and "".join(row).strip()]


def _encloses_rows(row: Row, separator: str, labels: Collection[tuple[int, str]]) -> bool:
    """Two stray quotes make one valid cell of the rows between them. Each of its lines then has a known label."""
    lines = [line for line in separator.join(row).splitlines() if line]
    rows = (line.split(separator) for line in lines)
    return len(lines) > 1 and all(len(r) == len(row) > 1 and any(c in labels for c in enumerate(r)) for r in rows)


def _is_table(rows: list[Row], separator: str, share: float, options: DataOptions) -> bool:
    """Not where the separators are those of sentences: irregular, or followed by a space and not by labels."""
    split = [row for row in rows if len(row) > 1]
    if not rows or any(count_names(row, options) > 1 for row in split[:HEADER_ROWS]):
        return True
    edges = [{row[edge] for row in split} for edge in (0, -1)]
    if any(all(map(is_short, cells)) and len(cells) <= 0.75 * len(split) for cells in edges):
        share = 0.6
    elif len(rows[0]) == 1 and count_names(rows[0], options):
        return False
    elif separator != "\t":
        split = [row for row in split if not all(cell.startswith(" ") for cell in row[1:])]
    return max(Counter(map(len, split)).values(), default=0) >= share * len(rows)
