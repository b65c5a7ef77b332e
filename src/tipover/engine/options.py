"""Options of the search."""

from dataclasses import dataclass
from typing import Any

from tipover.core.errors import OptionError
from tipover.core.options import option

DEFAULT_BUDGET = 200
SMALLEST_BUDGET = 8
SMALLEST_CAP = 30
TOKENS_A_QUERY = 80


@dataclass(frozen=True)
class SearchOptions:
    explainer: Any = option("occlusion", "occlusion, integrated-gradients, attention or random.", metavar="NAME")
    gradient_steps: int | None = option(
        None, "Steps of integrated-gradients. Default: 50, and more until its scores add up.", metavar="N"
    )
    operator: tuple[Any, ...] = option(
        (), "An operator, a whole relation or py:FILE.py:NAME; 'default' is the usual set. Repeatable.", metavar="NAME"
    )
    from_label: tuple[str, ...] = option((), "Search only the rows of this label. Repeatable.", metavar="LABEL")
    to_label: tuple[str, ...] = option((), "Count only flips into this label. Repeatable.", metavar="LABEL")
    budget: int | None = option(
        None,
        f"Queries a seed; fewer for texts of over {TOKENS_A_QUERY} tokens. "
        f"Default: {DEFAULT_BUDGET}, unless the --preset sets no limit.",
        metavar="QUERIES",
    )
    max_queries: int | None = option(
        None, "Never ask the model more than this, over all sittings of a scan.", metavar="N", resumable=True
    )
    max_minutes: float | None = option(
        None, "Stop after this long. The same command goes on from there.", metavar="N", resumable=True
    )
    protect: tuple[str, ...] = option((), "A word or phrase, or re:PATTERN, never to edit. Repeatable.", metavar="TEXT")
    shortcuts: bool | None = option(
        None,
        "Look for cues that steer the model. Default: on, unless the --preset leaves it out.",
        metavar="on|off",
        resumable=True,
    )
    everyday: bool | None = option(
        None,
        "Ask a few random edits of each seed, for the everyday rate. Default: on, unless the --preset leaves it out.",
        metavar="on|off",
        resumable=True,
    )
    remedies: bool | None = option(
        None,
        "Try remedies such as correcting the spelling. Default: on, unless the --preset leaves it out.",
        metavar="on|off",
        resumable=True,
    )

    def __post_init__(self) -> None:
        if self.budget is not None and self.budget < SMALLEST_BUDGET:
            raise OptionError(f"--budget {self.budget} is too small to test anything. Give {SMALLEST_BUDGET} or more.")
        if self.max_queries is not None and self.max_queries < SMALLEST_CAP:
            raise OptionError(f"--max-queries is too small to test anything. Give {SMALLEST_CAP} or more.")
        if self.gradient_steps is not None and self.gradient_steps < 1:
            raise OptionError("--gradient-steps must be 1 or more.")
        if self.max_minutes is not None and self.max_minutes <= 0:
            raise OptionError("--max-minutes must be above 0.")
