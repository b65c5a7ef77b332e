"""A repair's folders.

The one that the user names gets the model that was kept, and nothing that quotes their rows. The work of each round
lies beside it. A repair that only exports rows has no model, and keeps its work in the named folder.
"""

import filecmp
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tipover.core.errors import OptionError, RunError
from tipover.core.events import log
from tipover.core.options import flag
from tipover.features.guard.suite import read_text, read_versioned
from tipover.features.train.saving import make_private_folder, private_folder
from tipover.writing import kinds
from tipover.writing.contents import Content, Kind
from tipover.writing.outputs import Output, check_outputs, files_in, named_file, run_files
from tipover.writing.whole import LOCK, LOCK_FILE, locked, move, real_path, replacing, write_whole

RECORD_FILE, ROWS_FILE = "repair.json", "extra_rows.jsonl"
FORMAT_VERSION = 1

_ROUNDS = "rounds"
_SIZES = ("scan_rows", "dev_rows", "variants")
_REMEDY = "Choose another --out"


def refuse_foreign(folder: Path, model: object) -> None:
    """What can be told before the model is loaded."""
    if isinstance(model, str) and (source := real_path(model)).is_dir():
        for own in (real_path(folder), private_folder(folder)):
            if own.is_relative_to(source) or source.is_relative_to(own):
                raise OptionError(f"{own} overlaps the source model's folder, which stays as it is. {_REMEDY}.")
    if folder.is_dir() and not (folder / RECORD_FILE).is_file() and {p.name for p in folder.iterdir()} - {LOCK_FILE}:
        raise RunError(f"{folder} holds other files, and repair never overwrites. {_REMEDY}.")


class RepairFolder:
    """`path` is the named folder, `work` the one that holds the rounds, and `record` the repair.json there."""

    def __init__(self, path: Path, export: Path | None) -> None:
        self.path, self._export = path, export
        beside = private_folder(path)
        self._for_model = export is None or (path / "config.json").exists() or (beside / _ROUNDS).is_dir()
        self.work = beside if self._for_model else path
        self.record: dict[str, Any] = {}

    def check(self, inputs: Sequence[object]) -> None:
        if self._for_model:
            self._refuse_rows_with_the_model()
            self._refuse_lost_rounds()
        option = "out" if self._export == self.path / ROWS_FILE else "export"
        check_outputs(self._files(), named_file(option, self._export, kinds.EXTRA_ROWS), inputs=inputs)

    def stored_sizes(self) -> dict[str, object]:
        """Those of a repair that is under way, which goes on with them even if the defaults are others by now."""
        self._read({})
        return {name: value for name, value in self.record["settings"].items() if name in _SIZES}

    @contextmanager
    def opened(self, settings: Mapping[str, object]) -> Iterator[None]:
        self._read(settings)  # Nothing is made or moved for a repair that is then refused.
        with locked(make_private_folder(self.path) if self._for_model else self.path):
            self._read(settings)
            self.save()
            if self._for_model and (self.path / _ROUNDS).is_dir():
                move(self.path / _ROUNDS, self.work / _ROUNDS)
                log.info("The rounds were moved out of the model's folder, to %s.", self.work)
            elif self.record["extra_rows"]:
                log.info("Going on from the rounds in %s.", self.work)
            yield

    def round(self, number: int) -> Path:
        return self.work / _ROUNDS / str(number)

    def save(self, **values: object) -> None:
        self.record |= values
        _write_record(self.work, self.record)
        if self._for_model:
            _write_record(self.path, _without_cues(self.record))

    def publish(self, number: int) -> None:
        """All rounds' models have the same files. config.json comes last, so that half a copy is never loaded."""
        for file in sorted((self.round(number) / "model").iterdir(), key=lambda file: file.name == "config.json"):
            if file.is_file():
                with file.open("rb") as source, replacing(self.path / file.name, self._copy_of(file.name)) as copy:
                    shutil.copyfileobj(source, copy)

    def _read(self, settings: Mapping[str, object]) -> None:
        self.record = {"settings": dict(settings), "extra_rows": {}, "steps": {}}
        for file in (self.path / RECORD_FILE, self.work / RECORD_FILE):
            if not file.is_file() or Content(file).is_blank:
                continue
            stored = read_versioned(read_text(file, "repair", _REMEDY), str(file), "repair", FORMAT_VERSION, _REMEDY)
            # Until a round has its rows, only scans are stored, and they look after their own settings.
            if not stored.get("extra_rows"):
                continue
            # It only chooses among the rounds, so the user may change their mind.
            stored["settings"] |= {name: settings[name] for name in ["max_accuracy_loss"] if name in settings}
            if changed := [name for name, value in stored["settings"].items() if settings.get(name, value) != value]:
                named = f"the {changed[0]}" if changed[0] in ("model", "data") else flag(changed[0])
                raise RunError(
                    f"{file.parent} holds another repair: {named} has changed. "
                    "Undo that, delete that folder, or choose another --out."
                )
            self.record = stored

    def _rounds(self) -> list[Path]:
        """The first release kept them in the named folder, and so does an export."""
        return [each for folder in dict.fromkeys((self.work, self.path)) for each in folder.glob(f"{_ROUNDS}/*")]

    def _files(self) -> list[Output]:
        files = files_in(self.path, {RECORD_FILE: kinds.REPAIR})
        files += files_in(self.work, {RECORD_FILE: kinds.REPAIR, LOCK_FILE: LOCK})
        published = set()
        for each in filter(Path.is_dir, self._rounds()):
            files += run_files(each, "train") + run_files(each, "dev") + files_in(each, {ROWS_FILE: kinds.EXTRA_ROWS})
            published |= {file.name for file in each.glob("model/*") if file.is_file() and self._export is None}
        return files + files_in(self.path, {name: self._copy_of(name) for name in sorted(published)})

    def _copy_of(self, name: str) -> Kind:
        def recognises(content: Content) -> bool:
            originals = (each / "model" / name for each in self._rounds())
            return any(file.is_file() and filecmp.cmp(file, content.path, shallow=False) for file in originals)

        return Kind("a file of the repaired model", recognises)

    def _refuse_rows_with_the_model(self) -> None:
        if self._export is not None:
            if real_path(self._export).is_relative_to(real_path(self.path)):
                raise OptionError(f"{self.path} is a model's folder, which holds no rows. Give --export another place.")
            return
        for file in filter(Path.is_file, self.path.glob("*")):
            if kinds.EXTRA_ROWS.recognises(Content(file)):
                raise RunError(f"{file} holds rows, which must not lie with a model. Move it, or choose another --out.")

    def _refuse_lost_rounds(self) -> None:
        if (self.path / _ROUNDS).exists() and (self.work / _ROUNDS).exists():
            raise RunError(
                f"Both {self.path} and {self.work} hold a repair's rounds. Move one, or choose another --out."
            )
        if self._export is None and (self.path / "config.json").exists() and not self._rounds():
            raise RunError(
                f"{self.path} holds a model whose rounds are gone, so its repair can't go on. "
                f"Put {self.work} back, or choose another --out."
            )


def _without_cues(record: Mapping[str, Any]) -> dict[str, Any]:
    """A shortcut's cue is a piece of the user's rows, so it goes by its number."""
    rounds = [
        each | {"shortcuts": {f"shortcut {n}": effect for n, effect in enumerate(each["shortcuts"].values(), 1)}}
        for each in record.get("rounds", [])
    ]
    return {**record, "rounds": rounds} if rounds else dict(record)


def _write_record(folder: Path, record: Mapping[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2, ensure_ascii=False)
    write_whole(folder / RECORD_FILE, [text, "\n"])
