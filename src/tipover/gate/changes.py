"""What an edit changed, once differences of typing are set aside."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import regex

from tipover.core.edits import windows
from tipover.core.language import Language
from tipover.core.records import Variant
from tipover.lang.tidy import as_sentence, tidy

# Kept: words, whole numbers with their signs, question marks, symbols, emoji, faces and the comma of "no, good".
_TOKEN = regex.compile(
    r"(?<=\bno),|(?<!\w)[:;][-']?[()DP](?!\w)|(?:(?<![\w-])-)?\d++(?:[.,:/]\d++)*+%?|[\p{L}\p{M}]++|[?？]++|[\p{S}--[`^|~\\]]",
    regex.V1,
)


def plain_words(text: str, language: Language) -> list[str]:
    """Equal for two texts that differ only in case, spacing, punctuation, contractions or Markdown."""
    text = language.spelt_out(tidy(text.lower().replace("’", "'")))
    return ["?" if token[0] in "?？" else token for token in _TOKEN.findall(text)]


@dataclass(frozen=True, slots=True)
class Change:
    """The sentences around some of a variant's edits, tidied for the helper models, and the words that differ."""

    before: str
    after: str
    removed: tuple[str, ...]
    added: tuple[str, ...]


@lru_cache(maxsize=512)
def changes(variant: Variant) -> tuple[Change, ...]:
    """Places where only the typing differs are left out."""
    found = []
    for before, after in windows(variant.original, variant.edits):
        old, new = plain_words(before, variant.language), plain_words(after, variant.language)
        if old != new:
            removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
            found.append(
                Change(as_sentence(before), as_sentence(after), tuple(removed.elements()), tuple(added.elements()))
            )
    return tuple(found)
