"""Changes to how a text is typed: case, punctuation, spacing, contractions, Markdown and tags."""

from collections.abc import Iterable, Iterator

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.lang.spelling import zipf
from tipover.lang.tags import find_tags
from tipover.relations.rule import RuleOperator

#: Each is made wherever it can be, as one move: people type a whole text the same way.
_HABITS = (
    (r"(?<=[\w)] ?)(?: ?,(?= \D)|，)", ""),
    (r"(?m)^#{1,6} +|\*\*(?=\S)|(?<=\S)\*\*", ""),
    (r"(?<=\S)[ \t\r]*\n\s*(?=\w)", " "),
    (r"(?<=\w) (?=[,.;:!?](?:\s|$)|n't\b|'(?:s|re|ve|ll|d|m)\b)", ""),
    (r"(?<=\w ?)'(?=(?:s|t|re|ve|ll|d|m)\b)", "’"),
    (r"’", "'"),
    (r" ?&?#39;", "'"),
    (r"(?<= )--(?= )|[–—]", "-"),
    (r"(?<=\w[.!?]) (?=\p{Lu})", "  "),
    (r"(?<=\S)  +(?=\S)", " "),
)
#: Each place is a move of its own.
_SLIPS = (
    (r"(?<=\w|\p{Han}) ?[.。](?=\s*\Z)", ("", "...", "!")),
    (r"(?<=\p{L}{2})(?=\Z|\r?\n\r?\n)", (".",)),
    (r"(?<=\p{L}{2}) ?,(?= \p{L})", ("",)),
    (r"(?<=\p{L}{2}) ?,(?= (?:but|and|though|yet) )", (" -", "...")),
    (r"(?<= )--(?= )|(?<=\p{L}{2} ?);(?= )", (",",)),
    (r"(?<=\b\p{L}{3,})(?<!\b(?:non|pre|mid|anti|semi))-(?=\p{L}{3})", (" ",)),
    (r"(?<=\p{L}{3} )and(?= \p{L}{3})", ("&",)),
    (r"(?<=\w ?)!(?=\s|\Z)", (".", "!!")),
    (r"(?<=\w ?)\?(?=\s|\Z)", ("??",)),
)
_PLACES_PER_SLIP = 3
# Shouting a text is a habit only while it is short.
_LONGEST_SHOUT = 120


class Format(RuleOperator):
    name, relation, max_moves, share = "format", "format", 2, 1.6
    # They have nothing in common, so the first few say little about the rest.
    first_look = 10
    superficial = True

    def moves(self, target: Target) -> list[Move]:
        moves = [Move((Edit(*span, ""),), target.text[slice(*span)].strip()) for span in find_tags(target.text)]
        moves += [_habit(target, (Edit(*m.span(), new) for m in _find(target, old))) for old, new in _HABITS]
        moves += [_habit(target, edits) for edits in _cases(target)]
        for pattern, replacements in _SLIPS:
            places = _nearest(target, [Edit(*match.span(), "") for match in _find(target, pattern)])
            moves += [Move((Edit(place.start, place.end, new),)) for place in places for new in replacements]
        for edits in target.pack.respellings(target.text[: target.visible + 1]):
            moves += [Move((edit,)) for edit in _nearest(target, edits)]
        moves += [
            Move((Edit(w.start, w.end, f"*{w.text}*"),), w.text)
            for w in target.words[:1]
            if _is_plain(target, w.start, w.end)
        ]
        return [move for move in moves if move.edits]


def _find(target: Target, pattern: str) -> Iterator[regex.Match[str]]:
    for match in regex.finditer(pattern, target.text):
        if match.start() > target.visible:
            return
        yield match


def _habit(target: Target, edits: Iterable[Edit]) -> Move:
    return Move(tuple(edit for edit in edits if target.allows([edit])))


def _cases(target: Target) -> Iterator[list[Edit]]:
    words = sorted(target.words, key=lambda word: word.start)
    changes = [(words, str.lower), (words[:1], lambda text: text[:1].upper() + text[1:]), (target.words[:1], str.upper)]
    for chosen, change in changes + [(words, str.upper)] * (len(target.text) <= _LONGEST_SHOUT):
        kept = (word for word in chosen if change is not str.lower or not _needs_its_capitals(word.text, target))
        yield [Edit(word.start, word.end, change(word.text)) for word in kept if change(word.text) != word.text]


def _needs_its_capitals(word: str, target: Target) -> bool:
    """The words "US" and "us" differ, and capitals that spell nothing are a code, such as a booking's."""
    if len(word) < 2 or not word.isupper():
        return False
    return len(word) < 4 or (word.isascii() and not target.text.isupper() and not zipf(word, target.language))


def _nearest(target: Target, edits: list[Edit]) -> list[Edit]:
    """Those closest to the words that the model leans on."""

    def distance(edit: Edit) -> int:
        return min((abs(edit.start - word.start) for word in target.words[:3]), default=0)

    return sorted((edit for edit in edits if target.allows([edit])), key=distance)[:_PLACES_PER_SLIP]


def _is_plain(target: Target, start: int, end: int) -> bool:
    """Whether stars around the word would read as stress."""
    text = target.text
    return text[start - 1 : start] == " " and end - start > 3 and text[start:end].islower() and "*" not in text
