"""Pairs of an original and its variant."""

from tipover.core.errors import DataError
from tipover.core.events import log
from tipover.data.cells import SURROGATE, as_string
from tipover.data.names import name_key
from tipover.data.opening import from_list, open_source
from tipover.data.options import DataOptions
from tipover.data.seeds import cell
from tipover.data.source import Broken, counted, listing

_COLUMNS = ("original", "variant")


def read_pairs(source: object) -> list[tuple[str, str]]:
    """Every row, in order and as it is written, since spacing may be the very edit. An unreadable row is ("", "")."""
    if not isinstance(source, list | tuple):
        table = open_source(source, DataOptions(text=_COLUMNS))
    elif source:
        table = from_list(source, _COLUMNS)
    else:
        return []
    if missing := [name for name in _COLUMNS if name not in map(name_key, table.columns)]:
        problem = f"{table.name} has no column {missing[0]!r}. Its columns are {listing(table.columns) or 'none'}."
        raise DataError(f"{problem} Name the two texts 'original' and 'variant'.")
    pairs, problems = [], []
    for row, record in enumerate(table.records()):
        original, variant = ("" if isinstance(record, Broken) else as_string(cell(record, name)) for name in _COLUMNS)
        if isinstance(record, Broken) or SURROGATE.search(original + variant):
            problems.append(record.detail if isinstance(record, Broken) else f"row {row} has damaged characters")
            original = variant = ""
        pairs.append((original, variant))
    unreadable = [
        f"Unreadable, so taken as empty: {counted(len(problems), 'row')} ({first})." for first in problems[:1]
    ]
    for line in table.notes + unreadable:
        log.warning("%s: %s", table.name, line)
    return pairs
