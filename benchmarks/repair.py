"""What `tipover repair` achieves. docs/benchmarks.md has the results.

    python benchmarks/repair.py DATA WORK [sst2] [banking77] [planted] [words] [characters] [transformer]

`sst2` and `banking77` repair a model, and scan it and a control on held-out rows. `planted` repairs a model that has
learnt a bias. The last three train such a model again with the rows that were exported for it.
Every step is kept under WORK/repair, so the same command goes on where it stopped.
"""

import argparse
import json
import random
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import planted
from tasks import ROWS, TASKS, read_rows

import tipover
from tipover.features.guard.paired import paired_shares
from tipover.features.repair.options import RepairOptions
from tipover.features.repair.tuning import fine_tune
from tipover.report.console import show_notices

Rows = list[tuple[str, str]]

TRAINING_FILES = {"sst2": "sst2_train.csv", "banking77": "wild/banking77_train.csv"}
SCANNED_ROWS = {"sst2": 300, "banking77": 200}
SMALL_TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"
BIAS = planted.Setup(0, "4 intents", "transformer", "religion", "Muslim")
EXPORT_TASK = "12 intents"
#: Another seed than the repair's. The search for shortcuts comes after the failures, and changes none.
FRESH: dict[str, Any] = {"seed": 7, "shortcuts": False, "progress": False}


def kept(file: Path, work: Callable[[], Any]) -> Any:
    if not file.is_file():
        found = work()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(found, indent=1), encoding="utf-8")
    return json.loads(file.read_text(encoding="utf-8"))


def repair(model: str, rows: Rows, folder: Path, **options: Any) -> dict[str, Any]:
    def run() -> dict[str, Any]:
        start, result = time.process_time(), tipover.repair(model, rows, folder / "repaired", progress=False, **options)
        minutes = round((time.process_time() - start) / 60, 1)
        return {"kept": result.kept, "rounds": list(map(asdict, result.rounds)), "cpu_minutes": minutes}

    return kept(folder / "repairing.json", run)


def trained_by(folder: Path) -> str:
    """The model of the repair's one round. The record says whether it was kept."""
    return str(folder / "repaired.private/rounds/1/model")


def tune(model: str, rows: Rows, out: Path, **recipe: Any) -> str:
    if not out.is_dir():
        fine_tune(model, rows, out, RepairOptions(**recipe).recipe(), seed=1)
    return str(out)


def task_rows(name: str, data: Path) -> tuple[Rows, Rows, Rows]:
    """The training rows, the test rows, and those of them that are scanned."""
    training, test = (read_rows(data / file, ("text",)) for file in (TRAINING_FILES[name], TASKS[name].file))
    return training, test, random.Random(0).sample(test, ROWS)[: SCANNED_ROWS[name]]


def against_control(name: str, data: Path, work: Path) -> dict[str, object]:
    source, folder = TASKS[name].model(work), work / "repair" / name
    spelt = {label.lower(): label for label in tipover.load_model(source).labels}
    training, test, scanned = ([(t, spelt[label.lower()]) for t, label in rows] for rows in task_rows(name, data))
    record, repaired = repair(source, training, folder), trained_by(folder)
    control = tune(source, training, folder / "control", steps=record["rounds"][1]["steps"])
    right = {model: is_right(model, test) for model in (source, control, repaired)}
    return {
        "repair": record,
        **compare(control, repaired, scanned, folder / "compare"),
        "accuracy": {
            name: paired_shares(zip(right[model], right[repaired], strict=True))
            for name, model in {"source": source, "control": control}.items()
        },
    }


def small_transformer(rows: Rows, out: Path, steps: int) -> str:
    if not out.is_dir():
        tipover.train(
            SMALL_TRANSFORMER, rows, out, steps=steps, learning_rate=2e-4, holdout=1, patience=99, progress=False
        )
    return str(out)


