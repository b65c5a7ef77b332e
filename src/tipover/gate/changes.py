"""What an edit changed, once differences of typing are set aside."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import regex

from tipover.core.edits import windows
from tipover.core.language import Language
from tipover.core.records import Variant
from tipover.core.words import UNSPACED, spaced_out
from tipover.lang.tidy import as_sentence, tidy

# Kept: words, whole numbers with their signs, question marks, symbols, emoji, faces and the comma of "no, good".
_TOKEN = regex.compile(
    r"(?<=\b(?:no|não|nie|nu|ne|لا|不|ไม่) ?)[,،、]"
    r"|(?<!\w)[:;][-']?[()DP](?!\w)|(?:(?<![\w-])-)?\d++(?:[.,:/]\d++)*+%?|[\p{L}\p{M}]++|[?؟]++|[\p{S}--[`^|~\\]]",
    regex.V1,
)
_OTHER_WIDTH = regex.compile(r"[\uff01-\uffee]+")
_OTHER_DIGIT = regex.compile(r"[\d--[0-9]]", regex.V1)
_FREE_SPACE = regex.compile(rf"(?<=[{UNSPACED}\p{{Hangul}}]) (?=[{UNSPACED}\p{{Hangul}}])")


def plain_words(text: str, language: Language) -> list[str]:
    """Equal for two texts that differ only in case, spacing, width, punctuation, contractions or Markdown."""
    if not text.isascii():
        text = _OTHER_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        text = spaced_out(_OTHER_DIGIT.sub(lambda match: str(int(match[0])), text))
    text = language.spelt_out(tidy(language.lower(text).replace("’", "'")))
    return ["?" if token[0] in "?؟" else token for token in _TOKEN.findall(text)]


def _are_alike(old: list[str], new: list[str], language: Language) -> bool:
    """Spaces are free in some scripts, and capitals may lose something: "ß" comes back as "ss"."""
    old, new = (_FREE_SPACE.sub("", " ".join(words)).split() for words in (old, new))
    return len(old) == len(new) and all(
        a == b or a == language.lower(language.upper(b)) or b == language.lower(language.upper(a))
        for a, b in zip(old, new, strict=True)
    )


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
        if old != new and not _are_alike(old, new, variant.language):
            removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
            found.append(
                Change(as_sentence(before), as_sentence(after), tuple(removed.elements()), tuple(added.elements()))
            )
    return tuple(found)
