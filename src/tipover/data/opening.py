"""Whatever the caller names as data, as a source of records."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tipover.core.errors import DataError
from tipover.data.arrow import read_dataset, read_hub
from tipover.data.files import data_suffix, open_file
from tipover.data.folders import read_folder
from tipover.data.formats import TABLE_SUFFIXES, read_file
from tipover.data.grid import unique_names
from tipover.data.names import SPLIT_NOTE
from tipover.data.options import DataOptions
from tipover.data.source import Source, from_values, shorten

_HUB_NAME = re.compile(r"\w[\w-]*(/\w[\w.-]*)?")


def open_source(source: object, options: DataOptions) -> Source:
    opened = _open(source, options)
    if options.split is not None and not any(note.startswith(SPLIT_NOTE) for note in opened.notes):
        raise DataError(f"{opened.name} has no splits. Leave out --split, or save the split's rows as a file.")
    return opened


def _open(source: Any, options: DataOptions) -> Source:
    if isinstance(source, str | os.PathLike):
        return _open_name(source, options)
    # Told by module, so that no library is imported just to ask.
    libraries = {kind.__module__.partition(".")[0] for kind in type(source).__mro__}
    if "datasets" in libraries and (isinstance(source, Mapping) or hasattr(source, "with_format")):
        return read_dataset("the data set", source, options)
    if "pandas" in libraries and hasattr(source, "columns"):
        numbered = list(source.columns) == list(range(len(source.columns)))
        frame = source.set_axis(unique_names("" if numbered else str(name) for name in source.columns), axis=1)
        rows = partial(frame.itertuples, index=False, name=None)
        return from_values("the DataFrame", "pandas", lambda: (dict(zip(frame, row, strict=True)) for row in rows()))
    if "polars" in libraries and hasattr(source, "iter_rows"):
        return from_values("the DataFrame", "polars", lambda: source.iter_rows(named=True))
    if isinstance(source, Iterable) and not isinstance(source, Mapping | bytes | set) and not hasattr(source, "read"):
        return from_list(source.tolist() if hasattr(source, "tolist") else source, ("text", "label"))
    raise DataError(
        f"A {type(source).__name__} can't be used as data. Pass a path, a DataFrame, a Dataset, "
        "or a list of texts, dicts or (text, label) tuples."
    )


def _open_name(source: str | os.PathLike[str], options: DataOptions) -> Source:
    if source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise DataError("Nothing is piped to standard input. Pipe the data in, or name a file.")
        return read_file(open_file(sys.stdin.buffer), options)
    name = os.fspath(source)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises for an unknown user.
    # Unlike Path's methods, this says no for a name that is too long or holds a NUL.
    if name and os.path.exists(path):  # noqa: PTH110
        opened = read_folder(path, options) if path.is_dir() else read_file(open_file(path), options)
        opened.name = path.resolve().name if path.is_dir() else path.name
        return opened
    if re.match(r"\w+://", name):
        raise DataError("The data is given as an address. Download the file and name it, or pipe it in and give -.")
    like_a_file = data_suffix(name) in (*TABLE_SUFFIXES, ".txt") or name.endswith((".gz", ".zip"))
    if source is name and len(name) < 200 and _HUB_NAME.fullmatch(name) and not like_a_file:
        owner, slash, _ = name.partition("/")
        if not (slash and Path(owner).is_dir()):
            return read_hub(name, options)
    raise DataError(f"There is no file or folder {shorten(name, 200)!r}. Check the path.")


def from_list(rows: Iterable[Any], pair: tuple[str, str]) -> Source:
    """`pair` names the items of a plain tuple of two."""
    values = [dict(zip(pair, r, strict=True)) if type(r) in (list, tuple) and len(r) == 2 else r for r in rows]
    return from_values("the list", "Python values", lambda: values)
