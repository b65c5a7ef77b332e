"""What a training leaves: a model's folder that can be published, and beside it the holdout and the full record."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tipover.core.errors import RunError
from tipover.core.events import log
from tipover.features.train.saving import make_private_folder, private_folder
from tipover.writing import kinds
from tipover.writing.documents import read_json
from tipover.writing.outputs import Output, check_outputs, files_in
from tipover.writing.whole import move, write_whole

HOLDOUT_FILE, RECORD_FILE = "holdout.jsonl", "training.json"


def private_files(model: Path) -> list[Output]:
    return files_in(private_folder(model), {HOLDOUT_FILE: kinds.HOLDOUT, RECORD_FILE: kinds.TRAINING})


def holdout_file(model: Path) -> Path:
    return private_folder(model) / HOLDOUT_FILE


def write_public_record(folder: Path, record: Mapping[str, Any]) -> dict[str, Any]:
    """Without the names of the user's data files, and the place of the base model on their machine."""
    public = {name: value for name, value in record.items() if name not in ("data", "holdout_sha256")}
    public["settings"] = {name: value for name, value in record["settings"].items() if name != "dev"}
    if (base := Path(record["base_model"]).expanduser()).is_absolute() or base.exists():
        public["base_model"] = base.resolve().name
    _write_record(folder, public)
    return dict(read_json(folder / RECORD_FILE))


def write_private_files(model: Path, holdout: str, record: Mapping[str, Any]) -> None:
    folder = make_private_folder(model)
    write_whole(folder / HOLDOUT_FILE, [holdout], kinds.HOLDOUT)
    _write_record(folder, {**record, "holdout_sha256": kinds.digest(holdout)})


def read_record(model: Path) -> dict[str, Any]:
    """The full one. The first release kept it in the model's folder, with the holdout."""
    if not (holdout_file(model).is_file() or (model / HOLDOUT_FILE).is_file()):
        raise RunError(
            f"The holdout of {model} is missing. Put {private_folder(model)} back, "
            "or delete the model's folder to train it again."
        )
    private = private_folder(model) / RECORD_FILE
    return dict(read_json(private if private.is_file() else model / RECORD_FILE))


def move_rows_out(model: Path) -> None:
    """For a folder of the first release. The holdout goes last, so that this can be cut short and done again."""
    if not (old := model / HOLDOUT_FILE).is_file() or holdout_file(model).exists():
        return
    check_outputs(private_files(model))
    record = read_record(model) | {"holdout_sha256": kinds.digest(old.read_text(encoding="utf-8"))}
    _write_record(make_private_folder(model), record)
    write_public_record(model, record)
    move(old, holdout_file(model))
    log.info("The holdout was moved out of the model's folder, to %s.", holdout_file(model))


def _write_record(folder: Path, record: Mapping[str, Any]) -> None:
    write_whole(folder / RECORD_FILE, [json.dumps(record, indent=2, ensure_ascii=False), "\n"])
