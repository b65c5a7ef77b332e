"""Thresholds for the paper's gate, from the flips of a run or a study."""

from os import PathLike
from pathlib import Path

from tipover.core.errors import RunError
from tipover.engine.store import FILE_NAME, open_store
from tipover.features.study.calibration import Calibration, ScoredFlip, calibrate_flips, read_flips
from tipover.features.study.formats import table_files, write_table
from tipover.features.study.layout import scan_folders
from tipover.features.study.plots import plot_thresholds
from tipover.features.study.tables import retained_table, threshold_table
from tipover.writing import kinds
from tipover.writing.outputs import check_outputs, files_in


def calibrate(folder: str | PathLike[str], out: str | PathLike[str] | None = None) -> Calibration:
    """Reads a scan made with the paper preset, or all scans of a study. With `out`, tables and a plot go there."""
    root = Path(folder).expanduser()
    scans = [root] if (root / FILE_NAME).is_file() else scan_folders(root)
    if not scans:
        raise RunError(f"{folder} holds no run and no study. Name the folder given to --out.")
    check_outputs(files_in(out, table_files("thresholds", "retained") | {"thresholds.png": kinds.PLOT}))
    calibration = calibrate_flips([flip for scan in scans for flip in _flips(scan)])
    if out is not None:
        for table in (threshold_table(calibration), retained_table(calibration)):
            write_table(table, Path(out).expanduser())
        plot_thresholds(calibration, Path(out).expanduser() / "thresholds.png")
    return calibration


def _flips(folder: Path) -> list[ScoredFlip]:
    with open_store(folder) as store:
        if store.get("about", {}).get("settings", {}).get("preset", "paper") != "paper":
            raise RunError(
                f"{folder} was scanned with the default gate, which does not give every flip the paper's two scores. "
                "Scan with --preset paper."
            )
        return read_flips(store)
