"""How much more an edited sentence surprises a language model. A mean over tokens would dilute the damage."""

from collections.abc import Sequence
from math import log, sqrt
from os.path import commonprefix
from typing import TYPE_CHECKING

from tipover.core.records import Variant
from tipover.gate.changes import Change, changes
from tipover.gate.gate import worst
from tipover.helpers.toolkit import Judges
from tipover.lang.spelling import word_list, zipf

if TYPE_CHECKING:
    from tipover.helpers.fluency import Losses

_RAREST, _WITHOUT_A_LIST = 1.5, 5.0
#: A rare word is surprising anywhere, so this much of its rarity is not held against it.
_FORGIVEN = 0.5
_MOST_MOVES = 3


class Surprise:
    """In nats, for the worst sentence. `surprise` is of all of it; `misfit` is of the words after the last edit.

    Several moves in one sentence may add up to more than one could: the search has verified each alone.
    """

    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        texts = [text for variant in variants for change in changes(variant) for text in (change.before, change.after)]
        losses = iter(self._judges.fluency.losses(texts))
        scores = []
        for variant in variants:
            shifts = [_shifts(change, variant.language.code, next(losses), next(losses)) for change in changes(variant)]
            allowed = sqrt(min(_MOST_MOVES, variant.moves))
            surprise, misfit = (worst([shift[i] for shift in shifts], max, default=0.0) / allowed for i in range(2))
            scores.append({"surprise": surprise, "misfit": misfit})
        return scores


def _shifts(change: Change, language: str, before: "Losses", after: "Losses") -> tuple[float, float]:
    forgiven = _FORGIVEN * (_rarity(change.added, language) - _rarity(change.removed, language))
    shared = commonprefix([change.before[::-1], change.after[::-1]])
    ending = len(shared.rstrip("abcdefghijklmnopqrstuvwxyz"))
    misfit = after.since(len(change.after) - ending) - before.since(len(change.before) - ending)
    return after.total - before.total - forgiven, misfit


def _rarity(words: Sequence[str], language: str) -> float:
    usual = _RAREST if word_list(language) else _WITHOUT_A_LIST
    return log(10) * sum(9 - max(usual, zipf(word, language)) for word in words)
