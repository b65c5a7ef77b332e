"""What every reader gives: named columns and a stream of records that can be started again."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from tipover.core.errors import DataError
from tipover.data import limits

#: How many records are looked at to choose the columns.
PREVIEW_ROWS = 1000


@dataclass(frozen=True, slots=True)
class Broken:
    """A row that can't be used. `reason` is a key of summary.json's `skipped`; `detail` says where and why."""

    reason: str
    detail: str = ""


Record = Mapping[str, Any]


@dataclass(slots=True)
class Source:
    """`kind` describes the format, and `notes` say what the reader chose.

    `named` is false where the columns only have numbers. `classes` names the numbers that a column holds.
    The reader of a tool's export says which columns are its `text`, its `label` and its `bookkeeping`.
    """

    name: str
    kind: str
    columns: list[str]
    records: Callable[[], Iterator[Record | Broken]]
    notes: list[str] = field(default_factory=list)
    named: bool = True
    classes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    text: tuple[str, ...] = ()
    label: str | None = None
    bookkeeping: Collection[str] = ()

    def whole_records(self) -> Iterator[Record]:
        return (record for record in self.records() if not isinstance(record, Broken))

    def preview(self) -> list[Record]:
        return list(islice(self.whole_records(), PREVIEW_ROWS))

    def mapped(self, change: Callable[[Record], Record | Broken]) -> "Source":
        return replace(self, records=lambda: (r if isinstance(r, Broken) else change(r) for r in self.records()))

    def noting(self, notes: list[str]) -> "Source":
        self.notes[:0] = notes
        return self


def from_values(name: str, kind: str, values: Callable[[], Iterable[object]]) -> Source:
    """Rows that are dicts, tuples or texts. Nested keys become columns such as `fields.summary`."""
    source = Source(name, kind, [], lambda: map(_record, values()))
    source.columns = list(dict.fromkeys(column for record in source.preview() for column in record))
    if len(source.columns) > limits.MAX_COLUMNS:
        raise DataError(f"{name} has over {limits.MAX_COLUMNS:,} different keys. Keep those that tipover needs.")
    source.named = not all(map(str.isdecimal, source.columns))
    return source


def _record(value: object) -> Record | Broken:
    if isinstance(value, list | tuple):
        value = value._asdict() if hasattr(value, "_asdict") else dict(enumerate(value, 1))
    if not isinstance(value, Mapping):
        return value if isinstance(value, Broken) else {"text": value}
    try:
        return _flatten(value, "", 1)
    except RecursionError:
        return Broken("too_deep", f"it {limits.TOO_DEEP}")


def _flatten(value: Mapping[Any, object], prefix: str, depth: int) -> dict[str, object]:
    if depth > limits.MAX_JSON_DEPTH:
        raise RecursionError
    record: dict[str, object] = {}
    for key, item in value.items():
        if isinstance(item, dict):
            record |= _flatten(item, f"{prefix}{key}.", depth + 1)
            continue
        if isinstance(item, list):
            _flatten(dict(enumerate(item)), "", depth + 1)  # Only to check its depth.
        record[f"{prefix}{key}"] = item
    return record


def shorten(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def listing(names: Iterable[str], limit: int = 12) -> str:
    names = list(names)
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(shorten(name) for name in names[:limit]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
