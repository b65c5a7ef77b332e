"""A file that is about to be replaced, read only as far as it takes to tell what it is."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

_HEAD_BYTES = 2**16


class Content:
    """Line ends and a byte order mark make no difference, since git and editors change them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            self.head = file.read(_HEAD_BYTES)
        with self._open() as file:
            self.opening = file.read(_HEAD_BYTES).lstrip()

    @property
    def is_blank(self) -> bool:
        return not self.opening and len(self.head) < _HEAD_BYTES

    def begins(self, pattern: str) -> bool:
        return re.match(pattern, self.opening, re.DOTALL) is not None

    @cached_property
    def document(self) -> Any:
        """The whole file as JSON, or None."""
        return _parsed(self.text()) if self.begins(r"[{\[]") else None

    def json_lines(self) -> Iterator[Any]:
        with self._open() as file:
            yield from (_parsed(line) for line in file if line.strip())

    def text(self) -> str:
        with self._open() as file:
            return file.read()

    def _open(self) -> IO[str]:
        wide = self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return self.path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace")


@dataclass(frozen=True)
class Kind:
    """One of the things that tipover writes. `name` has its article: "a suite", "a run's report"."""

    name: str
    recognises: Callable[[Content], bool]


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
