"""What a program or a reader takes letter for letter: placeholders, handles, emoji codes, prices, numbers and ids."""

from functools import lru_cache

import regex

from tipover.core.words import Span

# Brackets also hold tags ("[Bug] Saving fails"), which are ordinary text. These words mark a gap to fill.
_GAP_WORDS = (
    r"redacted|removed|deleted|masked|hidden|censored|placeholder|insert|your|name|person|user|username|customer|client"
    r"|agent|company|org|organi[sz]ation|product|e-?mail|phone|address|city|location|date|time|amount|number|id|url"
    r"|link|unk|mask|sep|cls"
)
_CURRENCIES = r"USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|RUB|BTC|Rs\.?|kr"
_AMOUNT = r"\d{1,12}+(?:[.,'’]\d{1,3}+){0,5}+(?:\ ?(?i:thousand|[mb]illion|trillion|bn|k)\b)?"
_PER = r"(?:\ ?/\ ?\p{L}{1,8}+|\ ?p[./]\ ?[amw]\b|\p{Latin}{1,6}+)?"

# Every repeat is bounded or anchored, so that the cost stays linear in the text.
_KINDS = {
    "placeholder": rf"""
          [$\#%@]?(?<braces>\{{(?:[^{{}}\n]{{1,120}}+|(?&inner)){{0,12}}+\}})
          (?(DEFINE)(?<inner>\{{(?:[^{{}}\n]{{1,120}}+|\{{[^{{}}\n]{{0,120}}+\}}){{0,12}}+\}}))
        | <[%?][^\n]{{1,120}}?[%?]> | <<\w[\w\ .-]{{0,40}}+>> | <[@\#!][\w|&!^-]{{1,60}}+> | &lt;[^\s&]{{1,30}}+&gt;
        | \[\[[^\[\]\n]{{1,60}}+\]\] | \(\(\w[\w\ .-]{{0,40}}+\)\) | \*\|[\w:]{{1,40}}+\|\* | \$\([\w.\ -]{{1,40}}+\)
        | «\w{{1,40}}\p{{Lu}}\w{{0,40}}+»
        | (?<![\w%\#@])(?<fence>%%?|\#\#|@@?|__)\p{{L}}[\w.-]{{0,40}}?\g<fence>
        | (?<!\d)%(?:\(\w{{1,40}}+\)|<\w{{1,40}}+>|\d\$)?[-+\#\d.]{{0,6}}+(?:[sdifrvx]\b|@)
        | (?<![\w$])\$[!:]?[A-Za-z_]\w*+(?:[.:]\w++)*+
        | (?<![^\s(=]):[a-z]\w++(?![\w+-]{{0,40}}+:)
        | \b(?:X{{2,}}+|REDACTED)\b | \b[xX]{{4,}}+\b | (?<![*•])[*•]{{3,}}+[\ -]?\d++
        | \[(?=[^\[\]\n]{{0,30}}\b(?i:{_GAP_WORDS})\b)[\w\ .'-]{{1,40}}+\](?![(:])
        | (?<=\S\ {{1,3}}+[("']?|\p{{L}})\[[\w%*][\w\ .:%*-]{{0,30}}+\]
          (?![(\[:]|\ {{0,9}}+(?:[\r\n]|\Z))(?<!\]\ ?\[[^\[]{{1,32}})
        | (?<=\b(?:a|an|the|my|our|to|at|for|from|with|is|of)\ )\[\w[\w\ .-]{{0,30}}+\](?!\()
    """,
    "handle": r"""
          (?<![\w&@\#])[@\#＠＃]\p{L}[\p{Latin}\p{Cyrillic}\p{Greek}\d_]*+(?:[.@/-]\w++)*+
        | (?<![\w/])/?[ur]/[\w-]{3,}+
        | (?<!\S)/[a-z][\w-]++
    """,
    "emoji code": r"""
          (?:<a?|(?<!\d)):(?:[+-]1|100|[A-Za-z][\w+-]{0,40}+):(?:\d++>)?
        | (?<!\w)[:;=]-?[DPO](?!\w)
    """,
    "price": rf"""
          (?:(?:\b[A-Z]{{1,2}})?\p{{Sc}}|\b(?:{_CURRENCIES}))\ ?{_AMOUNT}{_PER}
        | (?<![\d.,]){_AMOUNT}\ ?(?:\p{{Sc}}|(?:{_CURRENCIES}|(?i:dollars?|euros?|pounds?|cents?|pence))\b){_PER}
    """,
    "number in groups": r"""
          (?<![\w+(])\+?\(?\d{1,6}+(?:(?:\)\ ?-?|\ ?\(|[\ .–-])\d{1,10}+){1,8}+(?!\w)(?<=(?:\d[\ ().–-]{0,3}){7})
          (?:,?\ ?(?i:ext\.?|x)\ ?\d{1,6}+)?
    """,
}
_MARKED = regex.compile("|".join(f"(?:{pattern})" for pattern in _KINDS.values()), regex.VERBOSE)
_WITH_A_DIGIT = regex.compile(
    r"(?<![\p{Latin}\d])(?=[\p{Latin}_./:#+-]{0,60}+\d)[\p{Latin}\d]++(?:[_./:#+-][\p{Latin}\d]++)*+"
)
# A digit does not make an id of "1990s", "21st-century", "90-minute" or "mid-1980s".
_PROSE = regex.compile(
    r"(?i)(?:(?:mid|pre|post|early|late|top|under|over)-)?(?:\d{1,3}|(?:1\d|20)\d\d)(?:s|st|nd|rd|th)?(?:-\p{L}++)*+"
)
_ADDRESS = regex.compile(r"(?:\bhttps?://|\bwww\.|(?<![\w.+-])[\w.+-]{1,64}+@(?=\w))[!-~]*[\w/]", regex.ASCII)


@lru_cache(maxsize=256)
def placeholder_spans(text: str) -> tuple[Span, ...]:
    """In order. They may overlap."""
    ids = (match for match in _WITH_A_DIGIT.finditer(text) if not _PROSE.fullmatch(match[0]))
    return tuple(sorted({match.span() for match in (*_MARKED.finditer(text), *_ADDRESS.finditer(text), *ids)}))


def cuts_placeholder(text: str, start: int, end: int) -> bool:
    """Whether an edit of this span, which may be empty, would leave a part of one behind."""
    return any(left < start < right or left < end < right for left, right in placeholder_spans(text))
