"""Asking DuckDB. It gets a UTF-8 copy and never the user's path, which it would take as a glob or an address."""

import glob
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

#: No downloads, and no `.tmp` folder in the working directory.
_SETTINGS = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false", "temp_directory": ""}


def ask(query: str, text: Iterable[str]) -> Iterator[Any]:
    """The rows of a query in which `$1` is a file that holds `text`. Raises ValueError with DuckDB's complaint."""
    import duckdb

    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={**_SETTINGS, "threads": 1}) as connection:
        path = Path(folder, "data")
        with path.open("w", encoding="utf-8", errors="surrogatepass", newline="") as copy:
            copy.writelines(text)
        try:
            connection.execute(query, [glob.escape(str(path))])
            while rows := connection.fetchmany(256):
                yield from rows
        except duckdb.Error as error:
            raise ValueError(str(error).replace(f' in file "{path}"', "")) from None
