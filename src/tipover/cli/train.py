"""`tipover train`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.features.train.options import TRAIN_OPTIONS


@with_options(False, **TRAIN_OPTIONS)
def train(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A pretrained model: a hub name or a folder.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="Labelled rows: a file, a folder or a hub data set.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new folder for the model. The holdout goes in DIR.private.")
    ],
    **options: Any,
) -> None:
    """Fine-tune a classifier, keeping a holdout to scan."""
    from tipover.features.train.train import train
    from tipover.report.console import printable, short_path

    training = train(model, data, out, **options)
    summary, holdout = training.summary, short_path(training.holdout)
    for part, accuracy in summary["accuracy"].items():
        rate, (low, high) = accuracy["rate"], accuracy["ci"]
        print(f"Accuracy on {summary['rows'][part]:,} {part} rows: {rate:.1%} (95% interval {low:.1%} to {high:.1%})")
    pair = ["--pair", "pair", *["--pair-first"] * summary["settings"]["pair_first"]] if options.get("pair") else []
    print(printable(f"The model is in {out}, which holds none of your rows. The holdout is {holdout}"))
    print("Test it with:", shlex.join(["tipover", "scan", str(out), holdout, *pair]))
