"""Drills: lines of short scraps of the training rows, each with a slip or a synonym in one telling word.

A row teaches one word in thirty tokens, and only if the model then errs. A scrap teaches one in six.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice
from math import log
from random import Random

import regex

from tipover.core.edits import Edit
from tipover.core.language import Language
from tipover.core.words import UNSPACED, Span, Word, match_case
from tipover.lang.spelling import (
    is_commonest_slip,
    is_english_term,
    is_typed_by_letter,
    misspellings,
    slips,
    spells_another_word,
)

_SCRAPS_A_LINE = 8
_NEIGHBOURS = (0, 0, 1, 2)
_REACH = 40
#: With None, the word stays, so that the model keeps reading it as it does.
_SHARES: dict[str | None, float] = {"typo": 0.6, "wording": 0.3, None: 0.1}
_WEIGHT_OF_COMMON_SLIPS = 5
_LETTERS = regex.compile(r"[\p{L}\p{M}\u200c-]+")
#: A word, or about as much of a script without spaces.
_WORD = rf"(?:[{UNSPACED}]\X?|\S+)"


@dataclass(frozen=True, slots=True)
class Material:
    """What the model reads of a training row, and the spans of it that must stay."""

    text: str
    label: str
    language: Language
    protected: tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Drill:
    """The model should read `text` alike with and without its `edits`."""

    text: str
    edits: tuple[Edit, ...]


class Drills:
    """False if the rows have no word that the `relations` can edit."""

    def __init__(self, rows: Sequence[Material], relations: Collection[str]) -> None:
        self._kinds = [kind for kind in _SHARES if kind is None or kind in relations]
        self._uses: dict[str, list[tuple[Material, Word]]] = defaultdict(list)
        for row in rows:
            for word in row.language.words(row.text):
                kept = any(map(word.touches, row.protected)) or is_english_term(word.text, row.text, row.language)
                if not kept and _LETTERS.fullmatch(word.text) and word.text.lower() not in row.language.function_words:
                    self._uses[word.text.lower()].append((row, word))
        labels = Counter(row.label for row in rows)
        self._words = list(self._uses)
        self._weights = list(
            accumulate(_weight(Counter(r.label for r, _ in self._uses[w]), labels) for w in self._words)
        )

    def __bool__(self) -> bool:
        uses = (own[0] for own in self._uses.values())
        return any(_others(kind, word.text, row.language) for row, word in uses for kind in self._kinds if kind)

    def draw(self, random: Random) -> Drill:
        text, edits = "", []
        for before, word, other, after in islice(self._scraps(random), _SCRAPS_A_LINE):
            start = len(text) + len(before)
            text += f"{before}{word}{after} "
            edits += [Edit(start, start + len(word), other)] if other != word else []
        return Drill(text.rstrip(), tuple(edits))

    def _scraps(self, random: Random) -> Iterator[tuple[str, str, str, str]]:
        while True:
            row, word = random.choice(self._uses[random.choices(self._words, cum_weights=self._weights)[0]])
            [kind] = random.choices(self._kinds, [_SHARES[kind] for kind in self._kinds])
            if others := _others(kind, word.text, row.language):
                left, right = row.text[max(0, word.start - _REACH) : word.start], row.text[word.end : word.end + _REACH]
                before = regex.findall(rf"{_WORD}\s*", left)[::-1][: random.choice(_NEIGHBOURS)][::-1]
                after = regex.findall(rf"\s*{_WORD}", right)[: random.choice(_NEIGHBOURS)]
                yield "".join(before), word.text, random.choice(others), "".join(after)


def _weight(uses: Counter[str], labels: Counter[str]) -> float:
    """By how much a word tells of a label and, less than in proportion, by how often it is used."""
    odds = (
        (count / labels[label], (uses.total() - count) / max(1, labels.total() - labels[label]))
        for label, count in uses.items()
    )
    telling = max(log((own * labels.total() + 2) / (other * labels.total() + 2)) for own, other in odds)
    return float((max(0.0, telling) + 0.15) * uses.total() ** 0.85)


@cache
def _others(kind: str | None, word: str, language: Language) -> list[str]:
    """Synonyms are those of a word's commonest senses, as a scrap is too short to tell which is meant."""
    if kind is None:
        return [word]
    if kind == "wording":
        return [match_case(other, word) for other in language.synonyms(word)]
    found = slips(word, language) if is_typed_by_letter(word, language) else []
    kept = (slip for slip in found if not spells_another_word(word, slip, language))
    weighted = [slip for slip in kept for _ in range(_WEIGHT_OF_COMMON_SLIPS if is_commonest_slip(word, slip) else 1)]
    return weighted + misspellings(word, word, language) * _WEIGHT_OF_COMMON_SLIPS
