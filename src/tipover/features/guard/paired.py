"""Two models' results on the same rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any

from tipover.core.intervals import mean_share, share

ALPHA = 0.05


def paired_shares(pairs: Iterable[tuple[bool, bool]]) -> dict[str, Any]:
    """How often something holds for the old and for the new model, and whether that differs by more than chance.

    `p` is the exact two-sided McNemar test. The interval of the difference is Newcombe's, for paired shares.
    """
    counts = Counter(pairs)
    both, only_old, only_new, total = counts[True, True], counts[True, False], counts[False, True], counts.total()
    old, new = share(both + only_old, total), share(both + only_new, total)
    difference: dict[str, Any] = {"rate": None, "ci": None}
    if total:
        rate, phi = (only_new - only_old) / total, _correlation(both, only_old, only_new, counts[False, False])
        below = _combined(new["rate"] - new["ci"][0], old["ci"][1] - old["rate"], phi)
        above = _combined(new["ci"][1] - new["rate"], old["rate"] - old["ci"][0], phi)
        difference = {"rate": rate, "ci": [rate - below, rate + above]}
    sides = {"rows": total, "both": both, "only_old": only_old, "only_new": only_new, "old": old, "new": new}
    return sides | {"difference": difference} | _sign_test(only_old, only_new)


def paired_means(pairs: Sequence[tuple[float, float]]) -> dict[str, Any]:
    """The same where each row has a share of its own. `only_old` counts the rows where the old one is higher."""
    only_old, only_new = sum(old > new for old, new in pairs), sum(new > old for old, new in pairs)
    old, new = (mean_share([pair[side] for pair in pairs]) for side in (0, 1))
    sides = {"rows": len(pairs), "only_old": only_old, "only_new": only_new, "old": old, "new": new}
    return sides | _sign_test(only_old, only_new)


def allow_for_many(figures: Iterable[dict[str, Any]]) -> None:
    """Bonferroni's correction of `significant`, as one of many tests would pass by chance."""
    tested = [paired for paired in figures if paired["rows"]]
    for paired in tested:
        paired["significant"] = paired["p"] < ALPHA / len(tested)


def _sign_test(only_old: int, only_new: int) -> dict[str, Any]:
    from scipy.special import bdtr

    p = 1.0 if only_old == only_new else min(1.0, 2 * float(bdtr(min(only_old, only_new), only_old + only_new, 0.5)))
    return {"p": float(f"{p:.3g}"), "significant": p < ALPHA}


def _correlation(both: int, only_old: int, only_new: int, neither: int) -> float:
    margins = (both + only_old) * (only_new + neither) * (both + only_new) * (only_old + neither)
    agreement: float = both * neither - only_old * only_new
    if agreement > 0:
        agreement = max(0, agreement - (both + only_old + only_new + neither) / 2)
    return agreement / sqrt(margins) if margins else 0.0


def _combined(first: float, second: float, correlation: float) -> float:
    return sqrt(max(0, first**2 - 2 * correlation * first * second + second**2))
