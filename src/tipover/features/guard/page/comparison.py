"""What the page shows, from a comparison alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tipover.core.records import Failure
from tipover.engine.failures import terms_of
from tipover.features.guard.comparison import ChangedRow, Comparison, change
from tipover.features.guard.comparison_text import CUE_CHANGES, DISPUTED, ROW_TITLES, kinds_of_edit, points
from tipover.features.scan.options import LABEL, LANGUAGE
from tipover.report.diffs import clipped
from tipover.report.figures import percent
from tipover.report.page import render
from tipover.report.pieces import diff_pieces, is_cut
from tipover.report.plots import Bar, share_bar
from tipover.writing import kinds
from tipover.writing.whole import write_whole

PAGE_FILE = "report.html"

# These bound the page's size, whatever the comparison's.
_MOST_LISTED, _LONGEST_TEXT = 300, 4000
_REACH = 120


@dataclass(frozen=True, slots=True)
class Listing:
    """The first `items` of a `total`."""

    title: str
    total: int
    items: list[dict[str, Any]]
    edits: str = ""


def write_comparison_page(folder: Path, comparison: Comparison) -> Path:
    write_whole(folder / PAGE_FILE, comparison_page(comparison, runs=True), kinds.COMPARISON_PAGE)
    return folder / PAGE_FILE


def aborted_page(message: str) -> str:
    return "".join(render(__package__, "aborted.html", message=message))


def comparison_page(comparison: Comparison, *, runs: bool) -> Iterator[str]:
    """With `runs`, it lies beside old/ and new/, and links to their reports."""
    rows = {**comparison.changed_rows, "disputed": comparison.disputed}
    titles = {**ROW_TITLES, "disputed": DISPUTED}
    lists = {
        kind: Listing(titles[kind], len(own), [*map(_row, own[:_MOST_LISTED])], kinds_of_edit(own))
        for kind, own in rows.items()
    }
    lists["introduced"] = _failures("New failures", comparison.introduced, "new", comparison)
    lists["fixed"] = _failures("Fixed failures", comparison.fixed, "old", comparison)
    return render(
        __package__,
        "comparison.html",
        comparison=comparison,
        runs=runs,
        lists=lists,
        labels=sorted({item["label"] for own in lists.values() for item in own.items if item["label"]}),
        # One label or language would only repeat the headline.
        slices={c: own for c, own in comparison.slices.items() if len(own) > 1 or c not in (LABEL, LANGUAGE)},
        cue_changes=CUE_CHANGES,
        change=change,
        points=points,
        share_bars=_share_bars,
        effect_bars=_effect_bars,
    )


def _share_bars(paired: dict[str, Any]) -> list[Bar]:
    return [share_bar(side.title(), paired[side], digits=1) for side in ("old", "new")]


def _effect_bars(old: float, new: float) -> list[Bar]:
    return [Bar("Old", old, percent(old)), Bar("New", new, percent(new))]


def _row(row: ChangedRow) -> dict[str, Any]:
    answers = {"Old": (row.old, row.old_confidence), "New": (row.new, row.new_confidence)}
    return _item(row.row, row.text, row.partner, row.label, row.failure) | {"answers": answers}


def _failures(title: str, failures: Sequence[Failure], side: str, comparison: Comparison) -> Listing:
    """`side` is the model that fails them."""
    items, spelling = [], comparison.labels[side]
    for failure in failures[:_MOST_LISTED]:
        label, answer = (spelling.get(name, name) for name in (failure.label, failure.variant_prediction))
        answers = {side.title(): (answer, failure.scores.get("variant_confidence"))}
        items.append(_item(failure.row, failure.original, failure.partner, label, failure) | {"answers": answers})
    return Listing(title, len(failures), items)


def _item(row: int, text: str, partner: str | None, label: str | None, failure: Failure | None) -> dict[str, Any]:
    pieces = diff_pieces(text, failure.edits if failure else (), None, _REACH if failure else 2 * _REACH)
    return {
        "label": label,
        "pieces": pieces,
        "whole": clipped(text, _LONGEST_TEXT) if is_cut(pieces) else "",
        "partner": partner and clipped(partner, 4 * _REACH),
        "about": [*([failure.relation, *terms_of(failure)] if failure else []), f"row {row}"],
    }
