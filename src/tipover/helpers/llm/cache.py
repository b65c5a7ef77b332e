"""An LLM's replies, kept on disk. They are dear, and a seed alone does not make a server repeat one."""

import json
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tipover.core.errors import first_line
from tipover.core.events import log
from tipover.helpers.llm.options import NO_CACHE

#: The format's version is in the name, so releases that differ can share a folder.
FILE_NAME = "llm-replies-v1.sqlite"


def cache_folder(option: str | None) -> Path | None:
    if option == NO_CACHE:
        return None
    return Path(option or default_folder()).expanduser()


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "tipover")


class ReplyCache:
    """JSON values by key, safe across threads and processes. A cache that can't be used is given up with a warning."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / FILE_NAME

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        rows = self._execute("SELECT key, reply FROM replies WHERE key = ?", [(key,) for key in keys])
        return {key: json.loads(reply) for key, reply in rows}

    def put(self, replies: Mapping[str, object]) -> None:
        rows = [(key, json.dumps(reply)) for key, reply in replies.items()]
        self._execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", rows)

    def _execute(self, statement: str, arguments: Sequence[tuple[str, ...]]) -> list[tuple[str, str]]:
        path = self._path
        if path is None or not arguments:
            return []
        try:
            _make_private(path)
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
                return [row for values in arguments for row in database.execute(statement, values)]
        except (OSError, sqlite3.Error) as error:
            self._path = None
            log.warning("Going on without the reply cache %s (%s). Move it with --llm-cache.", path, first_line(error))
            return []


def _make_private(path: Path) -> None:
    """It holds the user's texts. SQLite gives its journal the same mode."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(mode=0o600)
    if path.stat().st_mode & 0o077:
        path.chmod(0o600)
