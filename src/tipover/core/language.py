"""What is true of one language."""

import unicodedata
from collections.abc import Mapping
from functools import cache, cached_property

import regex

from tipover.core.edits import Edit
from tipover.core.keyboards import keys_beside
from tipover.core.words import Word, split_words

#: The code of a text whose language is not known.
UNDETERMINED = "und"

# Elsewhere a mark is a vowel or makes another letter, as in й.
_ACCENT = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}]\p{M}*)\p{M}|(?<=[еЕ])\u0308|(?<=[\p{Arabic}\p{Hebrew}]\p{M}*)(?![\u0653-\u0655])\p{Mn}"
)
_STROKES = str.maketrans("đĐłŁøØıħ", "dDlLoOih")


class Language:
    """Subclass it and set `code`. As it is, it serves any language by Unicode's rules, and knows none of its words."""

    #: As in ISO 639-1.
    code: str = UNDETERMINED
    #: The rows of its letter keys. Other letters lie as on the usual keyboard of their script.
    keyboard: tuple[str, ...] = ()
    #: The letters that are typed a key each, as a pattern.
    letters: str = r"[\p{L}\p{M}--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}]]"
    #: Whether people may type it without its accents.
    drops_accents: bool = True
    #: Other ways in which people spell a whole text, each as swaps of a pattern for a text: "ä>ae ö>oe".
    habits: tuple[str, ...] = ()
    #: Swaps that people make by mistake, in one place.
    mixups: str = ""
    #: Swaps that come before Unicode's own, on the way to upper and to lower case.
    to_upper: str = ""
    to_lower: str = ""
    #: Whether an apostrophe parts two words, as in "l'heure".
    elides: bool = False
    #: Words of the user's data, in lower case. tipover fills it in.
    vocabulary: frozenset[str] = frozenset()
    #: All words are in lower case.
    negations: frozenset[str] = frozenset()
    #: A pattern for words that hold their negation, as a prefix or an ending.
    negated: str = ""
    contrasts: frozenset[str] = frozenset()
    connectives: frozenset[str] = frozenset()
    number_words: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()
    #: The commonest function words, which say nothing by themselves.
    fillers: frozenset[str] = frozenset()
    first_person: frozenset[str] = frozenset()
    second_person: frozenset[str] = frozenset()
    #: If so, a capital does not show a name.
    nouns_have_capitals: bool = False

    def __init__(self, code: str | None = None) -> None:
        self.code = code or self.code

    def recognises(self, text: str) -> bool:
        """For a language that the detector does not know, or takes for another."""
        return False

    def words(self, text: str) -> list[Word]:
        return split_words(regex.sub(r"(?<=\b\p{L}{1,5})['’](?=\p{L}{2})", " ", text) if self.elides else text)

    def upper(self, text: str) -> str:
        return swapped(text, self.to_upper).upper()

    def lower(self, text: str) -> str:
        return swapped(text, self.to_lower).lower()

    def capitalised(self, word: str) -> str:
        """Title case leaves alone a script whose capitals open no word, such as Georgian."""
        first = next((old for old, _ in swaps(self.to_upper) if word.startswith(old)), "")
        return self.upper(first) + word[len(first) :] if first else word[:1].title() + word[1:]

    def is_negation(self, word: str) -> bool:
        word = self.lower(word)
        return word in self.negations or bool(self.negated and regex.fullmatch(self.negated, word))

    def by_habit(self, word: str) -> list[str]:
        """The word as each of the language's habits spells it."""
        return [swapped(word, habit) for habit in self.habits] + ([_bare(word)] if self.drops_accents else [])

    def spellings(self, word: str) -> list[str]:
        """Other ways to write the word that are read as it, whatever else they spell: in kana, say."""
        return []

    def suits(self, word: str, text: str) -> bool:
        """Whether a writer of `text` could type the word, where a language is written in several ways."""
        return True

    def slips(self, word: str) -> list[str]:
        """Mistakes of its own in a word. Those of a keyboard are made for it."""
        places = ((match, new) for old, new in swaps(self.mixups) for match in regex.finditer(old, word))
        return [word[: match.start()] + new + word[match.end() :] for match, new in places]

    def is_rare_word(self, word: str) -> bool:
        """Whether a dictionary has it. A typo must not spell a word, and frequency lists lack the rare ones."""
        return False

    def spelt_out(self, text: str) -> str:
        """A text in lower case, without the contractions and signs that only shorten how it is typed."""
        return text

    def respellings(self, text: str) -> list[list[Edit]]:
        """Other ways to type the same words, such as contractions. A list for each kind."""
        return []

    def synonyms(self, word: str) -> list[str]:
        """Words and phrases that say the same, in its commonest senses."""
        return []

    def parts_of_speech(self, sentence: str) -> Mapping[Word, str]:
        """Universal Dependencies tags. Empty if it has no tagger."""
        return {}

    def is_question(self, text: str) -> bool:
        return bool(regex.search(r"[?？؟¿]", text))

    def is_message(self, text: str) -> bool:
        """Whether it reads as written to someone, like a ticket or an issue."""
        return "\n" in text.strip() and bool(regex.search(r"[#`]", text))

    @cached_property
    def keys_beside(self) -> dict[str, str]:
        return keys_beside(self.keyboard)

    def __repr__(self) -> str:
        return f"<Language {self.code}>"


UNKNOWN_LANGUAGE = Language()


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


@cache
def swaps(listing: str) -> list[tuple[str, str]]:
    """Of "old>new" entries, and of "one=other" entries, which go both ways. An underscore stands for a space."""
    found = []
    for entry in listing.split():
        old, sign, new = regex.split(r"([>=])(?=[^>=]*$)", entry.replace("_", " "))
        found += [(old, new), (new, old)] if sign == "=" else [(old, new)]
    return found


def swapped(text: str, listing: str) -> str:
    for old, new in swaps(listing):
        text = regex.sub(old, new, text)
    return text


def _bare(word: str) -> str:
    bare, accents = _ACCENT.subn("", unicodedata.normalize("NFD", word))
    return (unicodedata.normalize("NFC", bare) if accents else word).translate(_STROKES)
