"""Turns option groups into flags, so that every command spells them alike."""

import dataclasses
import inspect
import tomllib
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.core.errors import OptionError
from tipover.core.options import flag, has_origin, option_names, refuse_unknown

CONFIG_FILE = Path("tipover.toml")

Command = Callable[..., None]


def with_options(reads_config: bool = True, /, **panels: Any) -> Callable[[Command], Command]:
    """Adds each group's flags, under its title, to a command that ends in `**options`.

    The command gets only the options that were given, on the command line or else in tipover.toml.
    That file holds a scan's options, so a command for which they mean something else does not read it.
    """
    names = option_names(*panels.values())

    def decorate(command: Command) -> Command:
        def run(**arguments: Any) -> None:
            typed = {name: value for name in names if (value := arguments.pop(name)) not in (None, [])}
            saved = {name: value for name, value in _read_config().items() if name in names} if reads_config else {}
            command(**arguments, **(saved | typed))

        own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
        flags = [parameter for title, group in panels.items() for parameter in _parameters(title, group)]
        run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *flags]}
        run.__name__, run.__doc__ = command.__name__, command.__doc__
        return run

    return decorate


def _parameters(title: str, group: Any) -> list[inspect.Parameter]:
    hints = typing.get_type_hints(group)
    parameters = []
    for field in dataclasses.fields(group):
        # Values stay strings here: the group converts them, with the same messages as in Python.
        hint = hints[field.name]
        kind: Any = list[str] if has_origin(hint, tuple) else bool if hint is bool else str
        shown = field.default is not False and field.default not in (None, ()) and str(field.default)
        info = typer.Option(
            flag(field.name),
            help=field.metadata["help"] + (f" Default: {'this folder' if shown == '.' else shown}." if shown else ""),
            metavar=field.metadata["metavar"],
            show_default=False,
            rich_help_panel=title,
        )
        annotation = Annotated[kind | None, info]
        parameters.append(
            inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )
    return parameters


def _read_config() -> dict[str, object]:
    if not CONFIG_FILE.is_file():
        return {}
    from tipover.features.scan.options import SCAN_OPTIONS

    try:
        table = tomllib.loads(CONFIG_FILE.read_text(encoding="utf-8-sig"))
        table |= table.pop("scan", {})
        values = {name.replace("-", "_"): value for name, value in table.items()}
        refuse_unknown(values, *SCAN_OPTIONS.values())
    except (ValueError, TypeError, OptionError) as error:
        raise OptionError(f"{CONFIG_FILE} can't be used: {error}") from None
    return values
