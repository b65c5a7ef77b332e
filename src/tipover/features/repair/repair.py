"""Rounds of scanning training rows, training on what that gives, and judging the result on other rows."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.errors import OptionError, RunError
from tipover.core.events import log, no_progress
from tipover.core.options import build, fixed_options, option_names, refuse_unknown
from tipover.core.records import Seed
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.engine.plan import Plan
from tipover.engine.store import open_store
from tipover.engine.voting import answer_all
from tipover.features.repair import whole_words
from tipover.features.repair.export import SUFFIXES, export_rows
from tipover.features.repair.extra_rows import ExtraRow
from tipover.features.repair.folder import RECORD_FILE, ROWS_FILE, RepairFolder, refuse_foreign
from tipover.features.repair.options import REPAIR_OPTIONS, RepairOptions
from tipover.features.repair.rounds import Round, best_round
from tipover.features.repair.rows import (
    RepairRows,
    as_model_labels,
    divide_rows,
    drill_steps,
    make_drills,
    make_extra_rows,
    mix,
    plan_for,
    suspect_shortcuts,
)
from tipover.features.scan.census import HELD, take_census
from tipover.features.scan.options import INNER_SCAN_OPTIONS
from tipover.features.scan.run import Run
from tipover.features.scan.scan import scan
from tipover.features.shortcuts.probe import measure_cues
from tipover.features.shortcuts.records import Shortcut
from tipover.models.extras import import_extra
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.report.console import progress_bar
from tipover.runtime import plugins
from tipover.writing import kinds
from tipover.writing.outputs import PathName, check_outputs, files_in, named_file

_TRAINABLE_KINDS = ("transformers", "generative")
_BY_HEART = 0.98
_UNTESTED = ("duplicate", "hardly_tested")


@dataclass(frozen=True)
class Repair:
    """`model` is the repaired model's folder, from the round that was `kept`; None if no round beat the source.

    Where rows were `exported` to a file in place of training, there are no rounds. `work` is the folder with the
    scans and the rows, which is never the model's.
    """

    model: Path | None = None
    kept: int = 0
    rounds: tuple[Round, ...] = ()
    exported: Path | None = None
    work: Path | None = None


def repair(model: object, data: object, out: PathName, *, progress: bool = True, **options: Any) -> Repair:
    """Trains a copy of `model` on its failures in `data`, its labelled training rows, and saves it in `out`.

    `options` are the flags of `tipover repair`, with underscores. Calling it again with the same `out` resumes.
    """
    refuse_unknown(options, *REPAIR_OPTIONS.values())
    dev = options.pop("dev", None)  # It may be a DataFrame or a list.
    for group in REPAIR_OPTIONS.values():
        build(group, options)
    own, reading = build(RepairOptions, options), build(DataOptions, options)
    model, folder = fspath(model) if isinstance(model, PathLike) else model, Path(out).expanduser().absolute()
    refuse_foreign(folder, model)
    export, inputs = _export_file(own.export), (model, data, dev)
    check_outputs(
        files_in(folder, {RECORD_FILE: kinds.REPAIR}), named_file("export", export, kinds.EXTRA_ROWS), inputs=inputs
    )
    table = read_data(data, reading)
    for line in table.description:
        log.info("%s", line)
    classifier = load_classifier(model, build(ModelOptions, options))
    named = isinstance(model, str) and not model.startswith(plugins.PREFIX)
    if export is None and not (named and classifier.describe().get("kind") in _TRAINABLE_KINDS):
        log.warning("Only a transformers folder or hub model can be trained here, so the extra rows are exported.")
        export = folder / ROWS_FILE
    if export is None:
        import_extra("accelerate", "train", "Training")
    # Which files are written depends on the kind of model.
    (place := RepairFolder(folder, export)).check(inputs)
    rows = divide_rows(table, reading, dev, judged=export is None)
    options = place.stored_sizes() | {name: value for name, value in options.items() if value is not None}
    settings = fixed_options(build(RepairOptions, options))
    settings |= {"model": classifier.fingerprint(), "data": table.fingerprint}
    settings["dev"] = rows.dev_table.fingerprint if rows.dev else None
    with place.opened(settings):
        job = _Job(place, rows, options, progress)
        return job.train(str(model), classifier) if export is None else job.export(classifier, export)


def _export_file(name: str | None) -> Path | None:
    if name is not None and Path(name).suffix.lower() not in SUFFIXES:
        raise OptionError(f"--export {name} names no format. End it in {', '.join(SUFFIXES)}.")
    return None if name is None else Path(name).expanduser()


class _Job:
    """Each step first looks for its result in the folder."""

    def __init__(self, folder: RepairFolder, rows: RepairRows, options: Mapping[str, Any], progress: bool) -> None:
        self._folder, self._rows, self._options, self._shown = folder, rows, options, progress
        self._own, self._loading = build(RepairOptions, options), build(ModelOptions, options)
        self._seed, self._progress = build(DataOptions, options).seed, progress_bar if progress else no_progress

    def export(self, classifier: Classifier, path: Path) -> Repair:
        run, plan = self._scan_training_rows(classifier, 1), self._plan(classifier)
        others = tuple(op for op in plan.operators if plan.relations[op.name].name != "typo")
        if others != plan.operators and whole_words.reads_whole_words(plan, self._rows.train):
            if not (others or suspect_shortcuts(run)):
                raise RunError(whole_words.ADVICE)
            log.warning("%s", whole_words.ADVICE)
            plan = replace(plan, operators=others)
        extra = self._extra_rows(plan, run, 1)
        export_rows(path, extra, {seed.row: seed for seed in self._rows.train})
        return Repair(exported=path, work=self._folder.work)

    def train(self, source: str, classifier: Classifier) -> Repair:
        rounds: list[Round] = []
        undrilled = source, classifier
        # Rounds that were finished before still count when fewer are asked for.
        last = max(self._own.rounds, len(self._folder.record["steps"]))
        for number in range(1, last + 1):
            log.info("Round %d: scanning training rows.", number)
            run = self._scan_training_rows(classifier, number)
            if not rounds:
                shortcuts = suspect_shortcuts(run)
                rounds.append(self._judge(classifier, 0, shortcuts))
                if self._rows.dev_table is self._rows.table and rounds[0].right >= _BY_HEART * rounds[0].rows:
                    log.warning(
                        "The model seems to know the dev rows by heart, which overstates any loss of accuracy. "
                        "If you have rows that it was not trained on, start again with those as --dev."
                    )
                if drilled := self._drill(source, classifier):
                    # It is this model that is asked what is hard, so that no row is spent on what the drill taught.
                    source, classifier = drilled, load_classifier(drilled, self._loading)
            extra = self._extra_rows(self._plan(classifier), run, number)
            source = self._fine_tune(source, classifier, extra, run, number)
            classifier = load_classifier(source, self._loading)
            rounds.append(self._judge(classifier, number, shortcuts))
            accurate = rounds[-1].keeps_accuracy(rounds[0], self._own.max_accuracy_loss)
            if number < last and self._drilled(number) and not accurate:
                log.warning("The drilled model lost accuracy. Another round starts from the source, with no drill.")
                source, classifier = undrilled
            # A model that was once put in the folder gives way only to a better one.
            kept = best_round(rounds, self._own.max_accuracy_loss).number or self._folder.record.get("kept", 0)
            if kept:
                self._folder.publish(kept)
            self._folder.save(rounds=list(map(asdict, rounds)), kept=kept)
        return Repair(self._folder.path if kept else None, kept, tuple(rounds), work=self._folder.work)

    def _plan(self, classifier: Classifier) -> Plan:
        return plan_for(classifier, self._rows.table, self._options)

    def _scan(self, classifier: Classifier, table: Table, seeds: Sequence[Seed], out: Path, **changes: Any) -> Run:
        names = option_names(*INNER_SCAN_OPTIONS.values())
        options = {name: value for name, value in self._options.items() if name in names} | changes
        scan(classifier, table.part(seed.row for seed in seeds), out, progress=self._shown, **options)
        return Run(out)

    def _scan_training_rows(self, classifier: Classifier, number: int) -> Run:
        seeds = self._rows.for_round(number, self._own.scan_rows)[: self._own.scan_rows]
        return self._scan(classifier, self._rows.table, seeds, self._folder.round(number) / "train")

    def _extra_rows(self, plan: Plan, run: Run, number: int) -> list[ExtraRow]:
        path, counts = self._folder.round(number) / ROWS_FILE, self._folder.record["extra_rows"]
        if str(number) in counts and path.is_file():
            with path.open(encoding="utf-8", newline="\n") as lines:
                return [ExtraRow(record["row"], record["text"], record["source"]) for record in map(json.loads, lines)]
        if not (extra := make_extra_rows(plan, run, self._rows, number, self._own.variants, self._progress)):
            raise RunError(
                f"Round {number} has nothing to train on: no failure, shortcut or variant was found. "
                "Raise --scan-rows or --variants, or check --operator."
            )
        export_rows(path, extra, {seed.row: seed for seed in self._rows.train})
        counts[str(number)] = dict(Counter(row.source for row in extra))
        self._folder.save()
        return extra

    def _drill(self, source: str, classifier: Classifier) -> str | None:
        """The drilled model's folder, if the first round has yet to train one."""
        from tipover.features.repair.tuning import drill_copy

        out, steps = self._folder.round(1) / "drilled", drill_steps(self._own, self._rows)
        if not steps or (self._folder.round(1) / "model").is_dir():
            return None
        if not out.is_dir():
            drills = make_drills(self._plan(classifier), self._rows)
            if not drill_copy(source, drills, out, steps, self._loading, seed=self._seed, progress=self._progress):
                log.info("There is no drill for this model with these rows and operators.")
                return None
        self._folder.save(drill_steps=steps)
        return str(out)

    def _drilled(self, number: int) -> int:
        """The steps of this round's drill."""
        return int(self._folder.record.get("drill_steps", 0)) if number == 1 else 0

    def _fine_tune(self, source: str, classifier: Classifier, extra: list[ExtraRow], run: Run, number: int) -> str:
        from tipover.features.repair.tuning import fine_tune

        out, seed = self._folder.round(number) / "model", self._seed + number
        if not out.is_dir():
            log.info("Round %d: training with %d extra rows.", number, len(extra))
            examples = mix(extra, as_model_labels(self._rows.train, run), classifier, seed)
            fit = fine_tune(
                source, examples, out, self._own.recipe(), self._loading, seed=seed, progress=self._progress
            )
            self._folder.record["steps"][str(number)] = fit.steps
            self._folder.save()
        return str(out)

    def _judge(self, classifier: Classifier, number: int, shortcuts: list[Shortcut]) -> Round:
        log.info("Scanning dev rows with %s.", f"round {number}'s model" if number else "the source model")
        # With a time limit, the rounds would be judged on different rows.
        searched, out = self._rows.dev[: self._own.dev_rows], self._folder.round(number) / "dev"
        run = self._scan(classifier, self._rows.dev_table, searched, out, max_minutes=None, shortcuts=False)
        before, held = _held(self._folder.round(0) / "dev"), _held(out)
        changes = Counter((before[row], held[row]) for row in before.keys() & held.keys())
        dev = as_model_labels(self._rows.dev, run)
        answers = answer_all(classifier, (seed.model_input() for seed in dev), self._progress)
        measured = (
            measure_cues(classifier, [s.as_cue() for s in shortcuts], dev, run_seed=self._seed) if shortcuts else []
        )
        return Round(
            number=number,
            rows=len(dev),
            right=sum(answers[seed.model_input()].label == seed.label for seed in dev),
            searched=len(held),
            failing=len(held) - sum(held.values()),
            shortcuts={
                f"“{shortcut.cue}” for “{shortcut.label}”": next(t.effect for t in tests if t.test == shortcut.test)
                for shortcut, tests in zip(shortcuts, measured, strict=True)
            },
            extra_rows=self._folder.record["extra_rows"].get(str(number), {}),
            steps=self._folder.record["steps"].get(str(number), 0) + self._drilled(number),
            fixed=changes[False, True],
            introduced=changes[True, False],
        )


def _held(scan: Path) -> dict[int, bool]:
    """For each row that was tested, whether the model got it right and it did not break."""
    with open_store(scan) as store:
        rows = take_census(store).rows
    return {row: own.standing == HELD for row, own in rows.items() if own.standing not in _UNTESTED}
