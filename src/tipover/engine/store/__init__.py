"""run.sqlite. All SQL is in this package; docs/files.md describes the format."""

from tipover.engine.store.file import FILE_NAME, open_store
from tipover.engine.store.reader import Reader, Rows, Timing
from tipover.engine.store.schema import FORMAT_VERSION
from tipover.engine.store.writer import Store

__all__ = ["FILE_NAME", "FORMAT_VERSION", "Reader", "Rows", "Store", "Timing", "open_store"]
