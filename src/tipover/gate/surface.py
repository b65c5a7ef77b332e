"""Rules that need no model, for changes that entailment models are known to miss."""

from collections.abc import Callable, Sequence

import regex

from tipover.core.records import Variant
from tipover.gate.changes import changes, plain_words
from tipover.lang.placeholders import placeholder_spans
from tipover.lang.protect import technical_spans
from tipover.lang.tidy import unescaped

_DOUBLED = regex.compile(r"(?i)\b(\p{L}+) \1\b")
_DEBRIS = regex.compile(r"[ĠĊ\ufffd]|\[UNK\]|\w##\w")


class Surface:
    """Each score counts something that must not happen."""

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [
            {
                "negations": _imbalance(variant, variant.language.is_negation),
                "contrasts": _imbalance(variant, variant.language.contrasts.__contains__),
                "numbers": _numbers_swapped(variant),
                "code": _code_reworded(variant),
                "debris": sum(_gained(pattern, variant) for pattern in (_DOUBLED, _DEBRIS)),
            }
            for variant in variants
        ]


class Placeholders:
    """Counts those that an edit spelt differently or wrote into. One that is gone whole is for the other checks."""

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [{"placeholders": len(garbled_placeholders(variant))} for variant in variants]


def garbled_placeholders(variant: Variant) -> list[str]:
    original, text = variant.original, variant.text
    touched = (
        original[start:end]
        for start, end in placeholder_spans(original)
        for edit in variant.edits
        if edit.touches((start, end)) and (edit.replacement or edit.start > start or edit.end < end)
    )
    return [piece for piece in set(touched) if text.count(piece) < original.count(piece)]


def _imbalance(variant: Variant, counts: Callable[[str], bool]) -> int:
    return sum(abs(sum(map(counts, c.added)) - sum(map(counts, c.removed))) for c in changes(variant))


def _numbers_swapped(variant: Variant) -> int:
    def has_number(words: Sequence[str]) -> bool:
        return any(word[-1].isdigit() or word[-1] == "%" or word in variant.language.number_words for word in words)

    return sum(has_number(change.removed) and has_number(change.added) for change in changes(variant))


def _code_reworded(variant: Variant) -> int:
    original, text = unescaped(variant.original), variant.text
    kept = " ".join(plain_words(text, variant.language))
    pieces = {original[start:end] for start, end in technical_spans(original)}
    return sum(piece not in text and " ".join(plain_words(piece, variant.language)) not in kept for piece in pieces)


def _gained(pattern: regex.Pattern[str], variant: Variant) -> int:
    return max(0, len(pattern.findall(variant.text)) - len(pattern.findall(variant.original)))
