"""Entailment both ways, in the sentences around each edit, where the rest of a text can't drown it."""

from collections.abc import Sequence
from math import inf

from tipover.core.records import Variant
from tipover.gate.changes import Change, changes
from tipover.gate.gate import worst
from tipover.helpers.toolkit import Judges

_DETAIL_WORDS = 3
_LONG_TEXT_WORDS = 30


class LocalEntailment:
    """A variant's places are read in turn, until one scores `enough_to_refuse` or less."""

    def __init__(self, judges: Judges, enough_to_refuse: float = -inf) -> None:
        self._judges, self._enough = judges, enough_to_refuse

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        unread, lowest = list(map(_readings, variants)), [1.0] * len(variants)
        while due := [i for i, own in enumerate(unread) if own and lowest[i] > self._enough]:
            for i, found in zip(due, self._judges.entailment.entails([unread[i].pop(0) for i in due]), strict=True):
                lowest[i] = worst([lowest[i], found], min, default=1.0)
        return [{"entailment": score} for score in lowest]


class LocalContradiction:
    """For synonyms, which the lexicon vouches for. An NLI model calls a word that it does not know neutral."""

    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        pairs = [(change.before, change.after) for variant in variants for change in changes(variant)]
        found = iter(self._judges.entailment.contradicts(pairs))
        shares = [[next(found) for _ in changes(variant)] for variant in variants]
        return [{"contradiction": worst(own, max, default=0.0)} for own in shares]


def _readings(variant: Variant) -> list[tuple[str, str]]:
    """Short sentences with words swapped come first: they cost least, and are the likeliest to say otherwise."""
    places = sorted(changes(variant), key=lambda c: (not (c.added and c.removed), len(c.before) + len(c.after)))
    backwards = [(change.after, change.before) for change in places if not _is_detail(variant, change)]
    return [*((change.before, change.after) for change in places), *backwards]


def _is_detail(variant: Variant, change: Change) -> bool:
    """A few words dropped from a long text leave its label alone, though the text no longer entails them."""
    small = not change.added and len(change.removed) <= _DETAIL_WORDS and len(changes(variant)) <= 2
    return small and len(variant.original.split(maxsplit=_LONG_TEXT_WORDS)) > _LONG_TEXT_WORDS
