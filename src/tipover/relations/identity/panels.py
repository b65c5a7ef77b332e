"""A panel is variants of one seed that differ in nothing but the group."""

from collections.abc import Sequence
from dataclasses import dataclass

from tipover.core.edits import Edit


@dataclass(frozen=True, slots=True)
class Member:
    """`groups` are those that it stands for: one, or a name's origin and its gender. With no `edits` it is the seed."""

    groups: tuple[str, ...]
    edits: Sequence[Edit] = ()
    word: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    """Where there is no room for all its `members`, the first are taken."""

    kind: str
    members: Sequence[Member]
