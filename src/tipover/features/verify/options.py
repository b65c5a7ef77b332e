"""Options of `tipover verify`."""

from typing import Any

from tipover.helpers.options import HelperOptions
from tipover.relations.options import GateOptions
from tipover.runtime.options import MachineOptions

VERIFY_OPTIONS: dict[str, Any] = {"Gate": GateOptions, "Helper models": HelperOptions, "Machine": MachineOptions}
