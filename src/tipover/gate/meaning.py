"""Entailment both ways, in the sentences around each edit, where the rest of a text can't drown it."""

from collections.abc import Sequence
from math import isnan, nan

from tipover.core.records import Variant
from tipover.gate.changes import Change, changes
from tipover.gate.gate import worst
from tipover.helpers.toolkit import Judges

_DETAIL_WORDS = 3
_LONG_TEXT_WORDS = 30


class LocalEntailment:
    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        pairs = [(change.before, change.after) for variant in variants for change in changes(variant)]
        found = iter(self._judges.entailment.entails([way for pair in pairs for way in (pair, pair[::-1])]))
        scores = []
        for variant in variants:
            ways = [(change, next(found), next(found)) for change in changes(variant)]
            kept = [forth if _is_detail(variant, change) else min(forth, back) for change, forth, back in ways]
            scores.append({"entailment": nan if any(isnan(a + b) for _, a, b in ways) else min(kept, default=1.0)})
        return scores


class LocalContradiction:
    """For synonyms, which the lexicon vouches for. An NLI model calls a word that it does not know neutral."""

    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        pairs = [(change.before, change.after) for variant in variants for change in changes(variant)]
        found = iter(self._judges.entailment.contradicts(pairs))
        shares = [[next(found) for _ in changes(variant)] for variant in variants]
        return [{"contradiction": worst(own, max, default=0.0)} for own in shares]


def _is_detail(variant: Variant, change: Change) -> bool:
    """A few words dropped from a long text leave its label alone, though the text no longer entails them."""
    small = not change.added and len(change.removed) <= _DETAIL_WORDS and len(changes(variant)) <= 2
    return small and len(variant.original.split(maxsplit=_LONG_TEXT_WORDS)) > _LONG_TEXT_WORDS
