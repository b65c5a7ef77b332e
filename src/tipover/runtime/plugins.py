"""Loading the user's own Python objects, named as py:FILE.py:NAME or py:MODULE:NAME."""

import importlib
import inspect
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from tipover.core.errors import OptionError, first_line
from tipover.core.hashing import stable_hash

PREFIX = "py:"


def load_object(spec: str) -> Any:
    location, _, name = spec.removeprefix(PREFIX).rpartition(":")
    if not location or not name:
        raise OptionError(f"{spec!r} names no object. Write py:FILE.py:NAME or py:MODULE:NAME.")
    if location.endswith(".py") and not Path(location).is_file():
        raise OptionError(f"There is no file {location}. Check the path in {spec}.")
    try:
        if location.endswith(".py"):
            path = Path(location).resolve()
            module = _run_file(path, path.read_bytes())
        else:
            _allow_imports_from(Path.cwd())
            module = importlib.import_module(location)
    except (Exception, SystemExit) as error:  # A script that exits on import must not set our status.
        raise OptionError(f"Importing {location} failed with {type(error).__name__}: {first_line(error)}") from error
    if not hasattr(module, name):
        known = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise OptionError(f"{location} has no {name!r}. It has: {', '.join(known) or 'nothing callable'}.")
    return getattr(module, name)


def resolve(choice: object) -> Any:
    """The object that a py: name stands for. Any other choice comes back as it is."""
    return load_object(choice) if isinstance(choice, str) and choice.startswith(PREFIX) else choice


def identity(thing: Any) -> str:
    """A name for a user's function or object that changes with its source code, where that can be read."""
    thing = inspect.unwrap(thing)
    code = thing if inspect.isroutine(thing) or inspect.isclass(thing) else type(thing)
    try:
        source = inspect.getsource(code)
    except (OSError, TypeError):
        source = ""
    return f"{getattr(thing, 'name', code.__name__)}@{stable_hash(source)[:8]}"


def _allow_imports_from(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


@cache
def _run_file(path: Path, source: bytes) -> ModuleType:
    _allow_imports_from(path.parent)
    module = ModuleType(f"{path.stem}_{stable_hash(path)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return module
