"""What is never edited: code, addresses, stack traces, placeholders, and what the user names."""

from collections.abc import Sequence

import regex

from tipover.core.errors import OptionError
from tipover.core.words import UNSPACED, Span
from tipover.lang.placeholders import placeholder_spans

_PATTERN_PREFIX = "re:"
#: Where code ends: at a space, or at a script that has none.
_GAP = rf"\s{UNSPACED}、。，？！：；「」（）"

# Possessive and anchored throughout, so that the cost stays linear in the text.
_TECHNICAL = regex.compile(
    r"""
      (?s:(?<fence>```|~~~).*?(?:\g<fence>|\Z))
    | (?s:<!--.*?(?:-->|\Z))
    | (?s:<(?<element>pre|code|script|style)\b.*?(?:</\g<element>>|\Z))
    | (?<!`)`(?![\s`])[^`\n]{1,300}+`
    | ^Traceback\ \(most\ recent.*+(?:\n[ \t].*+)*+(?:\n\S.*+)?
    | ^[ \t]*+(?:at\ \S++\ ?(?:\(.*+|$)|File\ ".*+|\#\d++\ ++0x.*+|Caused\ by:.*+|[$>]{1,3}\ (?=[a-z./]++\ [-./a-z]).*+)
    | ^[ \t]*+[\w.$]*(?:[a-z]Error|[a-z]Exception):.*+
    | (?<=\n\r?\n|\A)(?:(?:\ {4}|\t)(?![ \t]*[-*]\ ).*+\n?)++
    | ^(?![^=;("\n]{0,300}\}[ \t\r]*+$)  # prose may end in a placeholder
      (?=.{0,200}[={(]).{0,300}(?:[{}]|\);)[ \t\r]*+$
    | </?[A-Za-z][^<>\n]{0,300}+>
    | &?\#\d++;|&\w{2,8}+;
    | (?<![^GAP])(?=[^GAP]{0,200}?(?:://|www\.|\w@\w|\w_\w|\w\(\)|::|\w=\S|/[^GAP]*?/|\w\\\w+\\|[a-z]\.[a-z]{2}))
      [^GAP]*[^GAP.,;:!?](?:(?<=://\S{1,200}[/=\#])\w++)?
    | (?<![^GAP])--[a-z][a-zA-Z\d_-]*+ | (?<!\S)[@\#]\w[\w-]*+
    | \b[a-z]{2,}+[A-Z]\w*+
    """.replace("GAP", _GAP),
    regex.VERBOSE | regex.MULTILINE,
)


def technical_spans(text: str) -> list[Span]:
    return [match.span() for match in _TECHNICAL.finditer(text)]


class Protection:
    """Finds the protected spans of a text. Words match whole and in any case; patterns as they are written."""

    def __init__(self, entries: Sequence[str], *, technical: bool = True) -> None:
        self._patterns, self._technical = [_compile(entry) for entry in entries], technical

    def __call__(self, text: str) -> tuple[Span, ...]:
        own = [match.span() for pattern in self._patterns for match in pattern.finditer(text) if match[0]]
        built_in = [*technical_spans(text), *placeholder_spans(text)] if self._technical else []
        return tuple(sorted({*own, *built_in}))


def _compile(entry: str) -> regex.Pattern[str]:
    if not entry.startswith(_PATTERN_PREFIX):
        # Only Latin letters need boundaries: other scripts may have no spaces.
        edge = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"
        return regex.compile(rf"(?<!{edge}(?={edge})){regex.escape(entry)}(?!(?<={edge}){edge})", regex.IGNORECASE)
    try:
        return regex.compile(entry.removeprefix(_PATTERN_PREFIX))
    except regex.error as error:
        raise OptionError(f"--protect {entry!r} is no regular expression ({error}). Mend it, or drop re:.") from None
