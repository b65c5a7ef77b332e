"""Chinese."""

from collections import Counter, defaultdict
from functools import cache

import regex

from tipover.core.language import Language
from tipover.lang.spelling import frequencies
from tipover.runtime.clock import loading

_HAN = regex.compile(r"\p{Han}+")
#: Negations and numbers, which change what a text says by coming or going.
_FIXED = frozenset("不没沒别別无無未非勿莫否零一二两兩三四五六七八九十百千万萬亿億")
_COMMON_CHARACTERS = 2000
_SAME_TONE, _FEW = 4, 2


class Chinese(Language):
    def spellings(self, word: str) -> list[str]:
        """A word of one character can only become another, so it keeps its tone too, and is heard as itself."""
        if len(word) > 1 or word in _FIXED or not _HAN.match(word):
            return []
        [sound] = _sounds(word)
        alike = (other for other, own in _by_syllable().get(sound[:-1], ()) if own == sound and other != word)
        return [other for other in alike if _can_encode(other, "big5")][:_FEW]

    def slips(self, word: str, text: str) -> list[str]:
        """One character for a common one of the same sound, as an input method offers it."""
        if len(word) < 2 or not _HAN.fullmatch(word):
            return []
        traditional, found = _is_traditional(text[:1000]), []
        for i, sound in enumerate(_sounds(word)):
            others = [
                (other, own)
                for other, own in _by_syllable().get(sound[:-1], ())
                if other != word[i] and word[i] not in _FIXED and (not traditional or _can_encode(other, "big5"))
            ]
            chosen = [other for other, own in others if own == sound][:_SAME_TONE]
            # Another tone is typed alike, but a reader hears the word less readily.
            chosen = chosen or [other for other, _ in others][:_FEW]
            found += [word[:i] + other + word[i + 1 :] for other in chosen]
        return found


def _sounds(word: str) -> list[str]:
    """Pinyin with the tone's number, one a character. All are empty if one is not known."""
    with loading():
        from pypinyin import Style, lazy_pinyin

    sounds = lazy_pinyin(word, Style.TONE3, errors="ignore", neutral_tone_with_five=True)
    return sounds if len(sounds) == len(word) else [""] * len(word)


@cache
def _by_syllable() -> dict[str, list[tuple[str, str]]]:
    """Characters with their sounds, the commonest first."""
    with loading():
        shares: defaultdict[str, float] = defaultdict(float)
        for word, share in frequencies("zh", "small").items():
            for character in word if _HAN.fullmatch(word) else "":
                shares[character] += share
        found = defaultdict(list)
        for character, _ in Counter(shares).most_common(_COMMON_CHARACTERS):
            if character not in _FIXED and (sound := _sounds(character)[0]):
                found[sound[:-1]].append((character, sound))
        return found


def _is_traditional(text: str) -> bool:
    return len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore"))


def _can_encode(character: str, encoding: str) -> bool:
    return bool(character.encode(encoding, "ignore"))
