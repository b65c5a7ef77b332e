"""Modifiers, weakened or dropped."""

from collections.abc import Iterator

import regex

from tipover.core.edits import Edit, deletion
from tipover.core.protocols import Move, Target
from tipover.core.words import Word
from tipover.lang.en import english
from tipover.lang.en.opinions import SENTIMENT
from tipover.lang.en.thesaurus import known_classes, leanings
from tipover.lang.en.verdicts import verdicts

_BEFORE_ADJECTIVES = english.COPULAS | {"a", "an", "and", "but", "yet", ""}
_PAIR = regex.compile(r"(?<![\w-])([a-z-]{3,})(?: and| ?,) ([a-z-]{3,})(?![\w-]| ?, | and )")
#: Adverbs that may turn an adjective's lean around.
_TURNING = english.NEGATIONS | {"only", "overly", "supposedly", "seemingly", "potentially", "unintentionally"}
_ADJECTIVES_HEDGED = 2


def degree_moves(target: Target) -> list[list[Move]]:
    """A list of moves for each place. "Not very good" is no stronger than "not good", so negated words are left."""
    words = [word for word in target.words if not _is_negated(target.text, word)]
    adverbs = [_adverb_moves(target.text, word) for word in words]
    hedged = [_hedges(target.text, word) for word in words if _is_a_judgement(word.text, target.label)]
    return [*filter(None, adverbs), *list(filter(None, hedged))[:_ADJECTIVES_HEDGED], *_one_of_two(target)]


def _adverb_moves(text: str, word: Word) -> list[Move]:
    before, after = english.neighbours(text, word.start, word.end)
    if not after or after in ("than", "a", "an") or before in ("the", "so", "how", "as"):
        return []
    stresses = word.text in english.INTENSIFIERS
    colours = word.text.endswith("ly") and known_classes(word.text) == {"ADV"} and word.text not in _TURNING
    edits = []
    if stresses or word.text in english.EMPHASIS or (colours and _is_gradable(after)):
        edits.append(deletion(text, word.start, word.end))
    if stresses and _is_gradable(after):
        edits += [Edit(word.start, word.end, hedge) for hedge in english.HEDGES]
    return [Move(english.mend_article(text, edit), word.text) for edit in edits]


def _hedges(text: str, word: Word) -> list[Move]:
    if english.neighbours(text, word.start, word.end)[0] not in _BEFORE_ADJECTIVES:
        return []
    edits = (Edit(word.start, word.end, f"{hedge} {word.text}") for hedge in english.HEDGES)
    return [Move(english.mend_article(text, edit), word.text) for edit in edits]


def _one_of_two(target: Target) -> Iterator[list[Move]]:
    """Of two adjectives that lean the same way, either is enough."""
    for pair in _PAIR.finditer(target.text, 0, target.visible + 1):
        (start, end), (second, last) = pair.span(1), pair.span(2)
        before = english.neighbours(target.text, start, last)[0]
        if before in english.COPULAS | english.DETERMINERS and leanings().get(pair[1], 0) == leanings().get(pair[2]):
            first_dropped = english.mend_article(target.text, Edit(start, second, ""))
            yield [Move(first_dropped, pair[1]), Move((Edit(end, last, ""),), pair[2])]


def _is_a_judgement(word: str, label: str) -> bool:
    """A fact has no degrees: a payment is never "fairly unsuccessful"."""
    verdict = verdicts().get(word)
    return verdict is not None and _is_gradable(word) and bool(SENTIMENT.fullmatch(label) or not verdict.may_be_fact)


def _is_negated(text: str, word: Word) -> bool:
    return any(map(english.is_negation, text[max(0, word.start - 25) : word.start].split()))


def _is_gradable(word: str) -> bool:
    plain = not known_classes(word) & {"NOUN", "VERB"} or word.endswith(("ing", "ed")) or word in ("good", "bad")
    return word in leanings() and plain and word not in english.HEDGES and not word.startswith(("non", "must"))
