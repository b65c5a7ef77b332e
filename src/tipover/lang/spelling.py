"""How common words are, and the slips that people make in them."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile
from math import log10
from random import Random

import regex

from tipover.core.edits import Edit
from tipover.core.language import UNDETERMINED, Language
from tipover.core.words import split_words
from tipover.runtime.clock import loading

# Word lists from the web hold the commonest misspellings too, below this.
_SURELY_A_WORD = 2.4
#: Above this there is only grammar. Words such as "good" come a little below.
_GRAMMAR = 6.4
#: A word without its accents is another word, unless it is this much rarer.
_RARER = 0.3
#: An English term is this common in English, and this much commoner than in the text's language.
_KNOWN_IN_ENGLISH, _LEAD_OF_ENGLISH = 3.3, 0.6
_LISTS = {"sr": "sh", "hr": "sh", "bs": "sh", "no": "nb", "tl": "fil"}
_LONGEST_WORD = 30
_WITHOUT_LIST = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_LATIN, _OTHER_SCRIPT = regex.compile(r"\p{Latin}"), regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)


@cache
def word_list(language: str) -> str | None:
    """The name of the language's list in wordfreq."""
    with loading():
        import wordfreq

        return name if (name := _LISTS.get(language, language)) in wordfreq.available_languages() else None


@cache
def frequencies(language: str, size: str = "best") -> dict[str, float]:
    """Each word's share of all words; empty for a language with no list. The "small" list loads far quicker."""
    with loading():
        import wordfreq

        return wordfreq.get_frequency_dict(name, size) if (name := word_list(language)) else {}


def zipf(word: str, language: str, size: str = "best") -> float:
    """The logarithm of uses in a billion words: 7 for "the", 3 for "shoddy", 0 if unknown."""
    listed, key = frequencies(language, size), word.lower()
    if listed and language != "en" and not (word.isascii() and word.islower()):
        from langcodes import Language as Tag
        from wordfreq.preprocess import preprocess_text

        key = preprocess_text(word, Tag.get(language))
    return 9 + log10(listed.get(key.replace("’", "'"), 1e-9))


def commonest_words(language: str) -> frozenset[str]:
    listed = frequencies(language, "small")
    return frozenset(takewhile(lambda word: 9 + log10(listed[word]) >= _GRAMMAR, listed))


def is_word(word: str, language: Language) -> bool:
    known = language.lower(word) in language.vocabulary or zipf(word, language.code) >= _SURELY_A_WORD
    return known or language.is_rare_word(word) or _is_in_icu(word)


def _is_in_icu(word: str) -> bool:
    """These scripts have no frequency list. ICU keeps a word whole between two others only if its dictionary has it."""
    return bool(_WITHOUT_LIST.match(word)) and [own.text for own in split_words(word * 3)] == [word] * 3


@lru_cache(maxsize=64)
def is_in_another_script(text: str) -> bool:
    """Than Latin. A little is enough, as English terms are long, and names and titles don't count."""
    letters = 0 if text.isascii() else len(_OTHER_SCRIPT.findall(text))
    return letters > 1 and 2 * letters > len(regex.findall(r"(?<!\p{Latin})\p{Ll}(?<=\p{Latin})", text))


def is_english_term(word: str, text: str, language: Language) -> bool:
    """Whether a text in another language has borrowed it. Such a word is left as it is."""
    if language.code == "en" or not _LATIN.match(word):
        return False
    if is_in_another_script(text[:1000]):
        return True
    english, own = zipf(word, "en", "small"), zipf(word, language.code)
    # Short words are shared by chance, which only the language's own list can show.
    could_be = language.code != UNDETERMINED and (len(word) > 4 or word_list(language.code) is not None)
    return could_be and english >= max(_KNOWN_IN_ENGLISH, own + _LEAD_OF_ENGLISH)


def spells_another_word(word: str, slip: str, language: Language) -> bool:
    return any(is_word(part, language) for part in set(slip.split("-")) - set(word.split("-")))


