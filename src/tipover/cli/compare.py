"""`tipover compare`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.cli.suites import MarkdownFile
from tipover.core.errors import TooLittleEvidence
from tipover.features.scan.options import INNER_SCAN_OPTIONS


def _label_map(side: str) -> Any:
    return typer.Option(metavar="DATA=MODEL,…", help=f"In place of --label-map, for the {side} model.")


@with_options(**INNER_SCAN_OPTIONS)
def compare(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The model in use, named as for scan.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The model that may replace it.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="Rows that neither was trained on.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep both runs and comparison.json here, and resume from it.")
    ] = None,
    markdown: MarkdownFile = None,
    old_label_map: Annotated[str | None, _label_map("old")] = None,
    new_label_map: Annotated[str | None, _label_map("new")] = None,
    **options: Any,
) -> None:
    """Scan two models on the same seeds. Exit status 1 if the new one is worse by more than chance."""
    from tipover.features.guard.compare import compare
    from tipover.features.guard.comparison_text import show_comparison

    maps: dict[str, Any] = {"old_label_map": old_label_map, "new_label_map": new_label_map}
    try:
        comparison = compare(old, new, data, out, markdown=markdown, **maps, **options)
    except TooLittleEvidence as shortage:
        show_comparison(shortage.result)
        raise
    show_comparison(comparison)
    if comparison.verdict == "worse":
        raise typer.Exit(1)
