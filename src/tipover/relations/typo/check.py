"""The rule for typos: one slip, in one word, that spells no other; or one habit of spelling, in any number of words."""

from collections.abc import Sequence

import regex

from tipover.core.records import Variant
from tipover.lang.spelling import habits, is_typed_by_letter, misspellings, slips, spells_another_word


class OneSlip:
    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [{"one_slip": float(is_one_slip(variant))} for variant in variants]


def is_one_slip(variant: Variant) -> bool:
    text, language = variant.original, variant.language
    if len(variant.edits) != 1:
        return bool(variant.edits) and any(set(variant.edits) <= set(edits) for edits in habits(text, language))
    edit = variant.edits[0]
    word = text[edit.start : edit.end]
    if edit.replacement in misspellings(word, text, language):
        return True
    # A word may hold an apostrophe or a digit.
    if not is_typed_by_letter(regex.sub(r"[\W\d_]", "a", word), language):
        return False
    return edit.replacement in slips(word, language) and not spells_another_word(word, edit.replacement, language)
