"""The text of src/tipover/__init__.pyi, which gives editors every option. scripts/reference.py writes it."""

import inspect
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Literal

import tipover

STUB = Path(__file__).parents[1] / "src" / "tipover" / "__init__.pyi"
OPENING = "# scripts/reference.py writes this file from the options' declarations.\n"
_QUALIFIED = re.compile(r"\b((?:[a-z_]\w*\.)+)([A-Z]\w*)")
_TYPING = ("Any", "Literal", "Optional", "Union", "overload")


def definition(function: object, signature: inspect.Signature) -> str:
    return f'def {function.__name__}{signature}:\n    """{inspect.unwrap(function).__doc__}"""\n'


def definitions(function: object) -> Iterator[str]:
    """A scan that is a dry run returns something else, which takes two overloads."""
    signature = inspect.signature(function)
    if function is not tipover.scan:
        yield definition(function, signature)
        return
    *others, dry = sorted(signature.parameters.values(), key=lambda parameter: parameter.name == "dry_run")
    for switch, result in (
        (dry.replace(annotation=Literal[False]), tipover.Run),
        (dry.replace(annotation=Literal[True], default=dry.empty), tipover.Forecast),
    ):
        yield "@overload\n" + definition(function, inspect.Signature([*others, switch], return_annotation=result))


def render() -> str:
    spelt_out = [name for name in dir(tipover) if hasattr(getattr(tipover, name), "__signature__")]
    body = "\n".join(text for name in spelt_out for text in definitions(getattr(tipover, name)))
    homes = {name: module.rstrip(".").replace("._local", "") for module, name in _QUALIFIED.findall(body)}
    assert all(hasattr(import_module(module), name) for name, module in homes.items())
    imports = [f"from {module} import {name}" for name, module in homes.items() if name not in dir(tipover)]
    imports += [f"from typing import {name}" for name in _TYPING]
    exports = [f"from tipover.{tipover._HOMES[n]} import {n} as {n}" for n in dir(tipover) if n not in spelt_out]
    text = "\n".join([OPENING, *imports, *exports, _QUALIFIED.sub(r"\2", body)])
    for command in (["check", "--fix-only", "--unsafe-fixes", "--select", "F401,I,UP"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--quiet", "--stdin-filename", str(STUB)]
        text = subprocess.run(ruff, input=text, capture_output=True, encoding="utf-8", check=True).stdout
    return text
