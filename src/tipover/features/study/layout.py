"""What is where in a study's folder."""

from pathlib import Path

from tipover.engine.store import FILE_NAME

FORMAT_VERSION = 1
SUMMARY_FILE, CELLS_FILE = "study.json", "cells.csv"
TABLES, PLOTS = "tables", "plots"


def model_folder(study: Path, dataset: str, model: str) -> Path:
    return study / "models" / dataset / model


def scan_folder(study: Path, dataset: str, model: str, explainer: str) -> Path:
    return study / "runs" / dataset / model / explainer


def scan_folders(study: Path) -> list[Path]:
    return sorted(path.parent for path in study.glob(f"runs/*/*/*/{FILE_NAME}"))
