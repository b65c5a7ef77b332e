"""The files that a command is about to write, checked together before it does any work.

Each write is guarded again when it happens, by `writing.whole`. Only here can the inputs be taken into account.
"""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, permutations
from pathlib import Path

from tipover.core.errors import OptionError
from tipover.core.events import log
from tipover.core.options import flag
from tipover.engine.store import FILE_NAME
from tipover.runtime import plugins
from tipover.writing import kinds
from tipover.writing.contents import Kind
from tipover.writing.whole import LOCK, LOCK_FILE, real_path, refuse_replacing
from tipover.writing.whole import PathName as PathName

_RUN_FILES = {
    FILE_NAME: kinds.STORE,
    "failures.jsonl": kinds.FAILURES,
    "shortcuts.json": kinds.SHORTCUTS,
    "summary.json": kinds.SUMMARY,
    "report.html": kinds.RUN_PAGE,
    LOCK_FILE: LOCK,
}


@dataclass(frozen=True)
class Output:
    """`option` is the one that chose the place."""

    path: Path
    kind: Kind
    option: str = "out"


def named_file(option: str, name: PathName | None, kind: Kind) -> list[Output]:
    """Nothing, if the option was not given."""
    return [] if name is None else [Output(Path(name).expanduser(), kind, option)]


def files_in(folder: PathName | None, files: Mapping[str, Kind]) -> list[Output]:
    return [] if folder is None else [Output(Path(folder, name).expanduser(), kind) for name, kind in files.items()]


def run_files(folder: PathName | None, inside: str = "") -> list[Output]:
    return [] if folder is None else files_in(Path(folder, inside), _RUN_FILES)


def check_outputs(*groups: Iterable[Output], inputs: Iterable[object] = ()) -> None:
    """`inputs` are the models, data and other things that the command reads, as the user gave them."""
    outputs, read = list(chain(*groups)), [path for path in map(_local_path, inputs) if path]
    for output in outputs:
        _refuse_input(output, read)
        _refuse_place(output)
        refuse_replacing(output.path, output.kind, f"choose another {flag(output.option)}")
    _refuse_clashes(outputs)
    for model in (real_path(path) for path in read if (path / "config.json").is_file()):
        if inside := [output.path for output in outputs if real_path(output.path).is_relative_to(model)]:
            log.warning("%s is in the model's folder and may quote your rows. Don't publish it.", inside[0])


def _local_path(source: object) -> Path | None:
    if isinstance(source, str) and source.startswith(plugins.PREFIX):
        source = source.removeprefix(plugins.PREFIX).rpartition(":")[0]
    if isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError, RuntimeError):
            path = Path("/dev/stdin" if source == "-" else source).expanduser()
            return path if path.exists() else None
    return None


def _refuse_input(output: Output, read: list[Path]) -> None:
    if not output.path.is_file():
        return
    # A blank file is free to take, but not one that belongs with a model or with data.
    blank = not output.path.stat().st_size and output.kind not in (LOCK, kinds.FAILURES, kinds.SUITE)
    for path in read:
        if path.samefile(output.path) or (blank and path.samefile(real_path(output.path).parent)):
            raise OptionError(
                f"{flag(output.option)} would write over {output.path}, a file that this command uses. Choose another."
            )


def _refuse_place(output: Output) -> None:
    path, option = real_path(output.path), flag(output.option)
    above = next(folder for folder in path.parents if os.path.exists(folder))  # noqa: PTH110 - Path's may raise.
    if not above.is_dir() or not os.access(above, os.W_OK | os.X_OK):
        raise OptionError(f"{output.path} can't be written: {above} is no writable folder. Choose another {option}.")
    name = path.name.casefold()
    if (path.parent / FILE_NAME).is_file() and _RUN_FILES.get(name, output.kind) is not output.kind:
        raise OptionError(f"{output.path} belongs to the run in that folder. Choose another {option}.")


def _refuse_clashes(outputs: list[Output]) -> None:
    """Names that differ only in case clash too: they are one file on macOS and Windows."""
    places = [(output, Path(str(real_path(output.path)).casefold())) for output in outputs]
    named = [(output, place) for output, place in places if output.option != "out"]
    for output, place in named:
        for other, other_place in places:
            linked = output.path.exists() and other.path.exists() and output.path.samefile(other.path)
            nested = any(a.is_relative_to(b) for a, b in permutations((place, other_place)))
            if other is not output and (linked or nested):
                raise OptionError(
                    f"{flag(output.option)} {output.path} would write over a file that this command uses "
                    f"for {flag(other.option)}. Choose another."
                )
