"""A study's cells. One scan holds those of a data set, a model and an explainer, with every operator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tipover.engine.store import Reader, Timing
from tipover.engine.worker import EXPLAINING
from tipover.features.scan.summary import summarise
from tipover.features.study.calibration import Calibration, ScoredFlip, read_flips
from tipover.features.study.statistics import Place, Rates

Cell = dict[str, Any]


@dataclass(frozen=True)
class Measured:
    dataset: str
    model: str
    explainer: str
    summary: dict[str, Any]
    flips: list[ScoredFlip]
    explaining_seconds: float


def measure(store: Reader, dataset: str, model: str, explainer: str) -> Measured:
    seconds = store.timings().get(EXPLAINING, Timing()).seconds
    return Measured(dataset, model, explainer, summarise(store), read_flips(store), seconds)


def make_cells(scans: Sequence[Measured], calibration: Calibration) -> list[Cell]:
    """Rates are in per cent of the variants, as in the paper. A cell with no variant has no rate, which is not 0."""
    return [_cell(scan, operator, calibration) for scan in scans for operator in scan.summary["operators"]]


def rates_of(cells: Sequence[Cell], column: str = "asr_post") -> Rates:
    return {Place(*(cell[name] for name in Place._fields)): cell[column] for cell in cells if cell[column] is not None}


def percent_columns(name: str, measured: dict[str, Any]) -> dict[str, float | None]:
    """A rate with its interval, as summary.json has it, in three columns."""
    values = (measured["rate"], *(measured["ci"] or (None, None)))
    names = (name, f"{name}_low", f"{name}_high")
    return {name: None if x is None else 100.0 * x for name, x in zip(names, values, strict=True)}


def _cell(scan: Measured, operator: str, calibration: Calibration) -> Cell:
    found, seeds = scan.summary["operators"][operator], scan.summary["seeds"]
    variants = found["variants"]
    retained = sum(calibration.passes(flip) for flip in scan.flips if flip.operator == operator)
    return {
        **Place(scan.dataset, scan.model, scan.explainer, operator)._asdict(),
        **percent_columns("asr_pre", found["success_before_gate"]),
        **percent_columns("asr_post", found["success_after_gate"]),
        "asr_calibrated": 100 * retained / variants if variants else None,
        "seeds": seeds,
        **{name: found[name] for name in ("variants", "flips", "verified")},
        "not_made": sum(found["problems"].values()),
        "seconds": found["seconds"],
        "seconds_to_first_failure": found["seconds_to_first_failure"],
        "explaining_seconds": scan.explaining_seconds,
    }
