"""New English words, written the way the text around them is."""

import regex

from tipover.core.words import Span

_MARKUP = regex.compile(r"[ \t]*(?:[#*>|_<-]|\d+[.)] )")
_QUOTED = regex.compile(r"""(?<![^\s(])(?:"[^"\n]{1,300}"|“[^”\n]{1,300}”|['‘]\w[^\n]{0,120}?['’](?!\w))""")


def styled(words: str, text: str, *, capital: bool = False) -> str:
    """`words` in the case, spacing and apostrophes of `text`."""
    if text.islower():
        words = words.lower()
    elif regex.search(r"(?<!\S)i[ ']", text) and not regex.search(r"\bI\b", text):
        words = regex.sub(r"\bI\b", "i", words)
    if regex.search(r"\w [,.](?:\s|$)" if text.islower() else r"\w , ", text):
        words = regex.sub(r"(?=[,:]|n't|'s)" if text.islower() else r"(?=[,:])", " ", words)
    if "’" in text and "'" not in text:
        words = words.replace("'", "’")
    if text.isupper():
        return words.upper()
    return words[:1].upper() + words[1:] if capital else words


def quotations(text: str) -> list[Span]:
    """Their words are a title, a program's, or someone else's."""
    return [match.span() for match in _QUOTED.finditer(text)]


def is_in_markup(text: str, offset: int) -> bool:
    """Whether its line is a heading, a list's item or a quoted reply, which may be a form's or another writer's."""
    return bool(_MARKUP.match(text, text.rfind("\n", 0, offset) + 1))
