"""Spelling correction from word frequencies alone, so that it is the same in a scan and in front of a model."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import islice

import regex

from tipover.core.edits import Edit, apply_edits
from tipover.core.errors import OptionError
from tipover.core.language import Language
from tipover.core.words import match_case, split_words
from tipover.lang.protect import Protection
from tipover.lang.registry import language_pack
from tipover.lang.spelling import frequencies, is_typed_by_letter, is_word, slips, word_list, zipf

#: On the Zipf scale. A correction is this common, and this much commoner than what was typed.
_COMMON, _LEAD = 2.8, 1.0
#: Any other edit is a hundredth as likely as a slip of the fingers.
_UNLIKELY_EDIT = 2.0
_WORDS_FOR_LETTERS = 3000
_OPENS_A_SENTENCE = regex.compile(r"(?:\A|[.!?:\n\]])\W*\Z")
_PROTECTED = Protection(())


def corrected(text: str, languages: tuple[str, ...]) -> str:
    if unlisted := [code for code in languages if not word_list(code)]:
        raise OptionError(f"There is no word list for the language {unlisted[0]!r}. Give a code such as 'en' or 'de'.")
    edits = []
    for word in split_words(text):
        is_name = word.text != word.text.lower() and not (
            word.text.istitle()
            and (
                _OPENS_A_SENTENCE.search(text[max(0, word.start - 8) : word.start])
                or any(language_pack(code).nouns_have_capitals for code in languages)
            )
        )
        if not is_name and (right := _correction(word.text.lower(), languages)):
            edits.append(Edit(word.start, word.end, match_case(right, word.text)))
    protected = _PROTECTED(text) if edits else ()
    return apply_edits(text, [edit for edit in edits if not any(map(edit.touches, protected))])


@lru_cache(maxsize=50_000)
def _correction(word: str, languages: tuple[str, ...]) -> str:
    packs = list(map(language_pack, languages))
    if any(is_word(word, pack) for pack in packs):
        return ""
    scored = [option for pack in packs if is_typed_by_letter(word, pack) for option in _options(word, pack)]
    return max(scored)[1] if scored else ""


def _options(word: str, language: Language) -> Iterator[tuple[float, str]]:
    listed, least = frequencies(language.code), max(_COMMON, zipf(word, language.code) + _LEAD)
    for other in _one_edit_away(word, _letters(language.code)):
        if other in listed and (frequency := zipf(other, language.code)) >= least:
            is_slip = word in (*slips(other, language), *language.by_habit(other))
            yield frequency - _UNLIKELY_EDIT * (not is_slip), other


def _one_edit_away(word: str, letters: str) -> set[str]:
    """The first letter is seldom wrong."""
    cuts = [(word[:i], word[i:]) for i in range(1, len(word) + 1)]
    found = {head + tail[1:] for head, tail in cuts} | {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    return found | {head + letter + rest for head, tail in cuts for letter in letters for rest in (tail, tail[1:])}


@cache
def _letters(language: str) -> str:
    return "".join(set(regex.findall(r"[\p{L}\p{M}]", "".join(islice(frequencies(language), _WORDS_FOR_LETTERS)))))
