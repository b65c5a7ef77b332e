"""Finding out before the first hour is spent whether each job can run, and how much of it is done."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tipover.core.errors import DataError, RunError
from tipover.core.options import build
from tipover.core.records import Seed
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.engine.store import FILE_NAME, Rows, open_store
from tipover.features.scan.planning import make_toolkit, preset_of
from tipover.features.study.config import Job
from tipover.features.study.layout import model_folder, scan_folder
from tipover.features.train.folder import RECORD_FILE, read_record
from tipover.features.train.train import training_settings
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.llm.protocol import Llm, Unasked
from tipover.models.extras import import_extra
from tipover.relations.choosing import choose_operators

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Checked:
    """`lengths` are those of a sample of the texts. `left` is the share of each explainer's scan still to do."""

    job: Job
    rows: int
    lengths: list[int]
    operators: list[str]
    must_train: bool
    left: dict[str, float]


def check_jobs(jobs: Sequence[Job], folder: Path, *, dry_run: bool) -> list[Checked]:
    for module in ("kneed", "matplotlib", *["accelerate"] * any(job.training is not None for job in jobs)):
        import_extra(module, "study", "A study")
    tables: dict[tuple[str, str], Table] = {}
    llms: dict[LlmOptions, Llm] = {}
    checked = []
    for job in jobs:
        reading = build(DataOptions, job.scanning if job.training is None else job.training)
        if (key := (job.dataset, repr(reading))) not in tables:
            tables[key] = _read(job, reading)
        table = tables[key]
        lengths = [len(row.text) for row in islice(table.rows(), _SAMPLE_ROWS) if isinstance(row, Seed)]
        operators = _operators(job, None if dry_run else llms)
        must_train = job.training is not None and not _is_trained(job, job.training, table, folder)
        left = {name: _share_left(scan_folder(folder, job.dataset, job.model, name)) for name in job.explainers}
        checked.append(Checked(job, len(table), lengths, operators, must_train, left))
    return checked


def _read(job: Job, reading: DataOptions) -> Table:
    try:
        return read_data(job.data, reading)
    except DataError as error:
        raise DataError(
            f"Data set {job.dataset}: {error} Files are looked for in the folder that --data names."
        ) from None


def _operators(job: Job, llms: dict[LlmOptions, Llm] | None) -> list[str]:
    """Jobs share their `llms`. With none, no LLM is looked for."""
    toolkit = make_toolkit(job.scanning)
    if llms is None:
        toolkit.llm = Unasked("no LLM")
    elif toolkit.llm_options in llms:
        toolkit.llm = llms[toolkit.llm_options]
    operators = choose_operators(job.scanning["operator"], preset_of(job.scanning), toolkit)
    if llms is not None and any(operator.uses_llm for operator in operators):
        llms[toolkit.llm_options] = toolkit.llm
    return [operator.name for operator in operators]


def _is_trained(job: Job, training: dict[str, Any], table: Table, folder: Path) -> bool:
    place = model_folder(folder, job.dataset, job.model)
    if not (place / RECORD_FILE).is_file():
        return False
    record = read_record(place)
    before = {"base": record["base_model"], "data": record["data_fingerprint"], **record["settings"]}
    now = json.loads(json.dumps({"base": job.source, "data": table.fingerprint, **training_settings(training)}))
    for settings in (before, now):
        settings["dev"] = settings["dev"] and Path(settings["dev"]).name  # --data may have moved.
    if changed := [name for name, value in before.items() if now.get(name, value) != value]:
        raise RunError(
            f"{place} was trained with another {' and '.join(changed)} than the config now gives. "
            "Undo that, rename the model in the config, or choose another --out."
        )
    return True


def _share_left(folder: Path) -> float:
    if not (folder / FILE_NAME).is_file():
        return 1.0
    with open_store(folder) as store:
        return store.count(Rows.WAITING) / rows if (rows := store.count()) else 1.0
