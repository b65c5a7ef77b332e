"""`tipover review`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tipover.cli.help import Command, CommandGroup

review = typer.Typer(
    cls=CommandGroup, no_args_is_help=True, help="Let people judge: import verdicts, or run a blind survey."
)


@review.command("import", cls=Command)
def import_(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder, a study's, or a survey's.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Saved verdicts, or raters' answers.")],
) -> None:
    """Read verdicts into a run or a study, or raters' answers into a survey."""
    from tipover.features.review.review import import_files
    from tipover.features.review.terminal import show_raters

    imported = import_files(folder, files)
    if imported.count:
        show_raters(imported.count, imported.replaced)
    else:
        print("Failures confirmed: {confirmed}. Rejected, and no longer counted: {rejected}.".format(**imported.totals))


@review.command(cls=Command)
def export(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Runs' folders, or a study's.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The survey's folder.")],
    task: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A sentence that tells raters what the labels mean.")
    ] = None,
    size: Annotated[int, typer.Option(metavar="N", help="How many variants to draw.")] = 200,
    batch_size: Annotated[int, typer.Option(metavar="N", help="Variants a batch, besides its attention check.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed draws another sample.")] = 0,
) -> None:
    """Write a blind survey of accepted and refused variants: as a page, for Label Studio and for MTurk."""
    from tipover.features.review.review import export_review

    counts = export_review(*runs, out=out, task=task, size=size, batch_size=batch_size, seed=seed)
    print("Variants: {accepted} accepted and {refused} refused by the gate. Batches: {batches}.".format(**counts))
    print(f"Hand out {out / 'survey.html'}, or the label-studio or mturk files beside it. Keep key.json from raters.")


@review.command(cls=Command)
def agreement(
    source: Annotated[Path, typer.Argument(metavar="SURVEY", help="A survey's folder, or a table of votes.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with an interval for each rate.")] = False,
) -> None:
    """Show how well raters agree with each other and with the gate."""
    from tipover.features.review.review import review_agreement
    from tipover.features.review.terminal import show_agreement

    result = review_agreement(source)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        show_agreement(result)
