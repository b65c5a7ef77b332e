"""Records as the texts and labels of seeds."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

from tipover.core.classifier import NO_LABELS
from tipover.core.records import LABEL_JOINER
from tipover.data import limits
from tipover.data.cells import SURROGATE, as_label, as_text, is_number, label_key
from tipover.data.columns import Columns
from tipover.data.names import name_key
from tipover.data.source import Broken, Record, Source

#: The text, the label as it is written in its row, and the other sentence of a pair.
Content = tuple[str, str, str | None]

_EMPTY = Broken("empty", "it has no text")
_MISSING = {"-1", "-100", "nan", "null", "n/a", "#n/a", "<na>"}
#: Among words these can be classes; among numbers they can't.
_MISSING_AMONG_NUMBERS = {"none", "na", "?", "-"}
_MARKED = ("1", "true", "yes", "x")


class Extractor:
    def __init__(self, source: Source, columns: Columns, max_characters: int | None = None) -> None:
        self._columns, self._max_characters = columns, max_characters
        self.classes = source.classes.get(columns.label[0], ()) if len(columns.label) == 1 else ()
        self._class_of = {str(number): name for number, name in enumerate(self.classes)}

    def __call__(self, record: Record | Broken) -> Content | Broken:
        if isinstance(record, Broken):
            return record
        columns = self._columns
        parts = []
        for column in columns.text:
            value = cell(record, column)
            if isinstance(value, list) and not all(isinstance(item, str) for item in value):
                return Broken("not_text", f"{column} holds a list of objects; choose another column with --text")
            if part := as_text(value):
                parts.append(part)
        text = _opening("\n\n".join(parts), self._max_characters)
        partner = None if columns.pair is None else as_text(cell(record, columns.pair))
        if not text or partner == "":
            return _EMPTY
        if max(len(text), len(partner or "")) > limits.MAX_TEXT_CHARACTERS:
            return Broken("too_long", f"its text has over {limits.MAX_TEXT_CHARACTERS:,} characters")
        label = self._label(record)
        if not (whole := text + label + (partner or "")).isascii() and SURROGATE.search(whole):
            return Broken("bad_encoding", "it has damaged characters; if the file is not UTF-8, give --encoding")
        if len(label) > limits.MAX_LABEL_CHARACTERS:
            return Broken("too_long", f"its label has over {limits.MAX_LABEL_CHARACTERS:,} characters; see --label")
        return text, label, partner

    def _label(self, record: Record) -> str:
        columns = self._columns.label
        if len(columns) == 1:
            label = as_label(cell(record, columns[0]))
            if self._class_of:
                return LABEL_JOINER.join(as_label(self._class_of.get(part, part)) for part in label.split(LABEL_JOINER))
            return label
        marks = [as_label(cell(record, column)).lower() for column in columns]
        if "-1" in marks or not any(marks):
            return ""
        return as_label([column for column, mark in zip(columns, marks, strict=True) if mark in _MARKED])


def _opening(text: str, most: int | None) -> str:
    """A word is cut only where the text has no space to cut at, as in Chinese."""
    if most is None or len(text) <= most:
        return text
    whole_words = re.match(r"(?s).*\S(?=\s)", text[: most + 1])
    return whole_words[0] if whole_words else text[:most]


def cell(record: Record, column: str) -> object:
    """The records of one JSON file may spell a key in several ways."""
    if column in record:
        return record[column]
    key = name_key(column)
    return next((value for name, value in record.items() if name_key(name) == key), None)


def settle_labels(counts: Counter[str], mapped: Collection[str]) -> dict[str, str | None]:
    """The label that each spelling stands for: the commonest of its kind, or None where it marks a missing label.

    What --label-map names is a class, even `-1`.
    """
    keys = {spelling: label_key(spelling) for spelling in counts}
    missing = {"", *_MISSING}
    if not any(LABEL_JOINER in spelling for spelling in counts):
        missing.add(NO_LABELS)
    rest = set(keys.values()) - missing - _MISSING_AMONG_NUMBERS
    if rest and all(map(is_number, rest)):
        missing |= _MISSING_AMONG_NUMBERS
    missing -= set(map(label_key, mapped))
    chosen: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda label: (-counts[label], len(label.encode()), label.swapcase())):
        chosen.setdefault(keys[spelling], spelling)
    return {spelling: None if key in missing else chosen[key] for spelling, key in keys.items()}


def in_order(labels: Collection[str], classes: Sequence[str]) -> list[str]:
    """In the data set's own order where it has one; otherwise numbers by size, then names by alphabet."""
    places = {name: place for place, name in enumerate(classes)}

    def place(label: str) -> tuple[int, float, str]:
        is_whole = label.removeprefix("-").isdecimal()
        return places.get(label, len(places)), float(label) if is_whole else math.inf, label

    return sorted(labels, key=place)
