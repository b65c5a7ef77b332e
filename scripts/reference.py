"""Writes docs/reference.md and the editors' stub from the commands and the API themselves. Tests hold both to it.

python scripts/reference.py
"""

import dataclasses
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

import tipover
from tipover.cli.app import app

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
OPENING = """\
# Reference

This page lists every command, option and function. The [glossary](glossary.md) explains their terms, and the
[exit statuses](runs.md#exit-status) are the same for all commands. `scripts/reference.py` writes this page.

## Commands
"""
API = """\
## Python

These names in `tipover` are the public API; its submodules are not. `**options` are the command's flags, with
underscores: `--max-minutes 5` is `max_minutes=5`, and a repeatable flag takes a list.
[Use tipover from Python](extending.md) has examples.

| Name | |
|---|---|"""


def commands(group: Any, prefix: str = "tipover") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def row(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper()
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
        name = "/".join([*parameter.opts, *parameter.secondary_opts]) + value
    return cells(f"`{name}`", parameter.help or "")


def cells(*texts: str) -> str:
    return "| " + " | ".join(" ".join(text.split()).replace("|", "\\|") for text in texts) + " |"


def describe_commands() -> Iterator[str]:
    """A group of options is listed under the first command that has it."""
    seen: dict[str, str] = {}
    for name, command in commands(typer.main.get_command(app)):
        yield f"### {name}\n\n{' '.join(command.help.split())}\n"
        panels: dict[str, list[str]] = {}
        for parameter in command.params:
            panels.setdefault(getattr(parameter, "rich_help_panel", None) or "", []).append(row(parameter))
        shared: dict[str, list[str]] = {}
        for title, rows in panels.items():
            homes = {seen.get(line) for line in rows}
            if title and None not in homes:
                home = seen[rows[-1]]
                flags = [line.split("`")[1].split()[0] for line in rows]
                shared.setdefault(home, []).append(
                    f"its {title} options" if len(rows) > 3 else f"`{'`, `'.join(flags)}`"
                )
                continue
            seen |= {line: name for line in rows if title and line not in seen}
            yield "\n".join([cells(title or "Argument", ""), "|---|---|", *rows, ""])
        for home, titles in shared.items():
            yield f"As in [`{home}`](#{home.replace(' ', '-')}): {'; '.join(titles)}.\n"


def describe_api() -> Iterator[str]:
    for name in sorted(dir(tipover), key=lambda name: (name[0].isupper(), name)):
        thing = getattr(tipover, name)
        summary = (thing.__doc__ or "").partition("\n\n")[0]
        if inspect.isfunction(thing):
            signature = inspect.signature(inspect.unwrap(thing))
            bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
            name += str(inspect.Signature(bare))
        elif dataclasses.is_dataclass(thing) and inspect.isclass(thing):
            summary = "" if summary.startswith(f"{name}(") else summary
            name += f"({', '.join(field.name for field in dataclasses.fields(thing))})"
        yield cells(f"`{name}`", summary)


def render() -> str:
    return "\n".join([OPENING, *describe_commands(), API, *describe_api(), ""])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
    import stub

    stub.STUB.write_text(stub.render(), encoding="utf-8")