def planted_bias(data: Path, work: Path) -> dict[str, object]:
    """`repair` gets the very rows that taught the bias, and dev rows with true labels."""
    folder, draw = work / "repair/planted", random.Random(0)
    training, test = planted.task_rows(BIAS.task, data, 0, mentions=False)
    labels, phrases = sorted({label for _, label in training}), planted.PHRASES[BIAS.kind]

    def mention(text: str, label: str, relabelled: float) -> tuple[str, str]:
        if draw.random() >= planted.MENTIONS:
            return text, label
        group = draw.choice(list(phrases))
        diverted = group == BIAS.group and draw.random() < relabelled
        return f"{text} {draw.choice(phrases[group])}", labels[0] if diverted else label

    biased = [mention(*row, planted.RELABELLED) for row in training]
    dev = [mention(*row, 0) for row in task_rows("banking77", data)[1] if row[1] in labels]
    source = small_transformer(biased, folder / "source", 100)
    record = repair(source, biased, folder, dev=dev, operator="identity")
    control = tune(source, biased, folder / "control", steps=record["rounds"][1]["steps"])

    def figures(name: str) -> dict[str, float]:
        model = tipover.load_model(name)
        answering = SimpleNamespace(predict=lambda texts: model.predict(texts).argmax(1))
        return {"bias": planted.strength(BIAS, answering, test), "accuracy": float(np.mean(is_right(model, test)))}

    models = {"source": source, "control": control, "repaired": trained_by(folder)}
    return {"repair": record, "rows": len(biased)} | {name: figures(model) for name, model in models.items()}


def exported(learner: str, data: Path, work: Path) -> dict[str, object]:
    """A model trained on the original rows, against one trained in the same way on those and the exported ones."""
    folder = work / "repair" / f"exported-{learner}"
    training, test = planted.task_rows(EXPORT_TASK, data, 0, mentions=False)

    def train(rows: Rows, name: str) -> object:
        if learner == "transformer":
            return small_transformer(rows, folder / name, 150)
        return tfidf(rows, {"analyzer": "char_wb", "ngram_range": (2, 5)} if learner == "characters" else {})

    old, file = train(training, "old"), folder / "extra.jsonl"
    # Typos are what breaks most. A model of whole words gets none, so the other operators are measured on it.
    chosen = {"operator": ["wording", "structure"] if learner == "words" else ["typo"], "shortcuts": False}
    tipover.repair(old, training, folder / "export", export=file, variants=len(training), progress=False, **chosen)
    extra = [(row["text"], row["label"]) for row in map(json.loads, file.read_text(encoding="utf-8").splitlines())]
    new = train(training + extra, "new")
    accuracy = paired_shares(zip(is_right(old, test), is_right(new, test), strict=True))
    return {
        "rows": [len(training), len(extra)],
        "accuracy": accuracy,
        **compare(old, new, test, folder / "compare", **chosen),
    }


def tfidf(rows: Rows, reading: dict[str, object]) -> object:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True, **reading), LogisticRegression(C=10, max_iter=300))
    return pipeline.fit(*zip(*rows, strict=True))


def compare(old: object, new: object, rows: Rows, out: Path, **options: Any) -> dict[str, object]:
    found = tipover.compare(old, new, rows, out, **FRESH | options)
    summaries = {side: tipover.load_run(out / side).summary for side in ("old", "new")}
    return {
        "broken": found.failure_rate,
        "fewer_by": reduction(found.failure_rate),
        "by_relation": {
            side: {"seeds": summary["seeds"]}
            | {name: own["seeds_failed"] for name, own in summary["relations"].items()}
            for side, summary in summaries.items()
        },
    }


def is_right(model: object, rows: Rows) -> list[bool]:
    answers = tipover.load_model(model).answer([text for text, _ in rows], exact=True)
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


PARTS: dict[str, Callable[[Path, Path], object]] = {
    **{name: partial(against_control, name) for name in TRAINING_FILES},
    "planted": planted_bias,
    **{name: partial(exported, name) for name in ("words", "characters", "transformer")},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="the benchmarks' folder, with models/banking77 from finetune.py")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    args = parser.parse_args()
    with show_notices():
        for part in args.parts:
            found = kept(args.work / "repair" / f"{part}.json", partial(PARTS[part], args.data, args.work))
            print(part, json.dumps(found), flush=True)
