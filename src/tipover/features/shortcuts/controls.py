"""Control edits: as like a cue's as can be, without the cue."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from random import Random

from tipover.core.edits import Edit, apply_edits
from tipover.core.words import Span, match_case, split_words
from tipover.features.shortcuts.records import Cue
from tipover.lang.placeholders import cuts_placeholder
from tipover.lang.spelling import zipf
from tipover.runtime.clock import loading

_MATCHES = 40
# Below this, word lists hold little but noise.
_RAREST = 2.5
_CONTROL_MARKS = ",;:-/"


def control_cue(cue: Cue, random: Random, language: str = "en") -> Cue:
    """Each word becomes one as common and as long, in the same case and between the same marks.

    A cue of marks alone gets as many other marks.
    """
    words = [word for word in split_words(cue.text) if word.text[0].isalnum()]
    if not words:
        mark = random.choice([mark for mark in _CONTROL_MARKS if mark not in cue.text] or "~")
        return replace(cue, text=mark * len(cue.text))
    edits = (Edit(w.start, w.end, match_case(random.choice(_matches(w.text.lower(), language)), w.text)) for w in words)
    return replace(cue, text=apply_edits(cue.text, edits))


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

        known = language in wordfreq.available_languages()
        return wordfreq.get_frequency_list(language) if known else []


@lru_cache(maxsize=1024)
def _matches(word: str, language: str) -> list[str]:
    if word[0].isdigit():
        return [other for digit in "123456789" if (other := digit * len(word)) != word]
    language = language if words_by_frequency(language) else "en"
    buckets = words_by_frequency(language)
    own = round(100 * (9 - max(_RAREST, zipf(word, language))))
    slack, found = max(1, len(word) - 10), []
    for index in sorted(range(len(buckets)), key=lambda i: abs(i - own)):
        found += [w for w in buckets[index] if w.isalpha() and abs(len(w) - len(word)) <= slack and w[:4] != word[:4]]
        if len(found) >= _MATCHES:
            break
    return found or ["x" * len(word)]
