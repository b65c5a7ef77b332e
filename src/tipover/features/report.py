"""Writing a finished folder's report again."""

from os import PathLike
from pathlib import Path

from tipover.engine.store import FILE_NAME, open_store
from tipover.features.guard.page.comparison import write_comparison_page
from tipover.features.guard.stored import COMPARISON_FILE, read_comparison
from tipover.features.scan.run import Run, load_run, write_outputs
from tipover.features.study.layout import SUMMARY_FILE
from tipover.features.study.page import write_study_page
from tipover.writing import kinds
from tipover.writing.outputs import check_outputs, files_in, run_files
from tipover.writing.whole import locked


def write_report(run: Run | str | PathLike[str]) -> Path:
    """Writes report.html of a study, a comparison or a run, and a run's other files too. It needs no model."""
    folder = run.folder if isinstance(run, Run) else Path(run).expanduser().absolute()
    if (folder / SUMMARY_FILE).is_file() and not (folder / FILE_NAME).is_file():
        check_outputs(files_in(folder, {"report.html": kinds.STUDY_PAGE}))
        with locked(folder):
            write_study_page(folder)
    elif (folder / COMPARISON_FILE).is_file() and not (folder / FILE_NAME).is_file():
        check_outputs(files_in(folder, {"report.html": kinds.COMPARISON_PAGE}))
        write_comparison_page(folder, read_comparison(folder))
    else:
        check_outputs(run_files(load_run(folder).folder))
        with locked(folder), open_store(folder) as store:
            write_outputs(store, folder)
    return folder / "report.html"
