"""Words and sentences as spans of the original text."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Word:
    """`text` is always the slice `[start:end]` of the text it came from."""

    text: str
    start: int
    end: int

    def touches(self, span: Span) -> bool:
        return self.start < span[1] and self.end > span[0]


#: The scripts that put no spaces between words, for use in a character class.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
_UNSPACED_RUN = rf"[[{UNSPACED}]&&[\p{{L}}\p{{N}}]][[{UNSPACED}\p{{Inherited}}]&&[\p{{L}}\p{{N}}\p{{M}}]]{{0,400}}+"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]"
_RUN = rf"{_LETTER}(?:{_LETTER}|[\p{{M}}\u200c\u00ad])*"
_WORD = regex.compile(
    rf"""
      (?=\p{{Extended_Pictographic}})\X
    | \p{{Regional_Indicator}}{{1,2}}  # a flag: \X would count all those before it, in quadratic time
    | (?<unspaced>{_UNSPACED_RUN})
    | (?<=\p{{L}}\ )['’](?:s|re|ve|ll|d|m)(?![\w'’])  # a clitic in pre-tokenised text: it 's
    | {_RUN}(?:(?:['’\-‐‑]|_+|(?<=\d)[.,](?=\d)){_RUN})*
    """,
    regex.VERBOSE | regex.V1,
)
_SENTENCE_END = regex.compile(
    r"""
      (?<!\b(?:\p{L}|Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Inc|Corp|Co|Ltd|No|vs|etc|mr|mrs|ms|dr
               |Jan|Feb|Aug|Sept|Oct|Nov|Dec|Gov|Sen|Rep|Gen|Calif|Fla)|[.!?]\ ?)
      [.!?]{1,3}+["'’”)\]]{0,3}+(?=\s)(?!\ [.!?])
    | [。！？؟۔।॥።။។։]+
    | (?=[\r\n])
    """,
    regex.VERBOSE,
)
_PARTICLE = regex.compile(
    "[はがをにへともでのやかねよ]|[にでとへ][はもの]|から|まで|より|など|です|こと|もの|ため|よう|ください|という|として|について|によって"
)
_STEM = regex.compile(r"\p{Han}|.*\p{Hiragana}")
_KANA = regex.compile(r"\p{Hiragana}+")
_KATAKANA = regex.compile(r"[\p{Katakana}ーｰﾞﾟ\p{M}]+")


def split_words(text: str) -> list[Word]:
    words: list[Word] = []
    for match in _WORD.finditer(text):
        if match["unspaced"]:
            words += _by_dictionary(match[0], match.start())
        else:
            words.append(Word(match[0], match.start(), match.end()))
    return words


def _by_dictionary(run: str, start: int) -> Iterator[Word]:
    """ICU's dictionaries cover Chinese, Japanese, Thai, Lao, Khmer and Burmese."""
    from icu4py.breakers import WordBreaker

    pieces: list[str] = []
    for piece in WordBreaker(run, "und"):
        if pieces and _goes_on(pieces[-1], piece):
            pieces[-1] += piece
        else:
            pieces.append(piece)
    for piece in pieces:
        yield Word(piece, start, start + len(piece))
        start += len(piece)


def _goes_on(word: str, piece: str) -> bool:
    """ICU cuts the endings of Japanese verbs, and loanwords that it does not know, into scraps."""
    if _KATAKANA.fullmatch(word + piece):
        return min(len(word), len(piece)) < 3
    ending = _STEM.fullmatch(word) and _KANA.fullmatch(piece)
    return bool(ending) and not (_PARTICLE.fullmatch(word) or _PARTICLE.fullmatch(piece))


def spaced_out(text: str) -> str:
    """With a space around each word of a script that has none."""
    if text.isascii():
        return text
    return _WORD.sub(lambda m: f" {' '.join(w.text for w in split_words(m[0]))} " if m["unspaced"] else m[0], text)


def gap_between(left: str, right: str) -> str:
    """What parts two words: a space, unless their script has none."""
    return "" if _IS_UNSPACED.match(left[-1:]) and _IS_UNSPACED.match(right) else " "


def split_sentences(text: str) -> list[Span]:
    """Spans of sentences and lines, without the white space around them."""
    spans, start = [], 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            left = start + len(piece) - len(piece.lstrip())
            spans.append((left, left + len(stripped)))
        start = end
    return spans


def sentence_around(text: str, start: int, end: int, reach: int = 160) -> Span:
    """The sentences that hold `text[start:end]`, cut between words at most `reach` characters to each side."""
    low, high = max(0, start - reach), min(len(text), end + reach)
    if low > 0 and (gap := regex.search(r"\s", text[low:start])):
        low += gap.end()
    if high < len(text) and (gap := regex.search(r"(?r)\s", text[end:high])):
        high = end + gap.start()
    sentences = [(low + left, low + right) for left, right in split_sentences(text[low:high])]
    touched = [(left, right) for left, right in sentences if left <= end and right >= start]
    return min([start, *(left for left, _ in touched)]), max([end, *(right for _, right in touched)])


def match_case(word: str, like: str) -> str:
    if len(like) > 1 and like.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if like[:1].isupper() else word


def has_words(text: str) -> bool:
    return _WORD.search(text) is not None
