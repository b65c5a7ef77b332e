"""Thresholds for the paper's gate, at the knees of the curves of retained flips."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tipover.engine.store import Reader, Rows
from tipover.models.extras import import_extra
from tipover.relations.paper.gate import MAX_LOSS_SHIFT, MIN_ENTAILMENT

ALL_OPERATORS = "all"
FEWEST_FLIPS = 100

Score = Literal["entailment", "loss_shift"]

DEFAULTS: dict[Score, float] = {"entailment": MIN_ENTAILMENT, "loss_shift": MAX_LOSS_SHIFT}
# Kneedle needs even steps, and under the wrong shape it gives an end point, not an error.
_GRIDS = {"entailment": np.linspace(0, 1, 101).round(2), "loss_shift": np.linspace(-1, 3, 81).round(2)}
_SHAPES = {"entailment": ("convex", "decreasing"), "loss_shift": ("concave", "increasing")}
# Over the root of the count, this is how far a straight line's sample strays one time in twenty (Kolmogorov).
_NOISE = 1.36
_RESAMPLES = 100


@dataclass(frozen=True, slots=True)
class ScoredFlip:
    operator: str
    scores: dict[str, float]


@dataclass(frozen=True)
class Curve:
    """How many of an operator's flips one score alone retains at each threshold. With no `knee`, `note` says why.

    `ci` is given for all operators together: 95% of the knees of resampled flips lie in it.
    """

    score: Score
    operator: str
    flips: int
    thresholds: list[float]
    retained: list[int]
    knee: float | None
    ci: tuple[float, float] | None
    note: str


@dataclass(frozen=True)
class Calibration:
    """`thresholds` has each score's knee over all operators, or the paper's value where there is none."""

    thresholds: dict[Score, float]
    curves: list[Curve]

    def passes(self, flip: ScoredFlip) -> bool:
        found, limits = flip.scores, self.thresholds
        complete = all(score in found for score in limits)
        return complete and found["entailment"] > limits["entailment"] and found["loss_shift"] <= limits["loss_shift"]


def read_flips(store: Reader) -> list[ScoredFlip]:
    cases = sorted(store.cases(Rows.FLIPPED), key=lambda case: case.seed.row)
    return [ScoredFlip(trial.operator, trial.judgement.scores) for case in cases for trial in case.flips]


def calibrate_flips(flips: Sequence[ScoredFlip]) -> Calibration:
    curves, thresholds = [], {}
    for score, default in DEFAULTS.items():
        scored = [flip for flip in flips if score in flip.scores]
        whole = _curve(score, ALL_OPERATORS, scored, resample=True)
        thresholds[score] = default if whole.knee is None else whole.knee
        curves.append(whole)
        for operator in sorted({flip.operator for flip in scored}):
            curves.append(_curve(score, operator, [flip for flip in scored if flip.operator == operator]))
    return Calibration(thresholds, curves)


def _curve(score: Score, operator: str, flips: Sequence[ScoredFlip], *, resample: bool = False) -> Curve:
    values = np.array([flip.scores[score] for flip in flips], dtype=float)
    knee, ci, note = None, None, ""
    if len(values) < FEWEST_FLIPS:
        note = f"too few flips (under {FEWEST_FLIPS})"
    elif (knee := _knee(score, values)) is None:
        note = "no knee"
    elif resample:
        draws = np.random.default_rng(0)
        knees = (_knee(score, draws.choice(values, len(values))) for _ in range(_RESAMPLES))
        low, high = np.quantile([knee, *(k for k in knees if k is not None)], [0.025, 0.975], method="nearest")
        ci = (float(low), float(high))
    return Curve(
        score, operator, len(values), _GRIDS[score].tolist(), _retained(score, values).tolist(), knee, ci, note
    )


def _retained(score: Score, values: NDArray[np.float64]) -> NDArray[np.int64]:
    at_most = np.searchsorted(np.sort(values), _GRIDS[score], side="right")
    return len(values) - at_most if score == "entailment" else at_most


def _knee(score: Score, values: NDArray[np.float64]) -> float | None:
    """The strongest of Kneedle's knees, if it stands further from the straight line than noise would put it."""
    grid, retained = _GRIDS[score], _retained(score, values)
    if not (span := np.ptp(retained)):
        return None
    curve, direction = _SHAPES[score]
    with warnings.catch_warnings(action="ignore"):
        locator = import_extra("kneed", "study", "Calibration").KneeLocator(
            grid, retained, curve=curve, direction=direction, online=True
        )
    line = np.linspace(retained[0], retained[-1], len(grid))
    bend = dict(zip(grid, (retained - line) / span * (1 if curve == "concave" else -1), strict=True))
    best = max(sorted(locator.all_knees), key=bend.__getitem__, default=None)
    return float(best) if best is not None and bend[best] > _NOISE / np.sqrt(span) else None
