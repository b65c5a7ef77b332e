"""A study's report.html."""

from pathlib import Path

from tipover.core.errors import RunError
from tipover.features.study.html import study_page
from tipover.features.study.layout import FORMAT_VERSION, SUMMARY_FILE, scan_folder
from tipover.writing import kinds
from tipover.writing.documents import read_json
from tipover.writing.whole import write_whole


def write_study_page(folder: Path) -> None:
    """From study.json. The caller holds the lock."""
    path = folder / SUMMARY_FILE
    summary = read_json(path)
    if not isinstance(summary, dict) or not isinstance(version := summary.get("format_version"), int):
        raise RunError(f"{path} was not written by tipover. Name the folder given to --out.")
    if version > FORMAT_VERSION:
        raise RunError(f"{path} has format {version}, and this tipover reads up to {FORMAT_VERSION}. Upgrade tipover.")
    scans = [(cell["dataset"], cell["model"], cell["explainer"]) for cell in summary["cells"]]
    reports = {scan: (scan_folder(Path(), *scan) / "report.html").as_posix() for scan in scans}
    write_whole(folder / "report.html", study_page(summary, reports), kinds.STUDY_PAGE)