def is_commonest_slip(word: str, slip: str) -> bool:
    """Swapped, dropped and doubled letters are the slips that people make, and read past, most."""
    return len(slip) != len(word) or sorted(slip) == sorted(word)


def is_typed_by_letter(word: str, language: Language) -> bool:
    """And long enough to be known after a slip. Scripts without case say as much in fewer letters."""
    shortest = 3 if word.lower() == word.upper() else 4
    pattern = rf"(?V1)(?:{language.letters}|\u200c)+(?:-\p{{L}}+)*"
    return shortest <= len(word) <= _LONGEST_WORD and bool(regex.fullmatch(pattern, word))


def misspellings(word: str, text: str, language: Language) -> list[str]:
    """Those that are the language's own: by a habit, in another script, or by a mix-up that spells no word."""
    if len(word) > _LONGEST_WORD:
        return []
    found = [other for other in language.by_habit(word) if _is_still(word, other, language)] + language.spellings(word)
    if is_typed_by_letter(word, language) or not regex.match(f"(?V1){language.letters}", word):
        found += [slip for slip in language.slips(word) if not spells_another_word(word, slip, language)]
    return [other for other in dict.fromkeys(found) if other != word and language.suits(other, text)]


def typos(word: str, text: str, language: Language, random: Random) -> Iterator[str]:
    """Every slip in a word of `text` that spells no other word, the likeliest kinds first.

    The language's own come before those of any keyboard, which `random` orders within their kinds.
    """
    own = misspellings(word, text, language)
    yield from own
    if is_typed_by_letter(word, language):
        keyed = slips(word, language)
        random.shuffle(keyed)
        keyed.sort(key=lambda slip: not is_commonest_slip(word, slip))
        yield from (slip for slip in keyed if slip not in own and not spells_another_word(word, slip, language))


def habits(text: str, language: Language) -> list[list[Edit]]:
    """For each of the language's habits, its edit of every word that it changes."""
    if not language.by_habit(""):
        return []
    words = language.words(text)
    return [
        [Edit(w.start, w.end, new) for w, new in zip(words, own, strict=True) if _is_still(w.text, new, language)]
        for own in zip(*(language.by_habit(word.text) for word in words), strict=True)
    ]


def _is_still(word: str, other: str, language: Language) -> bool:
    """Whether another spelling is read as the word. Lists hold "tres" for "très", but "schon" is no "schön"."""
    if other == word or not other:
        return False
    own, theirs = zipf(word, language.code), zipf(other, language.code)
    # A list may fold the two into one, as it does ß and ss.
    return own == theirs > 0 or theirs <= own - _RARER or not is_word(other, language)


def slips(word: str, language: Language) -> list[str]:
    """Two letters swapped, one dropped, one doubled, or the key beside it. The first letter stays."""
    found = (slip for i in range(1, len(word)) for slip in _slips_at(word[:i], word[i], word[i + 1 :], language))
    return [slip for slip in dict.fromkeys(found) if slip != word]


def _slips_at(head: str, letter: str, tail: str, language: Language) -> Iterator[str]:
    """A mark, such as a vowel sign, stays with its letter, so that the word can still be typed and shown."""
    if letter.isalpha() and not letter.isupper():
        bare = not _is_mark(tail[:1])
        if tail[:1].isalpha() and not _is_mark(tail[1:2]):
            yield head + tail[0] + letter + tail[1:]
        if bare and len(head + tail) > 3:
            yield head + tail
        if bare and letter not in (head[-1], tail[:1]):
            yield head + letter * 2 + tail
    elif _is_mark(letter):
        yield head + tail
    else:
        return
    yield from (head + key + tail for key in language.keys_beside.get(letter, "") if _is_mark(key) == _is_mark(letter))


def _is_mark(character: str) -> bool:
    return bool(character) and unicodedata.category(character)[0] == "M"
