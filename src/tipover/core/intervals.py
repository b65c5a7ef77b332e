"""Rates with 95% intervals. Seeds are the unit: variants of one seed are not independent.

One more hit never lowers either bound. Nothing is rounded here, so that whatever shows a figure rounds it once.
"""

from collections.abc import Sequence
from math import sqrt
from typing import Any

_Z = 1.959964


def share(count: int, total: int) -> dict[str, Any]:
    """Wilson's interval, for counts of seeds. With no seeds there is no rate, which is not the same as 0."""
    return _wilson(count / total, total) if total else {"rate": None, "ci": None}


def mean_share(shares: Sequence[float]) -> dict[str, Any]:
    """The mean of each seed's own share. Shares vary no more than hits and misses do, so Wilson's interval holds."""
    return _wilson(sum(shares) / len(shares), len(shares)) if shares else share(0, 0)


def ratio(kinds: Sequence[tuple[int, int, int]]) -> dict[str, Any]:
    """Hits among variants. Each kind of seed is (hits, variants, how many seeds are like that).

    The interval is Wilson's, as if the variants of a seed stood or fell together: each seed is one observation,
    weighted by its variants. How far they really agree can't be told from a few hits, and an interval that tries
    gets narrower with the first hit.
    """
    total = sum(variants * seeds for _, variants, seeds in kinds)
    if not total:
        return share(0, 0)
    effective_seeds = total**2 / sum(variants**2 * seeds for _, variants, seeds in kinds)
    return _wilson(sum(hits * seeds for hits, _, seeds in kinds) / total, effective_seeds)


def _wilson(rate: float, observations: float) -> dict[str, Any]:
    centre = (rate * observations + _Z**2 / 2) / (observations + _Z**2)
    half = _Z * sqrt(rate * (1 - rate) * observations + _Z**2 / 4) / (observations + _Z**2)
    return {"rate": rate, "ci": [centre - half if rate > 0 else 0.0, centre + half if rate < 1 else 1.0]}
