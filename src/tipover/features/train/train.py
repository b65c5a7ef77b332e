"""Fine-tuning a classifier by the paper's recipe."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.errors import DataError, OptionError
from tipover.core.events import Progress, log, no_progress
from tipover.core.intervals import share
from tipover.core.options import build, fixed_options, refuse_unknown
from tipover.core.records import LABEL_JOINER, Seed
from tipover.data.labels import match_labels
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.features.train.folder import holdout_file, private_files, write_private_files, write_public_record
from tipover.features.train.options import TRAIN_OPTIONS, LearnerOptions, Recipe, SplitOptions
from tipover.features.train.saving import new_folder, refuse_used
from tipover.features.train.splitting import Split, split_rows
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.report.console import progress_bar
from tipover.runtime.options import MachineOptions
from tipover.writing.outputs import check_outputs

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Training:
    """A trained model's `folder`, the file of `holdout` rows outside it, and its training.json as `summary`."""

    folder: Path
    holdout: Path
    summary: dict[str, Any]


def train(
    model: str | PathLike[str], data: object, out: str | PathLike[str], *, progress: bool = True, **options: Any
) -> Training:
    """Fine-tunes the pretrained `model` on the labelled `data`, into the new folder `out`.

    `options` are the flags of `tipover train`, with underscores: `generative=True, epochs=2`.
    """
    refuse_unknown(options, *TRAIN_OPTIONS.values())
    for group in TRAIN_OPTIONS.values():
        build(group, options)
    folder = Path(out).expanduser().absolute()
    refuse_used(folder)
    check_outputs(private_files(folder), inputs=(model, data, options.get("dev")))
    with new_folder(folder) as draft:
        record, holdout = _train(str(model), data, draft, options, progress_bar if progress else no_progress)
        summary = write_public_record(draft, record)
        refuse_used(folder)  # Another training may have ended meanwhile, and the holdout there is its own.
        write_private_files(folder, "".join(map(_holdout_line, holdout)), record)
    return Training(folder, holdout_file(folder), summary)


def training_settings(options: Mapping[str, object]) -> dict[str, object]:
    """Every option that shapes the model, with the defaults filled in."""
    return fixed_options(*(build(group, options) for group in TRAIN_OPTIONS.values()))


def _train(
    model: str, data: object, folder: Path, options: Mapping[str, object], progress: Progress
) -> tuple[dict[str, Any], Sequence[Seed]]:
    reading, splitting = build(DataOptions, options), build(SplitOptions, options)
    table = read_data(data, reading)
    for line in table.description:
        log.info("%s", line)
    names = _label_names(table, reading)
    labels = list(dict.fromkeys(names.values()))
    split = split_rows(
        _labelled(table, names), _dev_rows(data, reading, splitting, names), splitting.holdout, reading.seed
    )
    rows = {"train": len(split.train), "dev": len(split.dev), "holdout": len(split.holdout), "repeats": split.repeats}
    log.info("Training on {train:,} rows, with {dev:,} to decide when to stop and {holdout:,} held out.".format(**rows))
    fitted = _fit(model, labels, split, folder, options, progress)
    # Measured on the saved folder, which is what a scan will load.
    machine, learning = build(MachineOptions, options), build(LearnerOptions, options)
    loading = ModelOptions(precision="exact", trust_remote_code=learning.trust_remote_code, **asdict(machine))
    classifier = load_classifier(folder, loading)
    record = {
        "format_version": FORMAT_VERSION,
        "base_model": model,
        "data": table.name,
        "data_fingerprint": table.fingerprint,
        "labels": labels,
        "rows": rows,
        "accuracy": {"holdout": _accuracy(classifier, split.holdout), "dev": _accuracy(classifier, split.dev)},
        **fitted,
        "settings": training_settings(options),
    }
    return record, split.holdout


def _fit(
    model: str, labels: list[str], split: Split, folder: Path, options: Mapping[str, object], progress: Progress
) -> dict[str, Any]:
    from tipover.features.train.fitting import fit
    from tipover.features.train.starting import from_body
    from tipover.runtime.clock import Stopwatch

    learning, seed = build(LearnerOptions, options), build(DataOptions, options).seed
    learner = from_body(model, labels, learning, pairs=split.train[0].partner is not None, seed=seed)
    examples, dev = ([(row.model_input(), str(row.label)) for row in part] for part in (split.train, split.dev))
    recipe, machine, watch = build(Recipe, options), build(MachineOptions, options), Stopwatch()
    fast = learning.precision == "fast"
    fitted = fit(learner, examples, dev, recipe, machine, scratch=folder, fast=fast, seed=seed, progress=progress)
    learner.save(folder)
    return asdict(fitted) | {"seconds": round(watch.seconds, 1)}


def _label_names(table: Table, reading: DataOptions) -> dict[str, str]:
    """What the model will call each of the data's labels."""
    renamed = reading.label_map or {}
    if unknown := set(renamed) - set(table.labels):
        raise OptionError(f"--label-map names {min(unknown)}, but the data's labels are {', '.join(table.labels)}.")
    names = {label: renamed.get(label, label) for label in table.labels}
    if len(set(names.values())) < 2:
        raise DataError(f"Training needs two labels or more, and {table.name} gives fewer. Name a column with --label.")
    if any(LABEL_JOINER in name for name in names.values()):
        raise DataError(f"Some rows of {table.name} have several labels. Training takes one label a row.")
    return names


def _labelled(table: Table, names: Mapping[str, str]) -> list[Seed]:
    return [replace(row, label=names[row.label]) for row in table.rows() if isinstance(row, Seed) and row.label]


def _dev_rows(data: object, reading: DataOptions, splitting: SplitOptions, names: Mapping[str, str]) -> list[Seed]:
    if splitting.dev is None and splitting.dev_split is None:
        return []
    table = read_data(splitting.dev or data, replace(reading, split=splitting.dev_split))
    rows = _labelled(table, match_labels(table.labels, list(dict.fromkeys(names.values())), reading.label_map))
    if not rows:
        raise DataError(f"{table.name} has no labels, so it can't tell when to stop. Choose another --dev.")
    return rows


def _holdout_line(row: Seed) -> str:
    pair = {} if row.partner is None else {"pair": row.partner}
    return json.dumps({"text": row.text, **pair, "label": row.label}, ensure_ascii=False) + "\n"


def _accuracy(classifier: Classifier, rows: Sequence[Seed]) -> dict[str, Any]:
    answers = classifier.answer([row.model_input() for row in rows], exact=True)
    return share(sum(answer.label == row.label for answer, row in zip(answers, rows, strict=True)), len(rows))
