"""What is true of one language."""

from collections.abc import Mapping
from functools import cached_property

import regex

from tipover.core.edits import Edit
from tipover.core.words import Word, split_words

#: The code of a text whose language is not known.
UNDETERMINED = "und"


class Language:
    """Subclass it and set `code`. As it is, it serves any language by Unicode's rules, and knows none of its words."""

    #: As in ISO 639-1.
    code: str = UNDETERMINED
    #: The rows of its letter keys.
    keyboard: tuple[str, ...] = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
    #: All words are in lower case. While there are no negations, the gate passes no edit that could lose one.
    negations: frozenset[str] = frozenset()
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
        return split_words(text)

    def is_negation(self, word: str) -> bool:
        return word.lower() in self.negations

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
        """Of its commonest senses."""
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
        """The keys to the left and right of each letter, where most slips land."""
        return {key: row[max(0, i - 1) : i] + row[i + 1 : i + 2] for row in self.keyboard for i, key in enumerate(row)}

    def __repr__(self) -> str:
        return f"<Language {self.code}>"


UNKNOWN_LANGUAGE = Language()


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())
