"""Training and scanning a study's jobs, one after another."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any

from tipover.core.errors import OutOfTimeError, RunError, TipoverError, WaitingForReplies
from tipover.core.events import log
from tipover.core.options import build, option_names, refuse_unknown
from tipover.engine.ray.options import RayOptions
from tipover.engine.store import FILE_NAME, open_store
from tipover.explain.tokens import UnfitExplainer
from tipover.features.scan.run import Run
from tipover.features.scan.scan import scan
from tipover.features.study.cells import Measured, measure
from tipover.features.study.checking import Checked, check_jobs
from tipover.features.study.config import read_jobs
from tipover.features.study.formats import show_table
from tipover.features.study.layout import model_folder, scan_folder
from tipover.features.study.options import STUDY_OPTIONS, StudyOptions
from tipover.features.study.outputs import study_files, write_study
from tipover.features.study.plan import plan_table
from tipover.features.train.folder import holdout_file, move_rows_out, private_files, read_record
from tipover.features.train.saving import refuse_used
from tipover.features.train.train import train
from tipover.runtime.options import MachineOptions
from tipover.writing.outputs import check_outputs, run_files
from tipover.writing.whole import locked


@dataclass(frozen=True)
class Study:
    """`summary` is study.json. After a dry run, or when no scan was finished in time, it is empty."""

    folder: Path
    summary: dict[str, Any] = field(repr=False)

    def to_pandas(self) -> Any:
        """The cells as a DataFrame, one a row."""
        import pandas

        return pandas.DataFrame(self.summary.get("cells", []))


def study(config: object, out: str | PathLike[str], *, progress: bool = True, **options: Any) -> Study:
    """Runs the grid that `config` describes: a TOML file, or its content as a dict. Calling it again resumes.

    `options` are the flags of `tipover study`, with underscores. A job that fails does not stop the others: the
    error is raised at the end, after the tables are written.
    """
    refuse_unknown(options, *STUDY_OPTIONS.values())
    own, folder = build(StudyOptions, options), Path(out).expanduser().absolute()
    if (folder / FILE_NAME).exists():
        raise RunError(f"{out} holds a scan. Choose another --out for the study.")
    machine = {
        name: options[name] for name in option_names(MachineOptions, RayOptions) if options.get(name) is not None
    }
    wanted = read_jobs(config, Path(own.data).expanduser(), machine)
    scans = [scan_folder(folder, job.dataset, job.model, name) for job in wanted for name in job.explainers]
    inputs = [config, *(job.source for job in wanted), *(job.data for job in wanted)]
    check_outputs(study_files(folder), *map(run_files, scans), inputs=inputs)
    jobs = check_jobs(wanted, folder, dry_run=own.dry_run)
    for model in (model_folder(folder, each.job.dataset, each.job.model) for each in jobs if each.must_train):
        refuse_used(model)
        check_outputs(private_files(model), inputs=inputs)
    plan = plan_table(jobs)
    if progress or own.dry_run:
        show_table(plan)
    if own.dry_run:
        return Study(folder, {})
    with locked(folder):
        return Study(folder, _Runner(folder, own.max_minutes, progress=progress).run(jobs))


class _Runner:
    def __init__(self, folder: Path, minutes: float | None, *, progress: bool) -> None:
        self._folder, self._progress = folder, progress
        self._deadline = time.monotonic() + 60 * (minutes or inf)
        self._worked = False
        self._scans: list[Measured] = []
        self._trainings: dict[tuple[str, str], dict[str, Any]] = {}
        self._errors: list[str] = []
        self._awaited: dict[Path, Path] = {}

    def run(self, jobs: Sequence[Checked]) -> dict[str, Any]:
        for checked in jobs:
            self._run_job(checked)
        missing = list(self._errors)
        if (wanted := sum(len(checked.left) for checked in jobs)) > len(self._scans):
            remedy = "Mend what failed, and run it again." if self._errors else "The same command goes on."
            missing.insert(0, f"Only {len(self._scans)} of {wanted} scans are done. {remedy}")
        summary = write_study(self._folder, self._scans, self._trainings, missing) if self._scans else {}
        if self._errors:
            raise RunError(f"{self._errors[0]}\n{missing[0]}")
        if self._awaited:
            raise WaitingForReplies(self._awaited)
        return summary

    def _run_job(self, checked: Checked) -> None:
        job, title = checked.job, f"{checked.job.model} on {checked.job.dataset}"
        model, data = job.source, job.data
        if job.training is not None:
            model = model_folder(self._folder, job.dataset, job.model)
            data = holdout_file(model)
            if checked.must_train:
                if not self._may_work():
                    return
                log.info("Training %s.", title)
                try:
                    train(job.source, job.data, model, progress=self._progress, **job.training)
                except TipoverError as error:
                    self._fail(f"Training {title}", error)
                    return
                log.info("The model is in %s, and its holdout is %s", model, data)
            move_rows_out(model)
            self._trainings[job.dataset, job.model] = read_record(model)
        for name, left in checked.left.items():
            # A finished scan is opened all the same: that is what checks it against the config.
            if not left or self._may_work():
                log.info("Scanning %s with %s.", title, name)
                try:
                    self._scan(checked, name, model, data)
                except OutOfTimeError:
                    return
                except WaitingForReplies as waiting:
                    self._awaited |= waiting.files
                except UnfitExplainer as unfit:
                    remedy = f"Under [models.{job.model}] in the config, set `explainers` to a list without it."
                    self._fail(
                        f"Scanning {title} with {name}", f"The model does not allow it: {unfit.reason}. {remedy}"
                    )
                except TipoverError as error:
                    self._fail(f"Scanning {title} with {name}", error)

    def _scan(self, checked: Checked, explainer: str, model: object, data: object) -> None:
        job = checked.job
        folder = scan_folder(self._folder, job.dataset, job.model, explainer)
        minutes = None if self._deadline == inf else max(self._deadline - time.monotonic(), 1e-3) / 60
        options = job.scanning | {"explainer": job.explainers[explainer], "max_minutes": minutes}
        scan(model, data, folder, progress=self._progress, **options)
        if Run(folder).summary["complete"]:
            with open_store(folder) as store:
                self._scans.append(measure(store, job.dataset, job.model, explainer))

    def _may_work(self) -> bool:
        """Each call of the command gets something done, however short its time."""
        first, self._worked = not self._worked, True
        return first or time.monotonic() < self._deadline

    def _fail(self, doing: str, error: TipoverError | str) -> None:
        self._errors.append(f"{doing} failed. {error}")
        log.warning("%s", self._errors[-1])
