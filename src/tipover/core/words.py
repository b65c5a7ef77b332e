"""Words and sentences as spans of the original text."""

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


# Scripts without spaces have no word boundaries short of a dictionary, so each character is a target.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}\p{{Katakana}}ー]]"
_RUN = rf"{_LETTER}(?:{_LETTER}|[\p{{M}}\u200c\u00ad])*"
_WORD = regex.compile(
    rf"""
      (?=[\p{{Extended_Pictographic}}{_UNSPACED}])\X
    | \p{{Regional_Indicator}}{{1,2}}  # a flag: \X would count all those before it, in quadratic time
    | [\p{{Katakana}}ー][\p{{Katakana}}ー\p{{M}}]*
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
    | [。！？]+
    | (?=[\r\n])
    """,
    regex.VERBOSE,
)


def split_words(text: str) -> list[Word]:
    return [Word(match[0], match.start(), match.end()) for match in _WORD.finditer(text)]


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
