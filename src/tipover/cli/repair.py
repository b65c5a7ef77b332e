"""`tipover repair`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.features.repair.options import REPAIR_OPTIONS


@with_options(**REPAIR_OPTIONS)
def repair(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A hub name or folder; others get rows exported.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="The model's labelled training rows.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the model. The rounds go in DIR.private.")],
    **options: Any,
) -> None:
    """Fine-tune a copy of a model on its failures, or export them as training rows. The same command resumes."""
    from tipover.features.repair.repair import repair
    from tipover.features.repair.terminal import show_rounds
    from tipover.report.console import printable, short_path

    result = repair(model, data, out, **options)
    if result.exported:
        print(printable(f"The extra rows are in {result.exported}. Train on them together with the original data."))
        return
    show_rounds(result.rounds, result.kept)
    if result.work:
        print(printable(f"The rounds, with your rows in them, are in {short_path(result.work)}"))
    if result.model is None:
        print(
            "No round was clearly sturdier than the source at its accuracy, so none was kept. If accuracy fell, test "
            "rounds/N/model with `tipover compare` on rows that the source was not trained on, and to keep it, run "
            "this again with a higher --max-accuracy-loss. If few rows were fixed, start again with more --variants."
        )
        raise typer.Exit(1)
    print(printable(f"The repaired model is in {out}. Test it on fresh rows with `tipover compare`."))
