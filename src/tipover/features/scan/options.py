"""The options of a scan, under their titles in --help."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tipover.core.errors import OptionError
from tipover.core.options import option
from tipover.data.options import DataOptions
from tipover.engine.options import SearchOptions
from tipover.engine.ray.options import RayOptions
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.options import HelperOptions
from tipover.models.options import ModelOptions
from tipover.relations.options import GateOptions

#: The scope of a limit on the whole scan.
WHOLE = ""
#: The slices that every scan has.
LABEL, LANGUAGE = "label", "language"


@dataclass(frozen=True)
class LimitOptions:
    by: tuple[str, ...] = option((), "Give rates by this column too. Repeatable.", metavar="COLUMN", resumable=True)
    max_failure_rate: tuple[Any, ...] = option(
        (),
        "Exit with status 1 if more than this share of seeds breaks: 0.2, or typo=0.1 for a relation, "
        "or label:spam=0.05 for a slice. Repeatable.",
        metavar="[PART=]SHARE",
        resumable=True,
    )
    markdown: str | None = option(None, "Write a summary for a pull request.", metavar="FILE.md", resumable=True)

    def __post_init__(self) -> None:
        self.limits()

    def limits(self) -> dict[str, float]:
        """By scope: WHOLE, a relation's name, or COLUMN:VALUE."""
        limits: dict[str, float] = {}
        for scope, value in (pair for given in self.max_failure_rate for pair in _scoped(given)):
            if not re.fullmatch(r"(?:\d+\.?\d*|\.\d+)(?:[eE]-?\d+)?", value) or float(value) > 1:
                raise OptionError(
                    f"--max-failure-rate can't be {value!r}. It is a share of seeds: give a number from 0 to 1, "
                    "such as 0.2 for 20%, or typo=0.2, or label:spam=0.2."
                )
            if scope in limits:
                raise OptionError(f"--max-failure-rate has two limits for {scope or 'the whole scan'}. Give one.")
            limits[scope] = float(value)
        return limits

    def columns(self) -> list[str]:
        """A limit on a slice needs its column as --by does."""
        return [*self.by, *(scope.partition(":")[0] for scope in self.limits() if ":" in scope)]


def _scoped(given: object) -> Iterator[tuple[str, str]]:
    if isinstance(given, Mapping):
        yield from ((str(scope).strip(), str(value)) for scope, value in given.items())
        return
    # A comma parts two limits only after a share, since a slice's name may hold one.
    for part in re.sub(r"((?:^|=) *[\d.]+),", "\\1\n", str(given)).split("\n"):
        scope, _, value = part.rpartition("=")
        yield scope.strip(), value.strip()


@dataclass(frozen=True)
class DryRunOptions:
    dry_run: bool = option(
        False, "Print the plan with its likely queries, tokens, downloads and time, and stop.", resumable=True
    )


SCAN_OPTIONS: dict[str, Any] = {
    "Search": SearchOptions,
    "Gate": GateOptions,
    "Data": DataOptions,
    "Model": ModelOptions,
    "LLM": LlmOptions,
    "Helper models": HelperOptions,
    "Ray": RayOptions,
    "Slices and CI": LimitOptions,
    "Dry run": DryRunOptions,
}
#: For commands that scan on the way to another result.
INNER_SCAN_OPTIONS = {
    title: group for title, group in SCAN_OPTIONS.items() if group not in (LimitOptions, DryRunOptions)
}
