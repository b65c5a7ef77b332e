"""What a new sentence must keep of the old one, as far as rules can tell."""

from collections.abc import Sequence

import regex

from tipover.core.language import Language
from tipover.core.records import Variant
from tipover.core.rules import Limit
from tipover.core.words import split_sentences
from tipover.gate.changes import changes, plain_words
from tipover.lang.spelling import is_in_another_script

_NUMBER = regex.compile(r"\d++(?:[.,:/]\d++)*+")
_NAME = regex.compile(r"\p{Lu}\p{Ll}[\p{L}\p{M}]*")
_STEM = 5
_MOST_GROWTH, _SLACK = 2.0, 30

LIMITS = (
    Limit("names", "a name changed", at_most=0),
    Limit("numbers", "a number changed", at_most=0),
    Limit("speaker", "another person is speaking", at_most=0),
    Limit("utterance", "a question became a statement, or the other way round", at_most=0),
    Limit("length", "it is far longer or shorter", at_most=0),
)


class Kept:
    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        scores = []
        for variant in variants:
            places = changes(variant)
            before, after = " ".join(place.before for place in places), " ".join(place.after for place in places)
            scores.append(losses(before, after, variant.language))
        return scores


def losses(before: str, after: str, language: Language) -> dict[str, float]:
    """Each counts something that must not happen."""
    shorter, longer = sorted((len(before), len(after)))
    return {
        "names": _missing(names(before, language), after) + _missing(names(after, language), before),
        "numbers": len(set(_NUMBER.findall(before)) ^ set(_NUMBER.findall(after))),
        "speaker": _speaker_changed(before, after, language),
        "utterance": language.is_question(before) != language.is_question(after),
        "length": longer > _MOST_GROWTH * shorter + _SLACK,
    }


def names(text: str, language: Language) -> set[str]:
    """Words with a capital inside a sentence, and English terms in another script. A headline is all capitals."""
    if language.code != "en" and is_in_another_script(text):
        return {word.text for word in language.words(text) if regex.match(r"\p{Latin}{2}", word.text)}
    found: set[str] = set()
    for start, end in split_sentences(text) if not language.nouns_have_capitals else ():
        sentence = text[start:end]
        words = [
            word for word in language.words(sentence)[1:] if not regex.search(r"[:\]\"“-]\s*\Z", sentence[: word.start])
        ]
        capitals = [name[0] for word in words if (name := _NAME.match(word.text))]
        if len(capitals) <= max(2, len(words) / 2):
            found.update(name for name in capitals if name.lower() not in language.function_words)
    return found


def _missing(wanted: set[str], text: str) -> int:
    """By their beginnings, so that "Europe" keeps "European"."""
    return sum(name.casefold()[:_STEM] not in text.casefold() for name in wanted)


def _speaker_changed(before: str, after: str, language: Language) -> bool:
    """The writer's "I" has become "you", or their "you" has become "I"."""
    old, new = set(plain_words(before, language)), set(plain_words(after, language))
    lost_i, lost_you = (bool(old & own and not new & own) for own in (language.first_person, language.second_person))
    new_i, new_you = (bool(new & own and not old & own) for own in (language.first_person, language.second_person))
    return (lost_i and new_you) or (lost_you and new_i)
