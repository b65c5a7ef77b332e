"""Edits, marked in the terminal and in plain text."""

from collections.abc import Sequence

import regex
from rich.text import Text

from tipover.core.edits import Edit, diff_edits
from tipover.report.console import printable

_CONTEXT = 70
_SHAPELESS = regex.compile(r"[\p{Cf}\p{Z}--[ ]]", regex.V1)
_MIXED_WORD = regex.compile(r"\b(?=\w*\p{Latin})(?=\w*[\p{Cyrillic}\p{Greek}])\w+")


def diff(original: str, edits: Sequence[Edit]) -> Text:
    """Marked as in `git diff --word-diff`, so that it reads without colour too."""
    text, position = Text(), 0
    for edit in edits:
        text.append(_shortened(original[position : edit.start], keep_head=position > 0, keep_tail=True))
        if edit.end > edit.start:
            text.append(f"[-{_shortened(original[edit.start : edit.end])}-]", "red")
        if edit.replacement:
            text.append(f"{{+{_shortened(unmasked(edit.replacement))}+}}", "green")
        position = edit.end
    return text.append(_shortened(original[position:], keep_tail=False))


def _shortened(text: str, *, keep_head: bool = True, keep_tail: bool = True) -> str:
    if len(text) > 2 * _CONTEXT:
        text = text[: _CONTEXT * keep_head] + "…" + text[len(text) - _CONTEXT * keep_tail :]
    return regex.sub(r"\s*\n\s*", " ¶ ", printable(text))


def unmasked(written: str) -> str:
    """With a code for each character that has no shape, and after each letter that is foreign to its word."""

    def code(match: regex.Match[str]) -> str:
        return f"‹U+{ord(match[0]):04X}›"

    def marked(word: regex.Match[str]) -> str:
        foreign = r"\p{Latin}" if 2 * len(regex.findall(r"\p{Latin}", word[0])) < len(word[0]) else r"[^\p{Latin}\d_]"
        return regex.sub(foreign, lambda letter: letter[0] + code(letter), word[0])

    return _SHAPELESS.sub(code, _MIXED_WORD.sub(marked, written))


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def word_diff(original: str, variant: str) -> Text:
    return diff(original, diff_edits(original, variant))
