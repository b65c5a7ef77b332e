"""Which work must be wound up after Ctrl-C. Outside it, the command may end on the spot."""

from collections.abc import Iterator
from contextlib import contextmanager

unfinished: list[object] = []


@contextmanager
def needs_winding_up(work: object) -> Iterator[None]:
    unfinished.append(work)
    try:
        yield
    finally:
        unfinished.remove(work)
