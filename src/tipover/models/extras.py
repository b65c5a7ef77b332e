"""Libraries that only some models and commands need."""

import importlib
from importlib import metadata
from typing import Any

from tipover.core.errors import ModelError


def import_extra(module: str, extra: str, user: str = "This model") -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ModelError(f"{user} needs {module}. Install it with: {_install_command(extra)}") from error


def _install_command(extra: str) -> str:
    """Names the libraries themselves: tipover is on no index, so its own name would find nothing, or a stranger's."""
    try:
        declared = [line.partition(";") for line in metadata.requires("tipover") or ()]
    except metadata.PackageNotFoundError:
        declared = []
    wanted = [f'"{name.strip()}"' for name, _, marker in declared if marker.strip() == f"extra == '{extra}'"]
    return f"pip install {' '.join(wanted)}" if wanted else f'pip install ".[{extra}]" (in your clone of tipover)'
