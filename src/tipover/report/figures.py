"""Rates in words, the same in the terminal, the Markdown and the pages."""

from typing import Any


def percent(rate: float | None, digits: int = 0) -> str:
    """Never rounds something to nothing, or almost all to all."""
    if rate is None:
        return "–"
    step = 10.0 ** -(digits + 2)
    if 0 < rate < step / 2:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if 1 - step / 2 <= rate < 1 else f"{rate:.{digits}%}"


def with_interval(share: dict[str, Any]) -> str:
    low, high = share["ci"]
    return f"{percent(share['rate'])} (95% interval {percent(low)} to {percent(high)})"


def broken_seeds(summary: dict[str, Any]) -> str:
    return f"{summary['seeds_failed']} of {summary['seeds']} seeds break" if summary["seeds"] else "nothing was tested"
