"""A text and its edits, as pieces that a page shows side by side in one line."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import regex

from tipover.core.edits import Edit
from tipover.core.records import Attribution
from tipover.report.diffs import unmasked

#: Style classes and text. The classes are "del", "ins", "gap", and "for" or "against" with a strength from 1 to 3.
Piece = tuple[str, str]

LINE_END: Piece = ("gap", " ¶ ")
_GAP: Piece = ("gap", "…")
_MOST_EDITS = 40
#: Characters shown of each end of a long edit.
_EDIT_END = 240
_WEAKEST_HEAT = 0.15
_UNSEEN = regex.compile(r"[\p{Cc}\p{Cs}--[\n\t]]", regex.V1)
_LINE_ENDS = regex.compile(r"[\r\n]\s*")
_ODD_SPACE = regex.compile(r"^ +$| {2,}")


def diff_pieces(
    text: str, edits: Sequence[Edit], attribution: Attribution | None, reach: int | None = 240, *, codes: bool = True
) -> list[Piece]:
    """Shows `reach` characters to each side of an edit, or with None the whole text in its own lines.

    With `codes`, what has no shape in an edit is spelt out.
    """
    heat, pieces, position = _Heat(text, attribution, keeps_lines=reach is None), [], 0
    shown = sorted(edits)[: reach and _MOST_EDITS]
    around = len(text) if reach is None else min(reach, 4 * reach // max(1, len(shown)))

    def written(edited: str) -> list[str]:
        ends = [edited[:_EDIT_END], edited[-_EDIT_END:]] if reach and len(edited) > 3 * _EDIT_END else [edited]
        return [_visible(end) for end in ends] if codes else ends

    for number, edit in enumerate(shown):
        pieces += _context(heat, position, edit.start, around * (number > 0), around)
        sides = (
            (f"del {heat.of_span(edit.start, edit.end)}".strip(), text[edit.start : edit.end]),
            ("ins", edit.replacement),
        )
        for classes, edited in sides:
            pieces += [piece for end in written(edited) if end for piece in (_GAP, (classes, end))][1:]
        position = edit.end
    return pieces + ([_GAP] if len(shown) < len(edits) else _context(heat, position, len(text), around, 0))


def is_cut(pieces: Sequence[Piece]) -> bool:
    return _GAP in pieces


def clipped(text: str) -> str:
    return text if len(text) <= 3 * _EDIT_END else f"{text[:_EDIT_END]} … {text[-_EDIT_END:]}"


class _Heat:
    """Each word's score against the text's strongest."""

    def __init__(self, text: str, attribution: Attribution | None, *, keeps_lines: bool) -> None:
        self.text, self._keeps_lines = text, keeps_lines
        scored = list(zip(attribution.words, attribution.scores, strict=True)) if attribution else []
        top = max((abs(score) for _, score in scored), default=0) or 1
        self._spans = sorted((w.start, w.end, score / top) for w, score in scored if abs(score) >= _WEAKEST_HEAT * top)

    def of_span(self, start: int, end: int) -> str:
        strongest = max((score for *_, score in self._within(start, end)), key=abs, default=None)
        return "" if strongest is None else _heat_class(strongest)

    def pieces(self, start: int, end: int) -> Iterator[Piece]:
        for left, right, score in self._within(start, end):
            if left > start:
                yield from self._plain(self.text[start:left])
            yield _heat_class(score), self.text[max(left, start) : min(right, end)]
            start = right
        yield from self._plain(self.text[start:end])

    def _within(self, start: int, end: int) -> Iterator[tuple[int, int, float]]:
        for index in range(bisect_right(self._spans, start, key=lambda span: span[1]), len(self._spans)):
            if self._spans[index][0] >= end or start == end:
                return
            yield self._spans[index]

    def _plain(self, text: str) -> Iterator[Piece]:
        """Line ends become marks, or one issue with its logs would fill the screen."""
        for number, line in enumerate([text] if self._keeps_lines else _LINE_ENDS.split(text)):
            if number:
                yield LINE_END
            if line:
                yield "", line


def _heat_class(score: float) -> str:
    return f"{'for' if score > 0 else 'against'}{1 + (abs(score) > 0.4) + (abs(score) > 0.75)}"


def _context(heat: _Heat, start: int, end: int, head: int, tail: int) -> list[Piece]:
    """Up to `head` characters from the start and `tail` from the end, cut between words where there are any."""
    if end - start <= 1.25 * (head + tail):
        return list(heat.pieces(start, end))
    left = heat.text.rfind(" ", start + head // 2, start + head) + 1 or start + head
    right = heat.text.find(" ", end - tail, end - tail // 2)
    return [*heat.pieces(start, left), _GAP, *heat.pieces(end - tail if right < 0 else right, end)]


def _visible(edited: str) -> str:
    """An edit may be nothing but spacing, or a character with no shape."""
    text = _UNSEEN.sub(lambda match: f"‹U+{ord(match[0]):04X}›", unmasked(edited).replace("\r\n", "\n"))
    return _ODD_SPACE.sub(lambda match: "·" * len(match[0]), text).replace("\n", "¶").replace("\t", "→")
