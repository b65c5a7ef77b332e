"""Chinese."""

from collections import defaultdict
from functools import cache
from importlib import resources

import regex

from tipover.core.edits import Edit
from tipover.core.language import Language
from tipover.lang.spelling import frequencies
from tipover.runtime.clock import loading

_HAN = regex.compile(r"\p{Han}+")
#: Negations and numbers, which change what a text says by coming or going.
_FIXED = regex.compile("[不没沒别別无無未非勿莫否零一二两兩三四五六七八九十百千万萬亿億]")
_MOST_OFFERED = 3


class Chinese(Language):
    def spellings(self, word: str) -> list[str]:
        """The wrong one of the words that an input method offers for the same pinyin.

        One character must stay, or a reader may take the other word at face value.
        """
        if not _HAN.fullmatch(word) or _FIXED.search(word) or len(word) > 2:
            return []
        if len(word) == 1:
            offered = _confusables().get(word, [])
        else:
            offered = [other for other in _by_sound().get(_sound(word), []) if set(other) & set(word)]
        return [other for other in offered if other != word and not _FIXED.search(other)][:_MOST_OFFERED]

    def slips(self, word: str) -> list[str]:
        """A character that writers mix up with its own, or one entered twice; pinyin left over, or not converted."""
        if len(word) < 2 or not _HAN.fullmatch(word):
            return []
        found = []
        for i, own in enumerate(word):
            mistyped = [] if _FIXED.match(own) else [*_confusables().get(own, ()), own * 2]
            found += [word[:i] + other + word[i + 1 :] for other in mistyped]
        pinyin = "".join(_sound(word))
        return [*found, word + pinyin[-1], *[pinyin] * (len(word) == 2 and not _FIXED.search(word))]

    def respellings(self, text: str) -> list[list[Edit]]:
        """The space bar enters a character, and leaves a space if it is pressed twice."""
        words = (word for word in self.words(text) if len(word.text) > 1 and _HAN.fullmatch(word.text))
        return [[Edit(word.start + 1, word.start + 1, " ") for word in words if not _FIXED.search(word.text)]]

    def suits(self, word: str, text: str) -> bool:
        """The lists are in simplified characters, of which a traditional text takes only those that it shares."""
        traditional = len(text[:1000].encode("big5", "ignore")) > len(text[:1000].encode("gb2312", "ignore"))
        return not traditional or all(character.encode("big5", "ignore") for character in word)


@cache
def _confusables() -> dict[str, list[str]]:
    found = defaultdict(list)
    listing = resources.files(__package__).joinpath("confusables.txt").read_text("utf-8")
    for pair in _HAN.findall(listing):
        found[pair[0]].append(pair[1])
        found[pair[1]].append(pair[0])
    return found


def _sound(word: str) -> tuple[str, ...]:
    with loading():
        from pypinyin import lazy_pinyin

    return tuple(lazy_pinyin(word))


@cache
def _by_sound() -> dict[tuple[str, ...], list[str]]:
    """Words of two characters, the commonest first."""
    with loading():
        found = defaultdict(list)
        for word in frequencies("zh", "small"):
            if len(word) == 2 and _HAN.fullmatch(word):
                found[_sound(word)].append(word)
        return found
