"""`tipover suite` and `tipover replay`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.core.errors import TooLittleEvidence
from tipover.models.options import ModelOptions

MarkdownFile = Annotated[Path | None, typer.Option(metavar="FILE.md", help="Write a summary for a pull request.")]


def suite(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    out: Annotated[Path, typer.Option(metavar="SUITE.jsonl", help="The suite to make, or to add to.")],
) -> None:
    """Freeze a run's failures as regression tests, less those that people rejected."""
    from tipover.features.guard.freeze import make_suite
    from tipover.report.console import printable

    made = make_suite(folder, out)
    removed = f", {made.removed} removed as rejected" if made.removed else ""
    print(printable(f"Cases in {out}: {made.cases} ({made.added} added{removed})."))
    if made.controls:
        print(f"The failures all have one label, so {made.controls} of the cases are unedited rows of other labels.")


@with_options(Model=ModelOptions)
def replay(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A hub name, folder, file, address or py:FILE:NAME.")],
    suite: Annotated[Path, typer.Argument(metavar="SUITE", help="A file made by `tipover suite`.")],
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Known failures. Only others give exit status 1.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Record this model's failures in --baseline.")
    ] = False,
    junit: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Write JUnit XML, a test a case.")] = None,
    markdown: MarkdownFile = None,
    label_map: Annotated[
        str | None, typer.Option(metavar="SUITE=MODEL,…", help="The model's label for each of the suite's.")
    ] = None,
    expectation: Annotated[
        list[str] | None, typer.Option(metavar="py:FILE:NAME", help="One of your own that the suite names. Repeatable.")
    ] = None,
    **options: Any,
) -> None:
    """Run a suite. It needs only the classifier. Exit status 1 if a case fails."""
    from tipover.features.guard.cases import show_replay
    from tipover.features.guard.replay import replay
    from tipover.runtime.plugins import load_object

    for name in expectation or ():
        load_object(name)
    reports: dict[str, Any] = {"junit": junit, "markdown": markdown}
    result = replay(
        model, suite, baseline=baseline, update_baseline=update_baseline, label_map=label_map, **reports, **options
    )
    show_replay(result)
    if result.ruling.outcome == "none":
        raise TooLittleEvidence(result.verdict, result)
    if not result.passed:
        raise typer.Exit(1)
