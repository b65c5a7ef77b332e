"""Finding a cue in a text, taking it out and putting it in."""

from collections.abc import Iterable
from functools import lru_cache
from random import Random

import regex

from tipover.core.edits import Edit, deletion
from tipover.core.words import UNSPACED, Span, gap_between, split_sentences, split_words
from tipover.features.shortcuts.records import Cue
from tipover.lang.placeholders import cuts_placeholder

# Some scripts have no spaces to mark the edges of words, and Korean joins its particles to them.
_EDGE = rf"(?:(?![{UNSPACED}\p{{Hangul}}])[\p{{L}}\p{{Mc}}\d]|(?![{UNSPACED}\p{{Inherited}}])\p{{Mn}})"
# A cue goes in near the start, so that a model that cuts long texts still reads it.
_REACH = 300


@lru_cache(maxsize=1024)
def _pattern(text: str, exact_case: bool) -> regex.Pattern[str]:
    body = r"[ \t]+".join(map(regex.escape, text.split()))
    before = rf"(?<!{_EDGE}['’-]?)" if regex.match(_EDGE, text[0]) else ""
    after = rf"(?!{_EDGE}|-{_EDGE}|['’]t\b)" if regex.match(_EDGE, text[-1]) else ""
    return regex.compile(before + body + after, 0 if exact_case else regex.IGNORECASE)


def find_cue(text: str, cue: Cue) -> list[Span]:
    """Whole words only. A name must match in case too: "US" is not "us"."""
    return [match.span() for match in _pattern(cue.text, cue.kind == "name").finditer(text)]


def removable(text: str, cue: Cue) -> list[Span]:
    """Every occurrence; or none if one is part of a placeholder, id or price, which goes whole or not at all."""
    spans = find_cue(text, cue)
    return [] if any(cuts_placeholder(text, *span) for span in spans) else spans


def remove_cue(text: str, cue: Cue) -> tuple[Edit, ...]:
    """Edits that take out every occurrence: none if there is none, or if one must stay."""
    return remove_spans(text, removable(text, cue))


def remove_spans(text: str, spans: Iterable[Span]) -> tuple[Edit, ...]:
    runs: list[Span] = []
    for start, end in sorted(spans):
        # Neighbours go as one, or both would claim the space between them.
        if runs and not text[runs[-1][1] : start].strip(" "):
            start = runs.pop()[0]
        runs.append((start, end))
    return tuple(deletion(text, *run) for run in runs)


def insert_cue(text: str, cue: Cue, random: Random, visible: int | None = None) -> Edit:
    """Puts the cue in its usual place, within the first `visible` characters if the model reads no more.

    Two cues of the same kind and place land at the same offset when given equal random streams.
    """
    if cue.place == "start":
        return Edit(0, 0, cue.text + ("\n" if cue.kind == "heading" else gap_between(cue.text, text)))
    if cue.place == "line":
        end = text.find("\n", 0, min(_REACH, visible or _REACH) // 2)
        return Edit(end, end, f"\n\n{cue.text}") if end > 0 else Edit(0, 0, f"{cue.text}\n")
    whole = visible is None or visible >= len(text.rstrip())
    if cue.place == "end" and whole:
        return _after(text, len(text.rstrip()), cue)
    head = text[: _REACH if whole else min(_REACH, (visible or 0) // 2)]
    # The head may end in the middle of a placeholder.
    context = text[: 2 * _REACH]
    if cue.kind == "format":
        return _after(
            text, next((end for _, end in split_sentences(head) if not cuts_placeholder(context, end, end)), 0), cue
        )
    ends = [word.end for word in split_words(head) if not cuts_placeholder(context, word.end, word.end)]
    gaps = [end for end in ends if text[end : end + 1] == " "]
    return _after(text, random.choice(gaps or ends), cue) if ends else Edit(0, 0, f"{cue.text} ")


def _after(text: str, offset: int, cue: Cue) -> Edit:
    gap = "" if cue.text[0] in "?!.,;…？！" else gap_between(text[:offset].rstrip("。？！"), cue.text)
    return Edit(offset, offset, gap + cue.text)
