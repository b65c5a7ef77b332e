"""How common words are, and the slips of a keyboard."""

from functools import cache
from math import log10

from tipover.core.language import Language
from tipover.runtime.clock import loading

# Word lists from the web hold the commonest misspellings too, below this.
_SURELY_A_WORD = 2.4


@cache
def frequencies(language: str, size: str = "best") -> dict[str, float]:
    """Each word's share of all words; empty for a language with no list. The "small" list loads far quicker."""
    with loading():
        import wordfreq

        return wordfreq.get_frequency_dict(language, size) if language in wordfreq.available_languages() else {}


def zipf(word: str, language: str) -> float:
    """The logarithm of uses in a billion words: 7 for "the", 3 for "shoddy", 0 if unknown."""
    return 9 + log10(frequencies(language).get(word.lower().replace("’", "'"), 1e-9))


def is_word(word: str, language: Language) -> bool:
    return zipf(word, language.code) >= _SURELY_A_WORD or language.is_rare_word(word)


def spells_another_word(word: str, slip: str, language: Language) -> bool:
    return any(is_word(part, language) for part in set(slip.split("-")) - set(word.split("-")))


def is_commonest_slip(word: str, slip: str) -> bool:
    """Swapped, dropped and doubled letters are the slips that people make, and read past, most."""
    return len(slip) != len(word) or sorted(slip) == sorted(word)


def slips(word: str, language: Language) -> list[str]:
    """Two letters swapped, one dropped, one doubled, or the key beside it. The first letter stays."""
    found = []
    for i in range(1, len(word)):
        head, letter, tail = word[:i], word[i], word[i + 1 :]
        if letter.isalpha() and letter.islower():
            found += [head + tail[0] + letter + tail[1:]] if tail[:1].isalpha() else []
            found += [head + tail] if len(word) > 4 else []
            found += [head + letter * 2 + tail] if letter not in (head[-1], tail[:1]) else []
            found += [head + key + tail for key in language.keys_beside.get(letter, "")]
    return [slip for slip in dict.fromkeys(found) if slip != word]
