"""Measure the gates against people's ratings, and against edits that reverse the label."""

import argparse
import csv
import json
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

import tipover
from tipover.core.intervals import share
from tipover.core.records import Judgement
from tipover.features.scan.planning import make_gate, make_toolkit
from tipover.features.verify.verify import pair_variant

FOLDS, REPEATS = 5, 20
GRID = list(product((0.1, 0.3, 0.5, 0.7, 0.8, 0.9), range(11)))
WANTED_RECALL = 0.53


def read(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(10**7)
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def quality(passed: np.ndarray, valid: np.ndarray) -> dict[str, object]:
    hits = int((passed & valid).sum())
    return {"precision": share(hits, int(passed.sum())), "recall": share(hits, int(valid.sum()))}


def cross_validate(judgements: list[Judgement], valid: np.ndarray) -> dict[str, float]:
    """The two limits are chosen again on four fifths of the pairs, and judged on the other fifth."""
    by_rule = np.array([j.passed or j.reason.startswith(("the meaning", "it reads")) for j in judgements])
    entailment = np.array([j.scores.get("entailment", 1.0) for j in judgements])
    surprise = np.array([j.scores.get("surprise", 0.0) for j in judgements])
    passes = np.array([by_rule & (entailment > least) & (surprise <= most) for least, most in GRID])
    hits = accepted = 0
    for repeat in range(REPEATS):
        folds = np.random.default_rng(repeat).permutation(len(valid)) % FOLDS
        for known in (folds != fold for fold in range(FOLDS)):
            found = (passes & valid & known).sum(1)
            precision, recall = found / (passes & known).sum(1).clip(min=1), found / (valid & known).sum()
            chosen = passes[np.argmax(precision + (recall >= WANTED_RECALL))] & ~known
            hits, accepted = hits + (chosen & valid).sum(), accepted + chosen.sum()
    return {"precision": round(hits / accepted, 4), "recall": round(hits / REPEATS / valid.sum(), 4)}


def measure(data: Path) -> dict[str, object]:
    rows = read(data / "pairs/survey.csv")
    rows = [r for r in rows if r["human_valid"] == "1" or "0" in (r["label_preserved"], r["fluent"])]
    valid = np.array([row["human_valid"] == "1" for row in rows])
    toolkit = make_toolkit({})
    variants = [pair_variant(row["original"], row["variant"], toolkit) for row in rows]
    judgements = replace(make_gate({}, toolkit), thorough=True).judge(variants)
    flips = tipover.verify_pairs(data / "pairs/label_flips.csv", progress=False)
    return {
        "decided": len(rows),
        "default": quality(np.array([judgement.passed for judgement in judgements]), valid),
        "cross_validated": cross_validate(judgements, valid),
        "paper_as_published": quality(np.array([row["paper_gate_accepts"] in ("1", "True") for row in rows]), valid),
        "label_flips_passed": share(sum(judgement.passed for judgement in flips), len(flips)),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    print(json.dumps(measure(parser.parse_args().data), indent=2))
