"""A cell's value as a text or as a label."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from tipover.core.classifier import NO_LABELS
from tipover.core.records import LABEL_JOINER

#: Decoding marks each undecodable byte with one of these, so one search finds both kinds of damage.
SURROGATE = re.compile("[\ud800-\udfff]")

_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(\b|T).*|\d{1,2} \w{3,9} \d{4}.*|.*\b\d\d:\d\d:\d\d\b.*")
_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9]\d{0,14})([.,]0{1,2}|\.0*)?|[-+]?\d(\.\d+)?[eE]\+?\d{1,2}")
_WORD_GAP = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])|(?<=\d)[\s_-]+(?=[^\W\d_])")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_SHORT_VALUE = 64


def as_string(value: object) -> str:
    """The cell as typed. Only a missing value is empty: "None" and "N/A" are texts."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, float):
        return "" if math.isnan(value) else str(int(value) if value.is_integer() and abs(value) < 1e15 else value)
    if isinstance(value, list | tuple):
        return " ".join(map(as_string, value))
    if hasattr(value, "tolist") and type(plain := value.tolist()) is not type(value):
        return as_string(plain)
    # Told by name, so that pandas need not be imported.
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


def as_text(value: object) -> str:
    """Without what saving adds: padding, byte-order marks, and accents stored apart from their letters."""
    text = as_string(value)
    if "\0" in text:
        text = text.replace("\0", " ")
    return text.strip() if text.isascii() else unicodedata.normalize("NFC", text.strip().strip("\ufeff").strip())


def as_label(value: object) -> str:
    """Empty where there is none. A list of labels becomes one string."""
    if isinstance(value, str):
        return _tidy_label(value) if len(value) <= _LONGEST_SHORT_VALUE else " ".join(as_text(value).split())
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return LABEL_JOINER.join(filter(None, map(as_label, value))) or NO_LABELS
    if isinstance(value, Mapping):
        return as_label(next((value[key] for key in ("name", "label", "title", "value") if key in value), str(value)))
    return as_label(as_string(value))


@lru_cache(maxsize=4096)
def _tidy_label(value: str) -> str:
    label = " ".join(as_text(value).split())
    plain = unicodedata.normalize("NFKC", label).replace("−", "-")
    if _WHOLE_NUMBER.fullmatch(plain) and (number := float(plain.replace(",", "."))).is_integer():
        return str(int(number))
    return label


def label_key(label: str) -> str:
    """The same for `Card arrival` and `card_arrival.`, but not for `A-` and `A`, or `1-2` and `12`."""
    folded = unicodedata.normalize("NFKC", as_label(label)).casefold().removeprefix("__label__")
    return _WORD_GAP.sub("", folded).rstrip(". ") or folded


def is_number(cell: str) -> bool:
    return len(cell) <= _LONGEST_SHORT_VALUE and _NUMBER.fullmatch(cell.strip()) is not None


def is_figure(cell: str) -> bool:
    """A number or a date."""
    return is_number(cell) or (len(cell) <= _LONGEST_SHORT_VALUE and _DATE.fullmatch(cell.strip()) is not None)


def word_count(cell: str) -> float:
    """Roughly, from the cell's start, and also for scripts written without spaces."""
    start = cell[:400]
    return len(start.split()) + (0 if start.isascii() else len(_UNSPACED.findall(start)) / 2)


def is_short(cell: str) -> bool:
    """Whether it could be a label or a column's name."""
    return len(cell) <= _LONGEST_SHORT_VALUE and word_count(cell) <= 4
