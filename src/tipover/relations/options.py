"""Options of the method and its gate."""

from dataclasses import dataclass
from typing import Any, Literal

from tipover.core.options import option


@dataclass(frozen=True)
class GateOptions:
    preset: Literal["default", "paper"] = option(
        "default", "paper is the study's method: its five operators, one round and its gate.", metavar="default|paper"
    )
    check: tuple[Any, ...] = option(
        (), "A check of your own, run after the gate's. Repeatable.", metavar="py:FILE:NAME"
    )
