"""Opening a run's store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tipover.core.errors import RunError, first_line
from tipover.engine.store.schema import APPLICATION_ID, FORMAT_VERSION, TABLES
from tipover.engine.store.writer import Store

FILE_NAME = "run.sqlite"


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator["Store"]:
    """A writer must hold the folder's lock. SQLite's errors inside the block become ours."""
    path = folder / FILE_NAME
    if not create and not path.is_file():
        raise RunError(f"{folder} holds no run ({FILE_NAME} is missing). Name the folder given to scan's --out.")
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.row_factory = sqlite3.Row
            if create and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                connection.executescript(TABLES)
            _check_version(connection, path)
            yield Store(connection)
    except sqlite3.OperationalError as error:
        raise RunError(
            f"{path} can't be used ({first_line(error)}). Finished work is kept: "
            "see that the folder is writable and the disk has room, then run the command again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise RunError(f"{path} is damaged or is no run ({first_line(error)}). Choose another folder.") from error


def _check_version(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise RunError(f"{path} holds no tipover run. Choose another folder.")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise RunError(f"{path} has format {version}, and this tipover reads up to {FORMAT_VERSION}. Upgrade tipover.")
