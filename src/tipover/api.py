"""Spells out the `**options` of the public functions, from the groups that declare them.

`help()` and notebooks read these signatures. Editors and type checkers read the same in `__init__.pyi`, which
scripts/reference.py writes from here.
"""

import dataclasses
import functools
import inspect
import textwrap
import typing
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from os import PathLike
from types import NoneType, UnionType
from typing import Any

# In a notebook without ipywidgets, the hub's client warns of that as it is imported. No progress of ours needs them.
warnings.filterwarnings("ignore", "IProgress not found")

#: Where each function's groups are: one group, or several under their titles.
_GROUPS = {
    "compare": "features.scan.options:INNER_SCAN_OPTIONS",
    "explain_text": "models.options:ModelOptions",
    "load_model": "models.options:ModelOptions",
    "repair": "features.repair.options:REPAIR_OPTIONS",
    "replay": "models.options:ModelOptions",
    "scan": "features.scan.options:SCAN_OPTIONS",
    "study": "features.study.options:STUDY_OPTIONS",
    "train": "features.train.options:TRAIN_OPTIONS",
    "verify_pairs": "features.verify.options:VERIFY_OPTIONS",
}
_OWN_DEFAULTS = {("explain_text", "precision"): "exact", ("replay", "precision"): "exact"}


def spell_out(name: str, function: Any) -> Any:
    """The same function, with a parameter and a line of help for each of its options. Any other thing as it is."""
    if name not in _GROUPS:
        return function
    module, _, attribute = _GROUPS[name].partition(":")
    groups = getattr(import_module(f"tipover.{module}"), attribute)
    signature = inspect.signature(function)
    parameters = {key: own for key, own in signature.parameters.items() if own.kind is not own.VAR_KEYWORD}
    lines = [inspect.getdoc(function) or ""]
    for title, group in groups.items() if isinstance(groups, dict) else [("Options", groups)]:
        hints = typing.get_type_hints(group)
        lines += ["", f"{title}:"]
        for field in dataclasses.fields(group):
            default = _OWN_DEFAULTS.get((name, field.name), field.default)
            # Data may be a DataFrame or a list.
            hint = object if field.metadata["metavar"] == "DATA" else _accepted(hints[field.name])
            parameter = inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
            parameters.setdefault(field.name, parameter)
            told = f"{field.name}: {field.metadata['help']}"
            lines += textwrap.wrap(told, 100, initial_indent=" " * 4, subsequent_indent=" " * 8)

    @functools.wraps(function)
    def public(*arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options)

    public.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
    public.__doc__, public.__module__ = "\n".join(lines), "tipover"
    return public


def _accepted(hint: Any) -> Any:
    """What `core.options.build` turns into that type."""
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (UnionType, typing.Union):
        return functools.reduce(lambda a, b: a | b, (part if part is NoneType else _accepted(part) for part in parts))
    if origin is tuple:
        return object if parts[0] is Any else parts[0] | Sequence[parts[0]]  # type: ignore[valid-type]
    if origin is dict:
        return Mapping[Any, Any] | str
    return {str: str | PathLike[str], Any: object}.get(hint, hint)
