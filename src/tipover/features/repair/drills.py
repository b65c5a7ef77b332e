"""Drills: lines of short scraps of the training rows, each with a slip or a synonym in one telling word.

A row teaches one word in thirty tokens, and only if the model then errs. A scrap teaches one in six.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, chain, cycle, islice
from random import Random
from statistics import fmean

import regex

from tipover.core.edits import Edit
from tipover.core.language import Language
from tipover.core.words import UNSPACED, Span, Word, match_case
from tipover.features.repair.telling import telling_words
from tipover.lang.spelling import is_commonest_slip, is_english_term, typos

_SCRAPS_A_LINE = 8
_NEIGHBOURS = (0, 0, 0, 1, 2)
_REACH, _MOST_WORDS = 40, 5000
#: With None, the word stays, so that the model keeps reading it as it does.
_SHARES: dict[str | None, float] = {"typo": 0.64, "wording": 0.28, "format": 0.03, None: 0.05}
_WEIGHT_OF_COMMON_SLIPS = 2
#: As many uses of an average word are added to those in which a word was weighed.
_PRIOR_USES = 0.2
#: The words' weights add up to this share of their uses.
_WEIGHT_A_USE = 0.35
_LETTERS = regex.compile(r"[\p{L}\p{M}\u200c-]+")
#: A word, or about as much of a script without spaces.
_WORD = rf"(?:[{UNSPACED}]\X?|\S+)"


@dataclass(frozen=True)
class Material:
    """What the model reads of a training row, and the spans of it that must stay."""

    text: str
    label: str
    language: Language
    protected: tuple[Span, ...]

    @cached_property
    def words(self) -> list[Word]:
        """Those that may be edited, but for grammar."""
        language = self.language
        free = (word for word in language.words(self.text) if not any(map(word.touches, self.protected)))
        plain = (word for word in free if language.lower(word.text) not in language.function_words)
        return [w for w in plain if _LETTERS.fullmatch(w.text) and not is_english_term(w.text, self.text, language)]


def telling_in(rows: Iterable[Material]) -> dict[str, float]:
    return telling_words(((word.text for word in row.words), row.label) for row in rows)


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
            for word in row.words:
                self._uses[word.text.lower()].append((row, word))
        self._rows, self.texts = rows, [row.text for row in rows]
        self._turns: dict[tuple[str | None, str, Language], Iterator[str]] = {}
        self.weigh({})

    def __bool__(self) -> bool:
        """Stress and capitals are not worth a drill of their own."""
        uses, kinds = (own[0] for own in self._uses.values()), {"typo", "wording"}.intersection(self._kinds)
        return any(_others(kind, word.text, row.language) for row, word in uses for kind in kinds)

    def weigh(self, leanings: Mapping[int, Sequence[tuple[Span, float]]]) -> None:
        """A word is drawn as often as the model leans on it. `leanings` says how much it does, by row and span."""
        shares: dict[str, list[float]] = defaultdict(list)
        for number, spans in leanings.items():
            words = self._rows[number].words
            own = [sum(share for span, share in spans if word.touches(span)) for word in words]
            for word, share in zip(words, own, strict=True):
                shares[word.text.lower()].append(share / (sum(own) or 1))
        usual = fmean(list(chain.from_iterable(shares.values())) or [0]) or 1
        self._weights: dict[str, float] = {}
        for key, uses in self._uses.items():
            lean = (sum(shares[key]) / usual + _PRIOR_USES) / (len(shares[key]) + _PRIOR_USES)
            self._weights[key] = _WEIGHT_A_USE * len(uses) * lean
        self._words, self._cumulative = list(self._weights), list(accumulate(self._weights.values()))

    def typos(self) -> Iterator[tuple[str, float, list[str]]]:
        """The weightiest words, each with its weight and its slips. Common slips come several times."""
        for key, weight in Counter(self._weights).most_common(_MOST_WORDS if "typo" in self._kinds else 0):
            row, word = self._uses[key][0]
            if slips := _others("typo", word.text, row.language):
                yield word.text, weight, slips

    def draw(self, random: Random) -> Drill:
        text, edits = "", []
        for before, word, other, after in islice(self._scraps(random), _SCRAPS_A_LINE):
            start = len(text) + len(before)
            text += f"{before}{word}{after} "
            edits += [Edit(start, start + len(word), other)] if other != word else []
        return Drill(text.rstrip(), tuple(edits))

    def _scraps(self, random: Random) -> Iterator[tuple[str, str, str, str]]:
        while True:
            row, word = random.choice(self._uses[random.choices(self._words, cum_weights=self._cumulative)[0]])
            [kind] = random.choices(self._kinds, [_SHARES[kind] for kind in self._kinds])
            if others := _others(kind, word.text, row.language):
                left, right = row.text[max(0, word.start - _REACH) : word.start], row.text[word.end : word.end + _REACH]
                before = regex.findall(rf"{_WORD}\s*", left)[::-1][: random.choice(_NEIGHBOURS)][::-1]
                after = regex.findall(rf"\s*{_WORD}", right)[: random.choice(_NEIGHBOURS)]
                # In turn, so that no slip is drawn twice before another is drawn at all.
                if (key := (kind, word.text, row.language)) not in self._turns:
                    self._turns[key] = cycle(random.sample(others, len(others)))
                yield "".join(before), word.text, next(self._turns[key]), "".join(after)


@cache
def _others(kind: str | None, word: str, language: Language) -> list[str]:
    """Synonyms are those of a word's commonest senses, as a scrap is too short to tell which is meant."""
    if kind is None:
        return [word]
    if kind == "wording":
        return [match_case(other, word) for other in language.synonyms(word)]
    if kind == "format":
        return [other for other in (f"*{word}*", language.upper(word)) if other != word]
    found = typos(word, word, language, Random(0))
    return [slip for slip in found for _ in range(_WEIGHT_OF_COMMON_SLIPS if is_commonest_slip(word, slip) else 1)]
