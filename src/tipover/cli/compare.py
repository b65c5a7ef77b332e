"""`tipover compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.cli.suites import MarkdownFile
from tipover.core.errors import TooLittleEvidence
from tipover.features.scan.options import INNER_SCAN_OPTIONS


def _for_one(side: str, flag: str, metavar: str) -> Any:
    return typer.Option(metavar=metavar, help=f"In place of {flag}, for the {side} model.")


@with_options(**INNER_SCAN_OPTIONS)
def compare(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The model in use, named as for scan.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The model that may replace it.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="Rows that neither was trained on.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep report.html, comparison.json and both runs here. Resumes.")
    ] = None,
    markdown: MarkdownFile = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Give both figures by this column too. Repeatable.")
    ] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Go on with seeds that have broken, so that both runs are whole scans.")
    ] = False,
    old_label_map: Annotated[str | None, _for_one("old", "--label-map", "DATA=MODEL,…")] = None,
    new_label_map: Annotated[str | None, _for_one("new", "--label-map", "DATA=MODEL,…")] = None,
    old_template: Annotated[str | None, _for_one("old", "--template", "TEXT")] = None,
    new_template: Annotated[str | None, _for_one("new", "--template", "TEXT")] = None,
    old_model_url: Annotated[str | None, _for_one("old", "--model-url", "URL")] = None,
    new_model_url: Annotated[str | None, _for_one("new", "--model-url", "URL")] = None,
    **options: Any,
) -> None:
    """Scan two models on the same seeds. Exit status 1 if the new one is worse by more than chance."""
    from tipover.features.guard.compare import compare
    from tipover.features.guard.comparison_text import show_comparison

    maps: dict[str, Any] = {"old_label_map": old_label_map, "new_label_map": new_label_map}
    maps |= {"old_template": old_template, "new_template": new_template}
    maps |= {"old_model_url": old_model_url, "new_model_url": new_model_url}
    try:
        comparison = compare(old, new, data, out, markdown=markdown, by=by or (), thorough=thorough, **maps, **options)
    except TooLittleEvidence as shortage:
        show_comparison(shortage.result, out)
        raise
    show_comparison(comparison, out)
    if comparison.verdict == "worse":
        raise typer.Exit(1)
