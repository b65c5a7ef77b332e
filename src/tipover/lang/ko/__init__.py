"""Korean."""

from collections.abc import Iterator

import regex

from tipover.core.edits import Edit
from tipover.core.language import Language, swaps
from tipover.lang.spelling import is_word

#: In Unicode's order, by which a syllable's code is made of its three jamo.
_INITIALS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_FINALS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
#: Vowels that sound alike, a missed shift key, and half of a double jamo.
_MIXUPS = "ㅐ=ㅔ ㅒ=ㅖ ㅖ>ㅔ ㅙ=ㅚ ㅞ=ㅙ ㅢ>ㅣ ㅘ>ㅗ ㅝ>ㅜ ㄲ>ㄱ ㄸ>ㄷ ㅃ>ㅂ ㅆ>ㅅ ㅉ>ㅈ ㄶ>ㄴ ㅄ>ㅂ ㄺ>ㄱ ㅀ>ㄹ"
_SYLLABLES = regex.compile("[가-힣]{2,}")
_SPACE = regex.compile("(?<=[가-힣]) (?=[가-힣])")
_ENDING = regex.compile(
    r"(?<=[가-힣]{2})(?=(?:합니다|했습니다|했다|한다|하는|해요|해줘|해주세요|입니다|에서|부터|까지)\b)"
)


class Korean(Language):
    def slips(self, word: str) -> list[str]:
        """One jamo mixed up, dropped, typed twice or missed for the key beside it."""
        found = []
        for i, syllable in enumerate(word if _SYLLABLES.fullmatch(word) else ""):
            for other in self._mistyped(syllable, opens_word=i == 0):
                slip = word[:i] + other + word[i + 1 :]
                # Lists hold stems, without their particles and endings.
                stems = (slip[:end] for end in range(max(2, i + 1), len(slip)))
                if self.is_negation(slip) == self.is_negation(word) and not any(is_word(s, self) for s in stems):
                    found.append(slip)
        return found

    def respellings(self, text: str) -> list[list[Edit]]:
        """A space left out, or put before an ending."""
        kinds = ((_SPACE, ""), (_ENDING, " "))
        return [[Edit(*match.span(), new) for match in pattern.finditer(text)] for pattern, new in kinds]

    def _mistyped(self, syllable: str, *, opens_word: bool) -> Iterator[str]:
        rest, last = divmod(ord(syllable) - ord("가"), len(_FINALS))
        first, middle = divmod(rest, len(_VOWELS))
        jamo = [_INITIALS[first], _VOWELS[middle], _FINALS[last]]
        for place, (own, kind) in enumerate(zip(jamo, (_INITIALS, _VOWELS, _FINALS), strict=True)):
            others = [new for old, new in swaps(_MIXUPS) if old == own]
            if place or not opens_word:
                others += [*self.keys_beside.get(own, ""), " "]
            for other in others:
                if (
                    other != own
                    and other in kind
                    and _is_in_use(new := _syllable(*jamo[:place], other, *jamo[place + 1 :]))
                ):
                    yield new
        if jamo[2] in self.keys_beside:
            yield syllable + jamo[2]


def _syllable(*jamo: str) -> str:
    initial, vowel, final = jamo
    return chr(
        ord("가")
        + (_INITIALS.index(initial) * len(_VOWELS) + _VOWELS.index(vowel)) * len(_FINALS)
        + _FINALS.index(final)
    )


def _is_in_use(syllable: str) -> bool:
    """The national standard gives two bytes to the 2,350 syllables that words are made of."""
    return len(syllable.encode("euc_kr")) == 2
