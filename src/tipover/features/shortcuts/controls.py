"""Control edits: as like a cue's as can be, without the cue."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from random import Random

import regex

from tipover.core.edits import Edit, apply_edits
from tipover.core.words import Span, match_case, split_words
from tipover.engine.results import Case
from tipover.features.shortcuts.records import Cue
from tipover.lang.placeholders import cuts_placeholder
from tipover.lang.spelling import word_list, zipf
from tipover.runtime.clock import loading

_MATCHES, _MOST_OWN = 40, 100
_HEAD = 1000
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# Below this, word lists hold little but noise.
_RAREST = 2.5
_CONTROL_MARKS = ",;:-/"


def control_cue(cue: Cue, random: Random, language: str = "en", own_words: Sequence[str] = ()) -> Cue:
    """Each word becomes one as common and as long, in the same case and between the same marks.

    They are taken from the data's `own_words` where the language has no list in that script. A cue of marks alone gets
    as many other marks.
    """
    words = [word for word in split_words(cue.text) if word.text[0].isalnum()]
    if not words:
        mark = random.choice([mark for mark in _CONTROL_MARKS if mark not in cue.text] or "~")
        return replace(cue, text=mark * len(cue.text))
    edits = []
    for word in words:
        small = word.text.lower()
        others = _matches(small, language) or _alike(small, own_words)[:_MOST_OWN] or _matches(small, "en")
        edits.append(Edit(word.start, word.end, match_case(random.choice(others or ["x" * len(small)]), word.text)))
    return replace(cue, text=apply_edits(cue.text, edits))


def words_in(cases: Sequence[Case], language: str) -> list[str]:
    """The words of that language's rows. Those that go with several answers come first, as they say the least."""
    answers = defaultdict(set)
    for case in cases:
        for word in split_words(case.seed.text[: min(case.visible, _HEAD)]) if case.language == language else ():
            answers[word.text.lower()].add(case.prediction.label)
    return sorted(filter(_LETTERS.fullmatch, answers), key=lambda word: -len(answers[word]))


def control_spans(text: str, spans: Sequence[Span], random: Random, visible: int) -> list[Span]:
    """For each span, a run of as many other words of the text, among those nearest to it in length."""
    text = text[:visible]
    free = [word for word in split_words(text) if not any(map(word.touches, spans))]
    chosen: list[Span] = []
    for start, end in spans:
        size = max(1, len(split_words(text[start:end])))
        runs = [(first.start, last.end) for first, last in zip(free, free[size - 1 :], strict=False)]
        runs = [run for run in runs if not any(run[0] < e and run[1] > s for s, e in [*spans, *chosen])]
        runs = [run for run in runs if not cuts_placeholder(text, *run)]
        random.shuffle(runs)
        runs.sort(key=lambda run: abs(run[1] - run[0] - (end - start)))
        if runs:
            chosen.append(random.choice(runs[: max(3, len(runs) // 3)]))
    return chosen


@cache
def words_by_frequency(language: str) -> list[list[str]]:
    """Item i holds the words whose Zipf frequency is 9 - i / 100. Empty for a language with no list."""
    with loading():
        import wordfreq

        return wordfreq.get_frequency_list(name) if (name := word_list(language)) else []


@lru_cache(maxsize=1024)
def _matches(word: str, language: str) -> list[str]:
    if word[0].isdigit():
        return [other for digit in "123456789" if (other := digit * len(word)) != word]
    buckets = words_by_frequency(language)
    own = round(100 * (9 - max(_RAREST, zipf(word, language))))
    found = []
    for index in sorted(range(len(buckets)), key=lambda i: abs(i - own)):
        found += _alike(word, buckets[index])
        if len(found) >= _MATCHES:
            break
    return found


def _alike(word: str, words: Sequence[str]) -> list[str]:
    """Other words of about its length, in its script."""
    slack, script = max(1, len(word) - 10), _script(word)
    near = (w for w in words if abs(len(w) - len(word)) <= slack and w[:4] != word[:4])
    return [w for w in near if _LETTERS.fullmatch(w) and _script(w) == script]


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]
