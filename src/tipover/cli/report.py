"""`tipover report`."""

from pathlib import Path
from typing import Annotated

import typer


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Of a run, a comparison or a study.")]) -> None:
    """Write report.html again, and print where it is. It needs no model."""
    from tipover.features.report import write_report

    print(write_report(folder))
