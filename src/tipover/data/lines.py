"""One text a line: plain, after a class number, or with fastText's `__label__` tags."""

import re
from collections.abc import Iterator
from itertools import islice

from tipover.data.files import LONG_LINE, TextFile
from tipover.data.names import TEXTS, name_key
from tipover.data.options import DataOptions
from tipover.data.source import Broken, Record, Source, shorten

_TAG = re.compile(r"(?<!\S)__label__(\S+)(?: , |\s|$)")
_NUMBERED = re.compile(r"(-1|\d{1,2}) (.*)", re.DOTALL)


def read_lines(text: TextFile, head: list[str], options: DataOptions, *, tagged: bool) -> Source:
    first, guess = head[0].strip(), options.format is None
    # The usual copies of SST and TREC start every line with one of a few numbers.
    numbers = [match and match[1] for match in map(_NUMBERED.fullmatch, filter(str.strip, head))]
    numbered = guess and not tagged and all(numbers) and len(numbers) >= max(4, 2 * len(set(numbers)))
    named = guess and name_key(first) in {*TEXTS, *map(name_key, options.text)} and first[-1:].isalnum()
    start, column = int(named) if options.header is None else options.header, first if named else "text"

    def records() -> Iterator[Record | Broken]:
        for number, line in islice(enumerate(text.lines(), 1), start, None):
            if line == LONG_LINE:
                yield Broken("too_long", f"line {number} is too long")
            elif tagged:
                line = line.partition(" __comment__")[0]  # doccano puts its annotators' remarks there.
                yield {column: _TAG.sub("", line), "label": [tag.rstrip(",") for tag in _TAG.findall(line)] or None}
            elif numbered and (match := _NUMBERED.fullmatch(line)):
                yield {column: match[2], "label": match[1]}
            else:
                yield {column: line}

    notes = ["The number that starts each line was read as its label. If it is text, give --format lines."] * numbered
    notes += [f"{shorten(first)!r} was read as a header. If it is a text, give --header 0."] * (named and start > 0)
    columns = [column, "label"] if tagged or numbered else [column]
    return Source(text.name, "fastText lines" if tagged else "lines", columns, records, notes)
