"""Right-to-left text on a left-to-right page."""

from typing import Literal

import regex
from markupsafe import Markup

_LEFTWARD = r"[\p{bc=R}\p{bc=AL}]"
_FIRST_LETTERS = regex.compile(rf"(?<![\p{{L}}\p{{M}}])(?:({_LEFTWARD})|\p{{L}})")
_QUOTED_OR_RUN = regex.compile(
    rf"((?<=“)[^“”]*{_LEFTWARD}[^“”]*(?=”)|{_LEFTWARD}(?:[ _\-\d\p{{M}}\u200c]*{_LEFTWARD})*\p{{M}}*)"
)
_LEAST_SHARE = 0.3
_CHARACTERS_READ = 2000


def direction(text: str) -> Literal["ltr", "rtl"]:
    """A browser goes by the first letter alone, though Arabic and Hebrew often open with a brand or a handle."""
    leftward = [bool(letter) for letter in _FIRST_LETTERS.findall(text[:_CHARACTERS_READ])]
    return "rtl" if leftward and (leftward[0] or sum(leftward) >= _LEAST_SHARE * len(leftward)) else "ltr"


def isolated(sentence: object) -> Markup:
    """One of our sentences, escaped. Left as they are, two right-to-left names would change places around an arrow."""
    parts = _QUOTED_OR_RUN.split(str(sentence))
    joined = Markup().join(Markup("<bdi>{}</bdi>").format(part) if n % 2 else part for n, part in enumerate(parts))
    # A long label then wraps between its words.
    return joined.replace("_", Markup("_<wbr>"))
