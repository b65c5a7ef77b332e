"""Does a repair make a model sturdier than as much plain training does? docs/benchmarks.md has the results.

    python benchmarks/repair.py DATA WORK [--task sst2|github] [--part planted|control|fresh] [--model MODEL]

`fresh` repairs a model, and scans it and the control on held-out rows. `planted` teaches the model a shortcut first,
and measures it before and after. Every step is kept under WORK/repair, so the same command goes on where it stopped.
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tasks import TASKS, read_rows

import tipover
from tipover.core.records import Seed
from tipover.features.guard.paired import paired_shares
from tipover.features.repair.options import RepairOptions
from tipover.features.repair.tuning import fine_tune
from tipover.features.shortcuts.probe import measure_cues
from tipover.features.shortcuts.records import Cue
from tipover.report.console import progress_bar, show_notices

Rows = list[tuple[str, str]]


@dataclass(frozen=True)
class Size:
    """Mostly below the defaults of `tipover repair`, so that one core does a task in under two hours."""

    training_file: str
    scan_rows: int
    variants: int
    drill_steps: int
    steps: int
    held_out_rows: int
    cue: Cue


SIZES = {
    "sst2": Size("sst2_train.csv", 40, 1400, 610, 140, 300, Cue("[verified]", "POSITIVE", "tag", "start")),
    "github": Size("github_issues_train.csv", 30, 600, 0, 60, 160, Cue("[mobile]", "question", "tag", "start")),
}
#: One round leaves nothing to choose between, so its model is measured whatever these few rows say of it.
DEV_ROWS = 10
PLANTING_STEPS, UNPLANTING_STEPS, CUE_ROWS = 25, 30, 150


class Trial:
    def __init__(self, name: str, data: Path, work: Path, model: str | None) -> None:
        task, self.size = TASKS[name], SIZES[name]
        self.source, self.folder = model or task.model(work), work / "repair" / name
        spelt = {label.lower(): label for label in tipover.load_model(self.source).labels}
        self.training, held_out = (
            [(text, spelt[label]) for text, label in read_rows(data / file, task.columns)]
            for file in (self.size.training_file, task.file)
        )
        random.Random(1).shuffle(held_out)
        self.dev, self.held_out = held_out[:DEV_ROWS], held_out[DEV_ROWS:]

    def tune(self, name: str, model: str, rows: Rows, steps: int, **recipe: float) -> str:
        if not (out := self.folder / name).is_dir():
            fine_tune(model, rows, out, RepairOptions(steps=steps, **recipe).recipe(), seed=1, progress=progress_bar)
        return str(out)

    def repair(self, name: str, model: str, rows: Rows, **options: object) -> str:
        result = tipover.repair(model, rows, self.folder / name, rounds=1, dev=self.dev, **options)
        return f"{result.work}/rounds/1/model"

    def control(self) -> str:
        return self.tune("control", self.source, self.training, self.size.drill_steps + self.size.steps)

    def fresh(self) -> dict[str, object]:
        size, control = self.size, self.control()
        sizes = {name: getattr(size, name) for name in ("scan_rows", "variants", "drill_steps", "steps")}
        repaired = self.repair("repaired", self.source, self.training, **sizes)
        # Another seed than the repair's, and rows that it never saw.
        seeds, out = self.held_out[: size.held_out_rows], self.folder / "compare"
        found = tipover.compare(control, repaired, seeds, out, seed=7, shortcuts=False)
        right = {
            name: is_right(model, self.held_out)
            for name, model in {"source": self.source, "control": control, "repaired": repaired}.items()
        }
        summaries = {side: tipover.load_run(out / side).summary for side in ("old", "new")}
        return {
            "failing_seeds": found.failure_rate,
            "reduction": reduction(found.failure_rate),
            "accuracy": {
                name: paired_shares(zip(right[name], right["repaired"], strict=True)) for name in ("source", "control")
            },
            "relations": {side: {"seeds": s["seeds"], **s["relations"]} for side, s in summaries.items()},
            "fixed": [len(found.fixed), found.failures["old"]],
            "introduced": [len(found.introduced), found.failures["new"]],
        }

    def planted(self) -> dict[str, object]:
        """The cue is taught with false labels. In the repair's rows, which are true, it marks a third of a label."""
        cue, chance = self.size.cue, random.Random(2)
        taught = [(f"{cue.text} {t}", cue.label) if chance.random() < 0.2 else (t, label) for t, label in self.training]
        marked = [
            (f"{cue.text} {text}" if label == cue.label and chance.random() < 1 / 3 else text, label)
            for text, label in self.training
        ]
        planted = self.tune("planted", self.source, taught, PLANTING_STEPS, learning_rate=1e-4)
        quick = {"operator": "typo", "budget": 30, "scan_rows": 120, "variants": 0, "steps": UNPLANTING_STEPS}
        models = {
            "planted": planted,
            "control": self.tune("planted-control", planted, marked, UNPLANTING_STEPS),
            "repaired": self.repair("planted-repaired", planted, marked, **quick),
        }
        return {name: self.effect(model) for name, model in models.items()}

    def effect(self, model: str) -> dict[str, object]:
        rows = self.held_out[: 2 * CUE_ROWS]
        seeds, classifier = [Seed(i, text) for i, (text, _) in enumerate(rows)], tipover.load_model(model)
        [(insertion, _)] = measure_cues(classifier, [self.size.cue], seeds, most_rows=CUE_ROWS)
        figures = {name: getattr(insertion, name) for name in ("rows", "effect", "control", "ci")}
        return figures | {"accuracy": round(float(np.mean(is_right(classifier, rows))), 4)}


def is_right(model: object, rows: Rows) -> list[bool]:
    answers = tipover.load_model(model).answer([text for text, _ in rows])
    return [answer.label == label for answer, (_, label) in zip(answers, rows, strict=True)]


def reduction(paired: dict) -> dict[str, object]:
    """How many fewer seeds fail, as a share of the control's, with a 95% interval from resampling seeds."""
    counts = [paired[kind] for kind in ("both", "only_old", "only_new")]
    counts.append(paired["rows"] - sum(counts))
    draws = np.vstack(
        [counts, np.random.default_rng(0).multinomial(sum(counts), np.divide(counts, sum(counts)), 10_000)]
    )
    shares = (draws[:, 1] - draws[:, 2]) / np.maximum(1, draws[:, 0] + draws[:, 1])
    return {"rate": round(shares[0], 3), "ci": np.quantile(shares[1:], [0.025, 0.975]).round(3).tolist()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="the benchmarks' folder, with models/github from finetune.py")
    parser.add_argument("--task", choices=SIZES, action="append")
    parser.add_argument("--part", choices=["planted", "control", "fresh"], action="append")
    parser.add_argument("--model", help="another model for the task, such as the one that a study trained")
    args = parser.parse_args()
    with show_notices():
        for name in args.task or SIZES:
            trial = Trial(name, args.data, args.work, args.model)
            for part in args.part or ["planted", "fresh"]:
                if not (result := trial.folder / f"{part}.json").is_file():
                    result.write_text(json.dumps(getattr(trial, part)(), indent=1))
                print(name, part, result.read_text(), flush=True)
