"""Counting what the model under test is asked, holding that to a cap, and asking no text twice.

Every classifier sends its texts through `metered`. What is in force comes from the `metering` block around the call.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from itertools import islice
from math import inf
from typing import Any, TypeVar

from tipover.core.errors import RunError
from tipover.core.records import ModelInput

Reply = TypeVar("Reply")

#: About 25 MB. A text comes up again within one seed's search, so the oldest answers are the ones to lose.
_MOST_REMEMBERED = 100_000


class OutOfQueries(RunError):
    """The next queries would pass the cap, and were not made."""


@dataclass
class Meter:
    """`record` is told the new total before a query is made, so that a crash can't hide one."""

    cap: float = inf
    spent: float = 0.0
    record: Callable[[float], None] = lambda spent: None
    replies: dict[int, Any] = field(default_factory=dict, repr=False)

    @property
    def left(self) -> float:
        return self.cap - self.spent

    def charge(self, queries: float) -> None:
        """A negative number gives back what was charged ahead and not used."""
        if queries > max(0.0, self.left):
            raise OutOfQueries("--max-queries leaves too few queries to go on. Raise it.")
        if queries:
            self.record(self.spent + queries)
            self.spent += queries


@dataclass(frozen=True)
class _Terms:
    meter: Meter
    afresh: bool = False
    prices: Mapping[ModelInput, float] = field(default_factory=dict)


_terms: ContextVar[_Terms | None] = ContextVar("terms", default=None)


@contextmanager
def metering(
    meter: Meter | None = None, *, afresh: bool = False, prices: Mapping[ModelInput, float] | None = None
) -> Iterator[Meter]:
    """Without a `meter`, the one in force stays, or else one lasts for this block.

    With `afresh`, texts are asked though their answers are known. `prices` are for texts that cost less than a query.
    """
    terms = _Terms(meter) if meter else _terms.get() or _Terms(Meter())
    with _in_force(replace(terms, afresh=afresh or terms.afresh, prices=prices or terms.prices)):
        yield terms.meter


def charge(queries: float) -> None:
    """For work that is not an answer, such as a gradient."""
    if terms := _terms.get():
        terms.meter.charge(queries)


def metered(
    source: object, inputs: Sequence[ModelInput], fetch: Callable[[Sequence[ModelInput]], Sequence[Reply]]
) -> list[Reply]:
    """A reply for each input, fetched only if this `source` has not given it before.

    A reply may be an error. That is kept until its text is asked alone, so finding the text in a batch is free.
    """
    if (terms := _terms.get()) is None:
        return list(fetch(inputs))
    known, keys = terms.meter.replies, [hash((source, text)) for text in inputs]
    due = (
        dict(enumerate(inputs)) if terms.afresh else {k: x for k, x in zip(keys, inputs, strict=True) if k not in known}
    )
    terms.meter.charge(sum(terms.prices.get(text, 1) for text in due.values()))
    # A model may ask another inside, which is not the run's concern.
    with _in_force(None):
        fetched = list(fetch(list(due.values()))) if due else []
    if terms.afresh:
        return fetched
    known.update(zip(due, fetched, strict=True))
    replies = [known[key] for key in keys]
    if len(keys) == 1 and isinstance(replies[0], Exception):
        del known[keys[0]]
    if len(known) > _MOST_REMEMBERED:
        for key in list(islice(known, len(known) // 10)):
            del known[key]
    return replies


@contextmanager
def _in_force(terms: _Terms | None) -> Iterator[None]:
    token = _terms.set(terms)
    try:
        yield
    finally:
        _terms.reset(token)
