"""`tipover study`, `tipover calibrate` and `tipover stats`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.core.events import log
from tipover.features.study.options import STUDY_OPTIONS

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@with_options(False, **STUDY_OPTIONS)
def study(
    config: Annotated[Path, typer.Argument(metavar="CONFIG.toml", help="The data sets, models and grid.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The study's folder. Default: runs/CONFIG.")] = None,
    **options: Any,
) -> None:
    """Train and scan a grid of data sets, models, explainers and operators. The same command again resumes."""
    from tipover.features.study.formats import StudyTable, show_table
    from tipover.features.study.html import winners
    from tipover.features.study.running import study
    from tipover.report.console import printable

    out = out or Path("runs", config.stem)
    summary = study(config, out, **options).summary
    if summary:
        for table in (summary["tables"][name] for name in ("ratios", "comparisons")):
            if table["rows"]:
                show_table(StudyTable(**table))
        for notice in summary["notices"]:
            log.warning("%s", notice)
        if best := winners(summary["cells"]):
            names = printable(", tied with ".join(bar.name for bar in best))
            print(f"Highest success: {names}. On average {best[0].caption} of its variants are verified failures.")
        else:
            print("There are too few failures to name a best method. Scan more rows.")
        print(f"Open {out / 'report.html'}. The tables and plots of all {len(summary['cells'])} cells are beside it.")
    elif not options.get("dry_run"):
        log.warning("No scan was finished in that time. The same command goes on.")


def calibrate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A study, or a scan made with --preset paper.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the tables and the plot here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find thresholds for the paper's gate at the knees of the curves of retained flips."""
    from tipover.features.study.calibrate import calibrate
    from tipover.features.study.formats import show_table
    from tipover.features.study.tables import threshold_table

    calibration = calibrate(folder, out)
    if as_json:
        print(json.dumps(asdict(calibration)))
    else:
        show_table(threshold_table(calibration))


def stats(
    cells: Annotated[Path, typer.Argument(metavar="CELLS.csv", help="A study's cells.csv, or a table like it.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="The rate to compare.")] = "asr_post",
    as_json: AsJson = False,
) -> None:
    """Compare operators and explainers in pairs: interval, Wilcoxon test and effect size."""
    from tipover.features.study.formats import show_table
    from tipover.features.study.stats import stats
    from tipover.features.study.tables import comparison_table, ratio_table

    found = stats(cells, column=column)
    if as_json:
        print(json.dumps([asdict(comparison) for comparison in found.comparisons], indent=1))
        return
    show_table(comparison_table(found.comparisons, column))
    if found.ratios:
        show_table(ratio_table(found.ratios))
