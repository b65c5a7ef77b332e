"""The rule for typos: one slip, in one word, that spells no other."""

from collections.abc import Sequence

from tipover.core.records import Variant
from tipover.lang.spelling import slips, spells_another_word


class OneSlip:
    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [{"one_slip": float(is_one_slip(variant))} for variant in variants]


def is_one_slip(variant: Variant) -> bool:
    if len(variant.edits) != 1:
        return False
    edit = variant.edits[0]
    word = variant.original[edit.start : edit.end]
    if not 3 < len(word) <= 30 or edit.replacement not in slips(word, variant.language):
        return False
    return not spells_another_word(word, edit.replacement, variant.language)
