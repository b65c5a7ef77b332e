"""The paper's tables, from a study's measurements."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from tipover.features.study.calibration import ALL_OPERATORS, DEFAULTS, Calibration
from tipover.features.study.cells import Cell, Measured, percent_columns
from tipover.features.study.formats import StudyTable, Value
from tipover.features.study.statistics import UNGUIDED, Contrast, Place, Ratio

_RATES = [f"{rate}{end}" for rate in ("asr_pre", "asr_post") for end in ("", "_low", "_high")]


def accuracy_table(scans: Sequence[Measured], trainings: Mapping[tuple[str, str], dict[str, Any]]) -> StudyTable:
    rows = []
    for (dataset, model), scan in {(scan.dataset, scan.model): scan for scan in scans}.items():
        training = trainings.get((dataset, model))
        trained = [training["rows"]["train"], training["epochs"]] if training else [None, None]
        dev = training["accuracy"]["dev"] if training else {"rate": None, "ci": None}
        scanned = percent_columns("scanned", scan.summary["accuracy"]).values()
        rows.append([dataset, model, *trained, *percent_columns("dev", dev).values(), *scanned, scan.summary["seeds"]])
    rates = [f"{part}_accuracy{end}" for part in ("dev", "scanned") for end in ("", "_low", "_high")]
    note = "Per cent right on the dev rows and on the rows that were scanned. Seeds are the scanned rows it got right."
    return StudyTable(
        "accuracy", "The models", note, ["dataset", "model", "train_rows", "epochs", *rates, "seeds"], rows
    )


def explainer_table(scans: Sequence[Measured]) -> StudyTable:
    rows = []
    for scan in scans:
        if found := scan.summary["operators"].get("delete"):
            # Under random scores both targets are random words.
            groups = {UNGUIDED: found} if scan.explainer == UNGUIDED else dict(reversed(found["targets"].items()))
            for word, own in groups.items():
                rates = [
                    x for when in ("before", "after") for x in percent_columns("", own[f"success_{when}_gate"]).values()
                ]
                rows.append([scan.dataset, scan.model, scan.explainer, word, own["variants"], *rates])
    note = (
        "Per cent of deletions that flip the model, before and after the gate, by the word deleted: the most positive, "
        "the most negative, or a random one. A good explainer's positive word flips most."
    )
    columns = ["dataset", "model", "explainer", "word", "variants", *_RATES]
    return StudyTable("explainers", "The explainer check", note, columns, rows)


def success_table(cells: Sequence[Cell]) -> StudyTable:
    columns = [*Place._fields, "seeds", "variants", "verified", *_RATES]
    note = "Per cent of variants that flip the model, and that also pass the gate. Intervals count each seed once."
    return StudyTable("success", "Success before and after the gate", note, columns, _picked(cells, columns))


def timing_table(cells: Sequence[Cell]) -> StudyTable:
    groups: dict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        groups[cell["explainer"], cell["operator"]].append(cell)
    rows = []
    for names, own in groups.items():
        firsts = [cell["seconds_to_first_failure"] for cell in own if cell["seconds_to_first_failure"] is not None]
        costs = [_per(own, "seconds", "variants"), _per(own, "explaining_seconds", "seeds")]
        rows.append([*names, len(own), *costs, len(firsts), fmean(firsts) if firsts else None])
    columns = ["explainer", "operator", "cells", "seconds_per_variant", "explaining_per_seed"]
    note = (
        "Seconds to make, ask and verify a variant. Explaining is done once a seed for all operators, and is in no "
        "other column. The first failure is timed to the end of its batch, over the cells that have one."
    )
    return StudyTable("timing", "Time", note, [*columns, "cells_with_failure", "seconds_to_first_failure"], rows)


def threshold_table(calibration: Calibration) -> StudyTable:
    rows: list[list[Value]] = []
    for curve in calibration.curves:
        kept = f"; the default {DEFAULTS[curve.score]:g} is kept" * bool(curve.note and curve.operator == ALL_OPERATORS)
        rows.append([curve.score, curve.operator, curve.flips, curve.knee, *_ends(curve.ci), curve.note + kept])
    chosen = calibration.thresholds
    note = (
        f"Calibrated: entailment above {chosen['entailment']:g} and loss_shift at most {chosen['loss_shift']:g}. "
        f"The paper's gate has {DEFAULTS['entailment']:g} and {DEFAULTS['loss_shift']:g}."
    )
    columns = ["score", "operator", "flips", "knee", "knee_low", "knee_high", "note"]
    return StudyTable("thresholds", "Thresholds by Kneedle", note, columns, rows)


def retained_table(calibration: Calibration) -> StudyTable:
    rows: list[list[Value]] = [
        [curve.score, curve.operator, threshold, retained]
        for curve in calibration.curves
        for threshold, retained in zip(curve.thresholds, curve.retained, strict=True)
    ]
    note = "Flips that one score alone lets through at each threshold."
    return StudyTable("retained", "Retained flips", note, ["score", "operator", "threshold", "retained"], rows)


def comparison_table(comparisons: Sequence[Contrast], rate: str = "asr_post") -> StudyTable:
    rows: list[list[Value]] = [
        [c.method, c.baseline, c.n, c.method_mean, c.baseline_mean, c.difference, *_ends(c.ci), c.p, c.d_z, c.size]
        for c in comparisons
    ]
    columns = ["method", "baseline", "n", "method_mean", "baseline_mean", "difference", "ci_low", "ci_high"]
    note = (
        f"Of {rate}. The interval is a bootstrap over the n pairs. p is a Wilcoxon test, one-sided for the "
        "paper's comparisons and those against random, and two-sided for the rest. It is not corrected for the number "
        "of comparisons; under 5 pairs it can't fall below 0.05."
    )
    return StudyTable("comparisons", "Paired comparisons", note, [*columns, "p", "d_z", "size"], rows)


def ratio_table(ratios: Sequence[Ratio]) -> StudyTable:
    rows: list[list[Value]] = [
        [r.method, r.baseline, r.n, r.method_mean, r.baseline_mean, r.ratio, *_ends(r.ci)] for r in ratios
    ]
    columns = ["method", "baseline", "n", "method_mean", "baseline_mean", "ratio", "ci_low", "ci_high"]
    note = (
        "LLM operators against the rule operators under both explainers is the paper's headline ratio. "
        "The interval resamples the n pairings of a data set and a model."
    )
    return StudyTable("ratios", "Ratios of mean success", note, columns, rows)


def _picked(cells: Iterable[Cell], columns: Sequence[str]) -> list[list[Value]]:
    return [[cell[column] for column in columns] for cell in cells]


def _per(cells: Sequence[Cell], amount: str, count: str) -> float | None:
    total = sum(cell[count] for cell in cells)
    return sum(cell[amount] for cell in cells) / total if total else None


def _ends(interval: tuple[float, float] | None) -> tuple[float | None, float | None]:
    return interval or (None, None)
