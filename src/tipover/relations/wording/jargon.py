"""What a sample of the user's rows shows about their words."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log10

import regex

from tipover.core.words import split_words
from tipover.lang.en import ENGLISH, english
from tipover.lang.spelling import zipf

_ROWS_OF_A_TERM, _ROWS_OF_A_COMPOUND = 3, 2
#: A term is ten to the power of this times as common in the rows as in English at large.
_COMMONER = 1.2
_STEM = 5


class Jargon:
    """All words are taken in lower case."""

    def __init__(self, examples: Sequence[tuple[str, str]]) -> None:
        self._rows: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._size = 0
        for text in {text.lower() for text, _ in examples}:
            words = [word.text for word in split_words(text)]
            self._size += len(words)
            self._rows.update(set(words))
            self._pairs.update({pair for pair in pairwise(words) if english.FIXED_WORDS.isdisjoint(pair)})
        names = " ".join({label for _, label in examples})
        self._stems = {word.lower()[:_STEM] for word in regex.findall(r"\p{Lu}?\p{Ll}+|\p{Lu}+", names)}

    def is_term(self, word: str) -> bool:
        """Like "statement" at a bank, it has one meaning here, and a thesaurus can't know which."""
        rows = self._rows[word]
        return rows >= _ROWS_OF_A_TERM and 9 + log10(rows / self._size) - zipf(word, ENGLISH.code) >= _COMMONER

    def is_used(self, word: str) -> bool:
        return word in self._rows

    def is_compound(self, first: str, second: str) -> bool:
        return self._pairs[first, second] >= _ROWS_OF_A_COMPOUND

    def names_a_label(self, word: str) -> bool:
        """Such a word may be all that tells two labels apart."""
        return word[:_STEM] in self._stems
