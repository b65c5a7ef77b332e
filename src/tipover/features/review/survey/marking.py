"""An item's texts as raters see them: what differs is marked, and a long text is cut down to the part around it."""

from dataclasses import dataclass

from tipover.core.edits import diff_edits
from tipover.features.review.survey.design import Item
from tipover.report.direction import direction
from tipover.report.pieces import LINE_END, Piece, diff_pieces, is_cut

#: Parts of a text, each with whether it is marked.
Parts = list[tuple[bool, str]]

_REACH = 200


@dataclass(frozen=True, slots=True)
class Marked:
    """`whole` is all of the changed text, or empty if nothing was cut."""

    original: Parts
    variant: Parts
    whole: Parts
    direction: str


def mark(item: Item) -> Marked:
    """Nothing is spelt out in codes, as it is in a report: raters judge the text as it reads."""
    edits = diff_edits(item.original, item.variant)
    near, whole = (diff_pieces(item.original, edits, None, reach, codes=False) for reach in (_REACH, None))
    return Marked(
        _without("ins", near), _without("del", near), _without("del", whole) * is_cut(near), direction(item.original)
    )


def _without(side: str, pieces: list[Piece]) -> Parts:
    lines = (("", "\n") if piece == LINE_END else piece for piece in pieces)
    return [(classes in ("del", "ins"), text) for classes, text in lines if classes != side]
