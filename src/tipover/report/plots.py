"""What the macros of plots.html draw."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import floor, log10
from typing import Any

from tipover.report.figures import percent


@dataclass(frozen=True, slots=True)
class Bar:
    """`value` and `interval` are on the plot's scale. `caption` is printed; `note` is a muted aside.

    With a `link`, the name leads there.
    """

    name: str
    value: float
    caption: str
    interval: tuple[float, float] | None = None
    note: str = ""
    muted: bool = False
    link: str = ""

    @property
    def reach(self) -> float:
        """How far from 0 it is drawn."""
        return max(map(abs, (self.value, *(self.interval or ()))))


@dataclass(frozen=True, slots=True)
class Line:
    """Points in the order of x, with y from 0. A solid line stands at `mark`, and a dotted one at `reference`."""

    points: list[tuple[float, float]]
    mark: float | None
    reference: float


@dataclass(frozen=True, slots=True)
class Matrix:
    """Cells and their links are keyed by row and column. The largest is the darkest."""

    rows: list[str]
    columns: list[str]
    cells: Mapping[tuple[str, str], float]
    links: Mapping[tuple[str, str], str] = field(default_factory=dict)


def rounded_up(reach: float) -> float:
    """Where an axis ends, so that its end and its middle are round numbers."""
    step = 10.0 ** floor(log10(reach or 1))
    return next(end * step for end in (1, 2, 3, 4, 5, 6, 8, 10) if end * step >= reach * (1 - 1e-9))


def count_bar(name: str, count: int, *, muted: bool = False, link: str = "") -> Bar:
    return Bar(name, count, f"{count:,}", muted=muted, link=link)


def share_bar(name: str, share: Mapping[str, Any], note: str = "", digits: int = 0) -> Bar:
    """From a `rate` and its `ci`, as core/intervals.py gives them."""
    return Bar(name, share["rate"] or 0, percent(share["rate"], digits), share["ci"] and tuple(share["ci"]), note)
