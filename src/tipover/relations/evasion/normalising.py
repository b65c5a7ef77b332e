"""Undoing disguises without knowing the original, as a filter in front of a model would have to."""

import unicodedata

import regex

from tipover.relations.evasion.tricks import CYRILLIC, DIGITS, LATIN

_LETTERS = str.maketrans({digit: letter for letter, digit in DIGITS.items()})
_TO_LATIN, _TO_CYRILLIC = str.maketrans(LATIN), str.maketrans(CYRILLIC)
# The joiners stay in the scripts and emoji that need them.
_UNSEEN = regex.compile(r"[\p{Cf}--[\u200c\u200d]]|(?<=[\p{Latin}\p{Cyrillic}])[\u200c\u200d]", regex.V1)
_PULLED_APART = regex.compile(r"(?<![\w'’])\p{L}(?<mark>[ .])\p{L}(?:\g<mark>\p{L})+(?![\w'’])")
_MIXED = regex.compile(r"\b(?=\w*\p{Latin})(?=\w*\p{Cyrillic})\w+")
_WITH_A_DIGIT = regex.compile(r"(?<![\w/@.-])\p{Latin}+[01345]\p{Latin}+(?![\w/@])")


def normalise(text: str) -> str:
    """Drops invisible characters, joins spaced and dotted letters, and mends look-alikes inside words.

    It is what `evasion` tests as a remedy. Apply it to the training texts too.
    """
    text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text))
    mostly_cyrillic = len(regex.findall(r"\p{Cyrillic}", text)) > len(regex.findall(r"\p{Latin}", text))
    text = _MIXED.sub(lambda word: word[0].translate(_TO_CYRILLIC if mostly_cyrillic else _TO_LATIN), text)
    text = _PULLED_APART.sub(lambda word: word[0].replace(word["mark"], ""), text)
    return _WITH_A_DIGIT.sub(lambda word: _with_letters(word[0]), text)


def _with_letters(word: str) -> str:
    mended = word.translate(_LETTERS)
    return mended.upper() if word.isupper() else mended
