"""The options of a scan, under their titles in --help."""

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


@dataclass(frozen=True)
class LimitOptions:
    max_failure_rate: float | None = option(
        None,
        "Exit with status 1 if more than this share of seeds breaks, such as 0.2.",
        metavar="SHARE",
        resumable=True,
    )
    markdown: str | None = option(None, "Write a summary for a pull request.", metavar="FILE.md", resumable=True)

    def __post_init__(self) -> None:
        if self.max_failure_rate is not None and not 0 <= self.max_failure_rate <= 1:
            raise OptionError("--max-failure-rate is a share of seeds: give a number from 0 to 1, such as 0.2 for 20%.")


SCAN_OPTIONS: dict[str, Any] = {
    "Search": SearchOptions,
    "Gate": GateOptions,
    "Data": DataOptions,
    "Model": ModelOptions,
    "LLM": LlmOptions,
    "Helper models": HelperOptions,
    "Ray": RayOptions,
    "CI": LimitOptions,
}
#: For commands that scan on the way to another result.
INNER_SCAN_OPTIONS = {title: group for title, group in SCAN_OPTIONS.items() if group is not LimitOptions}
