"""Scans of the same rows by two models: helper models are loaded once, and read no text twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pprint import saferepr
from typing import Any, TypeVar, cast

import numpy as np

Helper = TypeVar("Helper")

#: The helpers' methods that take a batch, and give each item a result that depends on that item alone.
READINGS = ("embed", "embed_spans", "find", "fit", "fit_spans", "shares")
#: For each method. The second scan begins where the first did, so the earliest results are the ones to keep.
_MOST_REMEMBERED = 10_000

_shelf: ContextVar[dict[str, object] | None] = ContextVar("shelf", default=None)


@contextmanager
def sharing_helpers() -> Iterator[None]:
    """All toolkits that are used in this block have the same helpers."""
    token = _shelf.set({})
    try:
        yield
    finally:
        _shelf.reset(token)


def shared(load: Callable[..., Helper], *arguments: object, **keywords: object) -> Helper:
    """What `load` gives. While helpers are shared, it is called once for the same arguments."""
    if (shelf := _shelf.get()) is None:
        return load(*arguments, **keywords)
    if (key := repr((load, arguments, keywords))) not in shelf:
        shelf[key] = helper = load(*arguments, **keywords)
        for name in READINGS:
            if hasattr(helper, name):
                setattr(helper, name, _remembering(getattr(helper, name)))
    return cast(Helper, shelf[key])


def _remembering(read: Callable[[Sequence[Any]], Any]) -> Callable[[Sequence[Any]], Any]:
    known: dict[str, Any] = {}

    def recall(items: Sequence[Any]) -> Any:
        # Unlike repr, it is the same for a dict in any order.
        keys = list(map(saferepr, items))
        due = {key: item for key, item in zip(keys, items, strict=True) if key not in known}
        batch = read(list(due.values()))
        fresh = dict(zip(due, batch, strict=True))
        if len(known) < _MOST_REMEMBERED:
            known.update(fresh)
        results = [fresh[key] if key in fresh else known[key] for key in keys]
        return np.array(results) if isinstance(batch, np.ndarray) and results else results or batch

    return recall
