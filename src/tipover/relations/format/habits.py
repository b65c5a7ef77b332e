"""Changes to how a text is typed: case, punctuation, spacing, contractions, Markdown and tags."""

import unicodedata
from collections.abc import Iterable, Iterator

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import UNSPACED
from tipover.lang.spelling import is_english_term, zipf
from tipover.lang.tags import find_tags
from tipover.relations.rule import RuleOperator

_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
#: Each is made wherever it can be, as one move: people type a whole text the same way.
_HABITS = (
    (rf"(?<=[\w)] ?)(?: ?[,،](?= \D)|(?<![{UNSPACED}] ?)，)", ""),
    (r"(?m)^#{1,6} +|\*\*(?=\S)|(?<=\S)\*\*", ""),
    (r"(?<=\S)[ \t\r]*\n\s*(?=\w)", " "),
    (r"(?<=\w) (?=[,.;:!?](?:\s|$)|n't\b|'(?:s|re|ve|ll|d|m)\b)", ""),
    (r"(?<=\w ?)'(?=(?:s|t|re|ve|ll|d|m)\b)", "’"),
    (r"’", "'"),
    (r" ?&?#39;", "'"),
    (r"(?<= )--(?= )|[–—]", "-"),
    (r"(?<=\w[.!?]) (?=\p{Lu})", "  "),
    (r"(?<=\S)  +(?=\S)", " "),
    (rf"(?<={_CJK}) (?={_CJK})", ""),
    (rf"(?<={_CJK})[，、]", " "),
    (r"[¿¡]", ""),
    (r"،", ","),
    (r"।", "."),
)
#: Each place is a move of its own.
_SLIPS = (
    (r"(?<=\w) ?[.。।۔](?=\s*\Z)", ("", "...", "!")),
    (rf"(?<=\p{{L}}{{2}})(?<![{UNSPACED}])(?=\Z|\r?\n\r?\n)", (".",)),
    (rf"(?<={_CJK})\Z", ("。",)),
    (r"(?<=\p{Thai}) (?=\p{Thai})", ("",)),
    (r"(?<=\p{L}{2}) ?,(?= \p{L})", ("",)),
    (r"(?<=\p{L}{2}) ?,(?= (?:but|and|though|yet) )", (" -", "...")),
    (r"(?<= )--(?= )|(?<=\p{L}{2} ?);(?= )", (",",)),
    (r"(?<=\b\p{L}{3,})(?<!\b(?:non|pre|mid|anti|semi))-(?=\p{L}{3})", (" ",)),
    (r"(?<=\p{L}{3} )and(?= \p{L}{3})", ("&",)),
    (r"(?<=\w ?)!(?=\s|\Z)", (".", "!!")),
    (r"(?<=\w ?)\?(?=\s|\Z)", ("??",)),
    (rf"(?<={_CJK} ?)？", ("？？",)),
)
_PLACES_PER_SLIP = 3
# Shouting a text is a habit only while it is short.
_LONGEST_SHOUT = 120
_TWO_WIDTHS = ("ja", "zh")
_TO_FULL_WIDTH = ord("０") - ord("0")
_HALF_WIDTH = {ord(unicodedata.normalize("NFKC", chr(code))): code for code in range(ord("ｦ"), ord("ﾟ") + 1)}


class Format(RuleOperator):
    name, relation, max_moves, share = "format", "format", 2, 1.6
    # They have nothing in common, so the first few say little about the rest.
    first_look = 10
    superficial = True

    def moves(self, target: Target) -> list[Move]:
        moves = [Move((Edit(*span, ""),), target.text[slice(*span)].strip()) for span in find_tags(target.text)]
        moves += [_habit(target, (Edit(*m.span(), new) for m in _find(target, old))) for old, new in _HABITS]
        moves += [_habit(target, edits) for edits in (*_widths(target), *_cases(target))]
        for pattern, replacements in _SLIPS:
            places = _nearest(target, [Edit(*match.span(), "") for match in _find(target, pattern)])
            moves += [Move((Edit(place.start, place.end, new),)) for place in places for new in replacements]
        for edits in target.pack.respellings(target.text[: target.visible + 1]):
            moves += [Move((edit,)) for edit in _nearest(target, edits)]
        moves += [
            Move((Edit(w.start, w.end, f"*{w.text}*"),), w.text)
            for w in target.words[:1]
            if _is_plain(target, w.start, w.end) and not is_english_term(w.text, target.text, target.pack)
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
    language, words = target.pack, sorted(target.words, key=lambda word: word.start)
    terms = {word for word in words if is_english_term(word.text, target.text, language)}
    small = [word for word in words if not _needs_its_capitals(word.text, target)]
    changes = [(small, language.lower), (words[:1], language.capitalised), (list(target.words[:1]), language.upper)]
    for chosen, change in changes + [(words, language.upper)] * (len(target.text) <= _LONGEST_SHOUT and not terms):
        kept = (word for word in chosen if word not in terms)
        yield [Edit(word.start, word.end, change(word.text)) for word in kept if change(word.text) != word.text]


def _widths(target: Target) -> Iterator[Iterable[Edit]]:
    """Chinese and Japanese input methods type most marks and digits in two widths, and katakana too."""
    if target.language in _TWO_WIDTHS:
        yield (Edit(*m.span(), unicodedata.normalize("NFKC", m[0])) for m in _find(target, r"[\uff01-\uff9f]+"))
        wide = _find(target, rf"(?<={_CJK})[,?!:;]|(?<![!-~])[0-9]++(?![!-~])")
        yield (Edit(*match.span(), "".join(chr(ord(c) + _TO_FULL_WIDTH) for c in match[0])) for match in wide)
        kana = (
            (m, unicodedata.normalize("NFD", m[0]).translate(_HALF_WIDTH))
            for m in _find(target, "[ァ-ロワヲ-ヴー]{2,}")
        )
        yield (Edit(*match.span(), narrow) for match, narrow in kana)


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
