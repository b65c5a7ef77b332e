"""What the user's data as a whole says about its languages."""

from collections.abc import Sequence
from functools import cached_property

from tipover.core.words import split_words
from tipover.lang.detect import Shares, detect_language, estimate_shares, looks_foreign, prepare_to_detect

#: Below this, foreign rows are strays in an English file, and nothing is loaded for their sake.
_FOREIGN_SHARE = 0.03
_ROWS_FOR_SHARES, _CHARACTERS = 400, 300


class Corpus:
    """A random sample of the data's texts, each with the language that the data gives it, or with ""."""

    def __init__(self, sample: Sequence[tuple[str, str]] = ()) -> None:
        self._sample = sample

    @cached_property
    def is_english(self) -> bool:
        rows = self._sample[:_ROWS_FOR_SHARES]
        if any(code not in ("", "en") for _, code in self._sample):
            return False
        foreign = sum(not code and looks_foreign(text[:_CHARACTERS]) for text, code in rows)
        return foreign <= _FOREIGN_SHARE * len(rows) or self._shares.get("en", 0) >= 1 - _FOREIGN_SHARE

    def prepare_to_detect(self) -> None:
        prepare_to_detect(text for text, code in self._sample[:_ROWS_FOR_SHARES] if not code)

    def language_of(self, text: str) -> str:
        return detect_language(text, None if self.is_english else self._shares)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word.text.lower() for text, _ in self._sample for word in split_words(text))

    @cached_property
    def _shares(self) -> Shares:
        return estimate_shares([text[:_CHARACTERS] for text, _ in self._sample[:_ROWS_FOR_SHARES]])
