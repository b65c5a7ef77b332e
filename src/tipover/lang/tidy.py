"""Text as the helper models are used to seeing it. They misjudge pre-tokenised text such as "it 's fine ." badly."""

import regex

_LOOSE = regex.compile(r"(?<=\S) +(?=[,.;:!?)%](?:\s|$)|\.\.\.|n't\b|'(?:s|re|ve|ll|d|m)\b)|(?<=[($]) ")
# What exports leave behind.
_APOSTROPHE = regex.compile(r" ?&?#39;")
_QUOTE = regex.compile(r"&?\bquot;|(?<!`)``(?= )|(?<= )''")
_ESCAPED_BREAK = regex.compile(r"\\r\\n|\\n(?!\p{Ll})|<br ?/?>")


def unescaped(text: str) -> str:
    return _ESCAPED_BREAK.sub("\n", _QUOTE.sub('"', _APOSTROPHE.sub("'", text)))


def tidy(text: str) -> str:
    return regex.sub(r"\s+", " ", _LOOSE.sub("", unescaped(text)))


def as_sentence(text: str) -> str:
    text = tidy(text).lstrip()
    return text[:1].upper() + text[1:]
