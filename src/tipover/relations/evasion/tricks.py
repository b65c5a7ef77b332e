"""Ways to write a word so that a person reads it and a tokenizer does not."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import regex

#: Latin letters, and the Cyrillic ones that common fonts draw alike.
CYRILLIC = dict(zip("aceijopsxyABCEHIJKMOPSTX", "асеіјорѕхуАВСЕНІЈКМОРЅТХ", strict=True))
LATIN = {twin: letter for letter, twin in CYRILLIC.items()}
DIGITS = {"o": "0", "e": "3", "i": "1", "a": "4", "s": "5"}
_INVISIBLE = "\u200b"
_VOWELS = "aeiouаеиоу"
#: Other scripts join their letters or build them of several characters, and can't be pulled apart.
_ALPHABETIC = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]+")
_LONGEST_PULLED_APART = 10


@dataclass(frozen=True, slots=True)
class Trick:
    """`write` gives None for a word that it does not suit. More than `most_words` would make a text hard to read."""

    name: str
    write: Callable[[str, Random], str | None]
    most_words: int


def _one_letter(word: str, random: Random, others: Callable[[str], str | None], places: range) -> str | None:
    if not _ALPHABETIC.fullmatch(word) or not (options := [(i, new) for i in places if (new := others(word[i]))]):
        return None
    i, new = random.choice(options)
    return word[:i] + new + word[i + 1 :]


def _look_alike(word: str, random: Random) -> str | None:
    return _one_letter(word, random, (CYRILLIC | LATIN).get, range(len(word) * (len(word) > 1)))


def _digit(word: str, random: Random) -> str | None:
    return _one_letter(word, random, lambda letter: DIGITS.get(letter.lower()), range(1, len(word) - 1))


def _masked(word: str, random: Random) -> str | None:
    """In a short word the gap could be filled in too many ways."""
    places = range(1, (len(word) - 1) * (len(word) > 3))
    return _one_letter(word, random, lambda letter: "*" if letter.lower() in _VOWELS else None, places)


def _invisible(word: str, random: Random) -> str | None:
    letters = regex.findall(r"\X", word)
    # It would break the joins of Arabic letters, which shows.
    if not regex.fullmatch(r"[[\p{L}\p{M}]--\p{Arabic}]+", word, regex.V1):
        return None
    middle = max(1, len(letters) // 2)
    return "".join([*letters[:middle], _INVISIBLE, *letters[middle:]])


def _pulled_apart(mark: str) -> Callable[[str, Random], str | None]:
    return lambda word, _: (
        mark.join(word) if _ALPHABETIC.fullmatch(word) and 2 < len(word) <= _LONGEST_PULLED_APART else None
    )


TRICKS = (
    Trick("look-alike letters", _look_alike, 24),
    Trick("invisible characters", _invisible, 24),
    Trick("look-alike digits", _digit, 8),
    Trick("spaced letters", _pulled_apart(" "), 3),
    Trick("dotted letters", _pulled_apart("."), 5),
    Trick("masked letters", _masked, 3),
)


def reads_as(word: str, written: str) -> bool:
    """Whether it is that word in disguise, with at most one letter hidden."""
    letters = regex.sub(r"[ .\p{Cf}]", "", written)
    if not word or len(letters) != len(word) or letters.count("*") > (len(word) > 3):
        return False
    pairs = zip(word, letters, strict=True)
    return all(new in (old, "*", CYRILLIC.get(old), LATIN.get(old), DIGITS.get(old.lower())) for old, new in pairs)
