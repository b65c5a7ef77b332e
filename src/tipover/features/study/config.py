"""A study's config, checked and spelt out as one job for each data set and model."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from tipover.core.errors import OptionError, first_line
from tipover.core.options import build, option_names, refuse_unknown, unknown_name
from tipover.data.options import DataOptions
from tipover.explain.registry import make_explainer
from tipover.features.scan.options import INNER_SCAN_OPTIONS
from tipover.features.train.options import TRAIN_OPTIONS
from tipover.features.train.saving import PRIVATE_SUFFIX
from tipover.relations.paper import PAPER_OPERATORS

PAPER_EXPLAINERS = ("occlusion", "integrated-gradients", "attention", "random")

_OWN_SCAN_OPTIONS = {
    "preset": "a study always uses the paper's",
    "explainer": "list them under explainers",
    "operator": "list them under operators",
    "max_minutes": "give it on the command line",
}
_FOLDER_NAME = re.compile(r'[^.\s/\\:*?"<>|\x00-\x1f][^/\\:*?"<>|\x00-\x1f]{0,79}')

Choices = Annotated[tuple[Any, ...], pydantic.Field(min_length=1)]


class _Part(pydantic.BaseModel, extra="forbid"):
    """Options of `tipover train` and `tipover scan`. A model's beat a data set's, which beat the study's."""

    train: dict[str, Any] = {}
    scan: dict[str, Any] = {}


class _Dataset(_Part, extra="allow"):
    """Its other keys say how the data is read."""

    data: Any


class _Model(_Part):
    base: str | None = None
    classifier: Any = None
    datasets: Choices | None = None
    explainers: Choices | None = None
    operators: Choices | None = None


class _Config(_Part):
    format: Literal[1] = 1
    seed: int = 0
    explainers: Choices = PAPER_EXPLAINERS
    operators: Choices = PAPER_OPERATORS
    datasets: Annotated[dict[str, _Dataset], pydantic.Field(min_length=1)]
    models: Annotated[dict[str, _Model], pydantic.Field(min_length=1)]


@dataclass(frozen=True)
class Job:
    """With `training` options, `source` is trained on `data` and its holdout is scanned; with None, `data` is.

    `explainers` maps their names to what `scan` takes.
    """

    dataset: str
    model: str
    source: Any
    data: Any
    training: dict[str, Any] | None
    scanning: dict[str, Any]
    explainers: dict[str, Any]


def read_jobs(config: object, data_folder: Path, machine: Mapping[str, Any]) -> list[Job]:
    """`config` is a TOML file or its content as a dict. `machine` holds options that overrule it."""
    name = str(config) if isinstance(config, str | PathLike) else "The config"
    try:
        content = tomllib.loads(Path(name).expanduser().read_text("utf-8-sig")) if name != "The config" else config
        parsed = _Config.model_validate(content)
        for names in (parsed.datasets, parsed.models):
            _check_names(list(names))
        for unknown in {d for model in parsed.models.values() for d in model.datasets or ()} - set(parsed.datasets):
            raise unknown_name("data set", str(unknown), parsed.datasets)
        # A model goes through its data sets before the next begins, so that the first finishes early.
        pairs = [
            (dataset, name) for name, model in parsed.models.items() for dataset in model.datasets or parsed.datasets
        ]
        return [_job(parsed, *pair, data_folder, machine) for pair in dict.fromkeys(pairs)]
    except OSError as error:
        raise OptionError(f"{name} can't be read ({error.strerror}). Name a study's TOML file.") from None
    except pydantic.ValidationError as error:
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        where = ".".join(map(str, fault["loc"])) or "its top"
        raise OptionError(f"{name} can't be used at {where}: {fault['msg']}. docs/study.md lists the keys.") from None
    except (OptionError, ValueError, TypeError) as error:
        raise OptionError(f"{name} can't be used: {first_line(error, 400)}") from None


def _job(config: _Config, dataset_name: str, model_name: str, folder: Path, machine: Mapping[str, Any]) -> Job:
    dataset, model = config.datasets[dataset_name], config.models[model_name]
    if (model.base is None) == (model.classifier is None):
        raise OptionError(f"Give the model {model_name} either a base to train, or a classifier that is trained.")
    reading = _merged({"seed": config.seed}, dataset.model_extra or {})
    refuse_unknown(reading, DataOptions)
    if "limit" in reading:
        raise OptionError(f"Write the limit of {dataset_name} as train.limit or scan.limit.")
    scanning = _merged({"seed": reading["seed"]}, config.scan, dataset.scan, model.scan, machine)
    for name in set(scanning) & set(_OWN_SCAN_OPTIONS):
        raise OptionError(f"Leave scan.{name} out: {_OWN_SCAN_OPTIONS[name]}.")
    scanning |= {"preset": "paper", "operator": model.operators or config.operators}
    training = None
    if model.base is None:
        scanning = reading | scanning
    else:
        shared = {name: value for name, value in machine.items() if name in option_names(*TRAIN_OPTIONS.values())}
        training = _merged(reading, config.train, dataset.train, model.train, shared)
        if training.get("dev"):
            training["dev"] = _within(folder, training["dev"])
        _check(training, TRAIN_OPTIONS)
        pair = {"pair": "pair", "pair_first": training.get("pair_first")} if training.get("pair") else {}
        scanning |= {"text": "text", "label": "label", **pair}
    _check(scanning, INNER_SCAN_OPTIONS)
    explainers = {make_explainer(choice).name: choice for choice in model.explainers or config.explainers}
    _check_names(list(explainers))
    source = model.classifier if model.base is None else model.base
    return Job(dataset_name, model_name, source, _within(folder, dataset.data), training, scanning, explainers)


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace("-", "_"): value for layer in layers for name, value in layer.items()}


def _check(options: Mapping[str, Any], groups: Mapping[str, Any]) -> None:
    refuse_unknown(options, *groups.values())
    for group in groups.values():
        build(group, options)


def _check_names(names: list[str]) -> None:
    taken = [name.casefold() + suffix for name in names for suffix in ("", PRIVATE_SUFFIX)]
    for name in names:
        if not _FOLDER_NAME.fullmatch(name) or taken.count(name.casefold()) > 1:
            raise OptionError(f"{name!r} can't name a folder of its own. Use letters, digits and hyphens.")


def _within(folder: Path, data: Any) -> Any:
    """What is not in the folder may be a hub name, and stays as it is."""
    return str(folder / data) if isinstance(data, str) and (folder / data).exists() else data
