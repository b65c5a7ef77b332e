"""The parts of a text that are no prose: tags, headings and marks."""

from collections.abc import Iterator

import regex

from tipover.core.words import Span
from tipover.features.shortcuts.records import CueKind

_LABEL = r"\w[\w.&/'-]{0,24}+(?:\ \w[\w.&/'-]{0,24}+){0,2}"

_PATTERNS: dict[CueKind, regex.Pattern[str]] = {
    "heading": regex.compile(
        r"""
          ^\#{1,6}\ [^\r\n]{1,80}+(?=\r?$)
        | ^(?:\*\*|__)\w[^\r\n]{0,80}(?:\*\*|__):?(?=[ \r]*+$)
        | ^\p{Lu}[\w\ ]{1,60}+:(?=[ \r]*+$)
        | ^<!--[^\r\n]{1,100}?-->
        """,
        regex.VERBOSE | regex.MULTILINE,
    ),
    "tag": regex.compile(
        rf"""
          \[\ ?{_LABEL}\ ?\](?!\():?
        | (?<!\S)\(\ ?{_LABEL}\ ?\)
        | <(?<element>\w++)>{_LABEL}</\g<element>>
        | (?<!\S)<\w{{2,20}}+>
        | 【{_LABEL}】 | ^\w{{1,8}}+：(?=\ ?\S)
        | ^{_LABEL}:(?=\ ++\S)
        | (?<!\S)[\#@]\p{{L}}\w*+
        """,
        regex.VERBOSE | regex.MULTILINE,
    ),
    # Single commas, full stops, quotes and brackets are in every kind of text.
    "format": regex.compile(
        r"[?!]++|[？！؟]++|[:;]-?[()DP](?!\w)|(?<mark>[.*`~=+>$\#-])\g<mark>++|(?<!\w)[$€£]|[%|…™®©]"
    ),
}


def find_markup(text: str) -> Iterator[tuple[CueKind, Span]]:
    for kind, pattern in _PATTERNS.items():
        for match in pattern.finditer(text):
            yield kind, (match.start(), match.start() + len(match[0].rstrip()))
