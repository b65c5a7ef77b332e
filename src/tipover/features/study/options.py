"""Options of `tipover study`: those that depend on the machine, not on the study."""

from dataclasses import dataclass
from typing import Any

from tipover.core.errors import OptionError
from tipover.core.options import option
from tipover.engine.ray.options import RayOptions
from tipover.runtime.options import MachineOptions


@dataclass(frozen=True)
class StudyOptions:
    data: str = option(".", "The folder that holds the config's data files.", metavar="DIR")
    dry_run: bool = option(False, "Check the config, print the plan and the time estimate, and stop.")
    max_minutes: float | None = option(
        None, "Stop after this long, or when a training ends. The same command goes on.", metavar="N"
    )

    def __post_init__(self) -> None:
        if self.max_minutes is not None and self.max_minutes <= 0:
            raise OptionError("--max-minutes must be above 0.")


STUDY_OPTIONS: dict[str, Any] = {"Study": StudyOptions, "Machine": MachineOptions, "Ray": RayOptions}
