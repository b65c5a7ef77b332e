"""A part of a scan's results in words, which the terminal, the Markdown and the report each lay out."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Section:
    """`findings` are what a reader should act on, and `note` says what the figures show and what they don't.

    The most telling `rows` come first. Where room is short, only the first `brief` of them are shown.
    """

    title: str
    findings: Sequence[str] = ()
    note: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    brief: int = 5
