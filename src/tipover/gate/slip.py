"""The rule for typos: one slip, in one word, that spells no other."""

from collections.abc import Callable, Sequence

from tipover.core.records import Variant
from tipover.lang.detect import detect_language
from tipover.lang.spelling import slips, spells_another_word


class OneSlip:
    def __init__(self, language_of: Callable[[str], str]) -> None:
        self._language_of = language_of

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [{"one_slip": float(is_one_slip(variant, self._language_of))} for variant in variants]


def is_one_slip(variant: Variant, language_of: Callable[[str], str] = detect_language) -> bool:
    if len(variant.edits) != 1:
        return False
    edit = variant.edits[0]
    word = variant.original[edit.start : edit.end]
    if not 3 < len(word) <= 30 or edit.replacement not in slips(word):
        return False
    return not spells_another_word(word, edit.replacement, language_of(variant.original))
