"""The same thing in other words."""

from collections.abc import Sequence

import regex

from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.helpers.toolkit import Toolkit
from tipover.relations.wording.degree import degree_moves
from tipover.relations.wording.phrases import phrase_moves
from tipover.relations.wording.synonyms import synonym_moves

_QUOTED = regex.compile(r"""(?<!\S)(?:"[^"\n]{1,120}"|“[^”\n]{1,120}”|``? .{1,120}? ''?(?!\w))""")


class Reword(Operator):
    """Synonyms and modifiers are one operator, so that a variant can combine them."""

    name, relation, languages = "reword", "wording", "english"
    max_moves, share, costly = 3, 6.0, True
    swaps_words = True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        parts = zip(targets, synonym_moves(targets, self._toolkit), strict=True)
        return [Proposal(_in_turn(t, [*synonyms, *phrase_moves(t), *degree_moves(t)])) for t, synonyms in parts]


def _in_turn(target: Target, places: list[list[Move]]) -> list[Move]:
    """The strongest words' moves first, but each word's best before any word's last."""

    def strength(moves: list[Move]) -> int:
        span = moves[0].edits[-1].start, moves[0].edits[-1].end
        return next((i for i, word in enumerate(target.words) if word.touches(span)), 0)

    # Words in quotation marks are a title, or someone else's.
    quoted = [match.span() for match in _QUOTED.finditer(target.text)]
    free = (moves for moves in places if moves and not any(moves[0].edits[-1].touches(span) for span in quoted))
    ranked = sorted(free, key=strength)
    turns = [((i + 2) * (j + 2), i, j) for i, moves in enumerate(ranked) for j in range(len(moves))]
    return [ranked[i][j] for _, i, j in sorted(turns)]
