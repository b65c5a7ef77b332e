"""`tipover.normalise`: the remedies that need no training. A scan tries them through this very function."""

import unicodedata
from collections.abc import Callable, Sequence

import regex

from tipover.core.edits import Edit, apply_edits
from tipover.core.options import unknown_name
from tipover.features.scan.correcting import corrected
from tipover.features.shortcuts.cues import remove_cue, remove_spans
from tipover.features.shortcuts.markup import find_markup
from tipover.features.shortcuts.records import Cue
from tipover.lang.tags import find_tags
from tipover.lang.tidy import tidy, unescaped
from tipover.relations.evasion.normalising import normalise as undisguised

_PLAIN = str.maketrans("‘’“”–—،", "''\"\"--,")
# Marks inside a word, a number or an address belong to it.
_PUNCTUATION = regex.compile(r"(?<![^\s\p{P}])\p{P}+|\p{P}+(?!\S)|[，、。？！：；]|(?<=\p{L}{3})-(?=\p{L}{3})")


def _without_tags(text: str) -> str:
    """A tag may hide another, as in "Re: [Bug] ..."."""
    while (tags := find_tags(text)) and (rest := apply_edits(text, remove_spans(text, tags))) != text:
        text = rest
    return text


def _without_headings(text: str) -> str:
    return apply_edits(text, [Edit(*span, "") for kind, span in find_markup(text) if kind == "heading"])


#: In the order that they are made in.
STEPS: dict[str, Callable[[str], str]] = {
    "disguises": undisguised,
    "unicode": lambda text: unicodedata.normalize("NFKC", unescaped(text)).translate(_PLAIN),
    "tags": _without_tags,
    "headings": _without_headings,
    "spelling": lambda text: text,
    "punctuation": lambda text: " ".join(_PUNCTUATION.sub(" ", text).split()),
    "spacing": lambda text: tidy(text).strip(),
    "case": lambda text: text.replace("İ", "i").lower(),
}


def normalise(text: str, *steps: str, remove: str | Sequence[str] = (), language: str | Sequence[str] = "en") -> str:
    """The text as a model should get it. A scan's report says which steps help yours, and what they cost.

    disguises: drops invisible characters, joins spaced and dotted letters, and mends look-alikes. It is the default.
    unicode: one form for each character, and plain quotes and dashes.
    tags: drops tags such as "[Bug]" and "Question:".
    headings: drops the lines of a form, such as "### Steps to reproduce".
    spelling: corrects one slip in a word that no `language` knows. Code, ids and names are left alone.
    punctuation: drops the marks around words.
    spacing: single spaces, and none before punctuation.
    case: lower case.

    The words or phrases of `remove` are taken out first. Whatever order the steps are given in, they are made in this.
    """
    if unknown := next((step for step in steps if step not in STEPS), None):
        raise unknown_name("step", unknown, STEPS)
    for phrase in filter(str.strip, _listed(remove)):
        text = apply_edits(text, remove_cue(text, Cue(phrase.strip(), "")))
    for name, step in STEPS.items():
        if name in (steps if steps or remove else ("disguises",)):
            text = corrected(text, _listed(language)) if name == "spelling" else step(text)
    return text


def _listed(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
