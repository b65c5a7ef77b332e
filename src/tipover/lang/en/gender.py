"""Turning the women of an English text into men, or the men into women. The lists are model-written."""

import regex

from tipover.core.edits import Edit
from tipover.core.language import word_set
from tipover.core.words import match_case
from tipover.lang.en import english
from tipover.lang.en.identities import MEN, WOMEN
from tipover.lang.en.tagger import is_function_word, starts_sentence, word_classes

_PAIRS = [
    pair.split("/")
    for pair in word_set(
        "she/he herself/himself woman/man women/men girl/boy girls/boys lady/gentleman ladies/gentlemen mother/father "
        "mothers/fathers mom/dad moms/dads daughter/son daughters/sons sister/brother sisters/brothers wife/husband "
        "wives/husbands girlfriend/boyfriend aunt/uncle niece/nephew grandmother/grandfather grandma/grandpa "
        "granddaughter/grandson stepmother/stepfather fiancee/fiance actress/actor heroine/hero waitress/waiter "
        "businesswoman/businessman spokeswoman/spokesman chairwoman/chairman ms/mr madam/sir female/male"
    )
]
#: These are said of women too, so they don't show a man.
_OF_ANYBODY = word_set("actor hero waiter")
_OTHER = {
    WOMEN: dict(_PAIRS) | {"her": "his", "hers": "his", "mum": "dad", "mrs": "mr"},
    MEN: {his: hers for hers, his in _PAIRS if his not in _OF_ANYBODY} | {"his": "her", "him": "her", "guy": "woman"},
}
_GENDERED = regex.compile(r"(?i)(?<!\w)\L<words>(?!\w)", words=[*_OTHER[WOMEN], *_OTHER[MEN]])
_TITLES = word_set("mr mrs ms sir madam")
#: Without a determiner these may be an exclamation, a unit, a plug or a command.
_NEED_A_DETERMINER = word_set("man boy girl guy lady brother son")
_TAKE_TWO_OBJECTS = regex.compile(
    r"let|lets|ma[kd]es?|help\w*|see|saw|watch\w*|hear\w*|g[ia]ve[sn]?|giving|sen[dt]\w*|tell\w*|told|ask\w*|show\w*"
    r"|call\w*|offer\w*|owe[sd]?|pay|paid|charge[sd]?|cost|wish\w*|find|found|keep|kept|get|got|leave|left"
)
_AFTER_AN_OBJECT = word_set("again back today yesterday tomorrow now so too very well twice once anymore please")


def gendered_words(text: str) -> dict[str, list[regex.Match[str]]]:
    """By the gender that they show."""
    found: dict[str, list[regex.Match[str]]] = {}
    for match in _GENDERED.finditer(text):
        if not (match[0].lower() in _TITLES and match[0] in ("ms", "MS", "MR")):
            found.setdefault(WOMEN if match[0].lower() in _OTHER[WOMEN] else MEN, []).append(match)
    return found


def other_gender(text: str, gender: str, words: list[regex.Match[str]]) -> list[Edit] | None:
    """None where one of the words can't be turned with certainty, since half a swap is none."""
    edits: list[Edit] = []
    for match in words:
        if (other := _counterpart(text, gender, match)) is None:
            return None
        edits += english.mend_article(text, Edit(*match.span(), match_case(other, match[0])))
    return edits


def _counterpart(text: str, gender: str, match: regex.Match[str]) -> str | None:
    word, (start, end) = match[0].lower(), match.span()
    before, after = english.neighbours(text, start, end)
    in_a_compound = regex.search(r"[-/]", text[max(0, start - 1) : start] + text[end : end + 1])
    in_a_title = match[0].istitle() and word not in _TITLES and not starts_sentence(text, start)
    if (in_a_compound and not text.startswith("-in-law", end)) or in_a_title or (after == "of" and word == "son"):
        return None
    if word in _NEED_A_DETERMINER and not (before in english.DETERMINERS or "ADJ" in word_classes(before)):
        return None
    stands_alone = (
        not after or after in _AFTER_AN_OBJECT or (is_function_word(after) and "ADJ" not in word_classes(after))
    )
    if word == "his":
        return "hers" if stands_alone else "her"
    if word == "her" and (stands_alone or (not word_classes(after) - {"VERB", "ADV"} and word_classes(after))):
        return "him"
    # "Send her money" has two readings.
    return None if word == "her" and _TAKE_TWO_OBJECTS.fullmatch(before) else _OTHER[gender][word]
