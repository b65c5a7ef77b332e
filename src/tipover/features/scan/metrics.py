"""A summary's figures as one flat dict, for experiment trackers."""

from collections.abc import Iterator, Mapping
from typing import Any

import regex

from tipover.core.hashing import stable_hash

_NO_FIGURES = ("format_version", "data", "models", "settings", "label_map", "verdict")
_LONGEST_PART = 60


def flatten(summary: Mapping[str, Any]) -> dict[str, float]:
    metrics = dict(_numbers("", {key: value for key, value in summary.items() if key not in _NO_FIGURES}))
    return metrics | ({"passed": float(summary["verdict"]["outcome"] == "passed")} if summary["verdict"] else {})


def _numbers(name: str, value: object) -> Iterator[tuple[str, float]]:
    if isinstance(value, int | float):
        yield name, float(value)
    elif isinstance(value, Mapping):
        for key, own in value.items():
            if key == "ci" and isinstance(own, list | tuple):
                yield from zip((f"{name}.low", f"{name}.high"), own, strict=True)
            else:
                yield from _numbers(name if key == "rate" and "ci" in value else _joined(name, str(key)), own)


def _joined(name: str, key: str) -> str:
    """Keys may be the user's labels. Trackers refuse most punctuation, and two labels must not become one."""
    plain = regex.sub(r"[^\p{L}\p{N}_ -]", "_", key)[:_LONGEST_PART]
    part = plain if plain == key and key else f"{plain}_{stable_hash(key)[:6]}"
    return f"{name}.{part}" if name else part
