"""Everything in a study's folder but its models and runs is written from those."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tipover.features.study import plots, tables
from tipover.features.study.calibration import calibrate_flips
from tipover.features.study.cells import Measured, make_cells, rates_of
from tipover.features.study.formats import table_files, write_table
from tipover.features.study.layout import CELLS_FILE, FORMAT_VERSION, PLOTS, SUMMARY_FILE, TABLES
from tipover.features.study.page import write_study_page
from tipover.features.study.statistics import compare_cells, headline_ratios
from tipover.writing import kinds
from tipover.writing.documents import write_json
from tipover.writing.outputs import Output, files_in
from tipover.writing.spreadsheet import csv_lines
from tipover.writing.whole import LOCK, LOCK_FILE, remove, write_whole

_TABLE_NAMES = ("accuracy", "explainers", "thresholds", "retained", "success", "timing", "ratios", "comparisons")
_PLOT_NAMES = ("explainers", "thresholds", "success", "comparisons")


def study_files(folder: Path) -> list[Output]:
    """What `write_study` writes."""
    top = {SUMMARY_FILE: kinds.STUDY, CELLS_FILE: kinds.CELLS, "report.html": kinds.STUDY_PAGE, LOCK_FILE: LOCK}
    return [
        *files_in(folder, top),
        *files_in(folder / TABLES, table_files(*_TABLE_NAMES)),
        *files_in(folder / PLOTS, {f"{name}.png": kinds.PLOT for name in _PLOT_NAMES}),
    ]


def write_study(
    folder: Path, scans: Sequence[Measured], trainings: Mapping[tuple[str, str], dict[str, Any]], missing: list[str]
) -> dict[str, Any]:
    """`missing` tells of each scan that the config asks for and that is not among `scans`. Returns study.json."""
    calibration = calibrate_flips([flip for scan in scans for flip in scan.flips])
    cells = make_cells(scans, calibration)
    comparisons = compare_cells(rates_of(cells))
    explainers, success = tables.explainer_table(scans), tables.success_table(cells)
    made = [
        tables.accuracy_table(scans, trainings),
        explainers,
        tables.threshold_table(calibration),
        tables.retained_table(calibration),
        success,
        tables.timing_table(cells),
        tables.ratio_table(headline_ratios(rates_of(cells))),
        tables.comparison_table(comparisons),
    ]
    write_whole(folder / CELLS_FILE, csv_lines([cells[0], *(cell.values() for cell in cells)]))
    for table in made:
        write_table(table, folder / TABLES)
    drawings: dict[str, tuple[Any, Any]] = {
        "explainers": (plots.plot_explainers, explainers.rows and explainers),
        "thresholds": (plots.plot_thresholds, calibration),
        "success": (plots.plot_success, success),
        "comparisons": (plots.plot_comparisons, comparisons),
    }
    drawn = {}
    for name, (draw, content) in drawings.items():
        path = folder / PLOTS / f"{name}.png"
        if content:
            draw(content, path)
            drawn[name] = f"{PLOTS}/{path.name}"
        else:
            remove(path, kinds.PLOT)
    summary = {
        "format_version": FORMAT_VERSION,
        "version": version("tipover"),
        "complete": not missing,
        "notices": [*missing, *_notices(scans, cells)],
        "thresholds": calibration.thresholds,
        "cells": cells,
        "tables": {table.name: asdict(table) for table in made},
        "plots": drawn,
    }
    write_json(folder / SUMMARY_FILE, summary)
    write_study_page(folder)
    return summary


def _notices(scans: Sequence[Measured], cells: Sequence[dict[str, Any]]) -> list[str]:
    notices = [f"{scan.model} on {scan.dataset}: {notice}" for scan in scans for notice in scan.summary["notices"]]
    if empty := sum(not cell["variants"] for cell in cells):
        notices.append(f"Cells with no variant, which have no rate and are in no comparison: {empty}.")
    if not any(cell["verified"] for cell in cells):
        notices.append("No cell has a verified failure, so the comparisons show nothing. Scan more rows.")
    return list(dict.fromkeys(notices))
