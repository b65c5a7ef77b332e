"""Stock phrases, and others that say the same."""

from collections.abc import Sequence
from functools import cache

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import match_case
from tipover.lang.en import english
from tipover.lang.en.thesaurus import phrases

#: Small words with many uses, each in the one use that has a twin.
_IN_CONTEXT = (
    (
        r"(?<=(?:\b(?:is|are|was|were|feels|seems|and|but)|'s) )too"
        r"(?= (?!many|much|few|little|bad)\w++(?![^,.;]*\b(?:to|for)\b))",
        ("overly", "excessively", "unduly"),
    ),
    (r"(?<=(?:\b(?:is|are|was|were)|'s) )just(?= (?:an?|another|too|plain)\b)", ("simply",)),
    (r"(?<=(?:\b(?:is|are|was|were)|'s) )(?:just|only)(?= (?:an?|another)\b)", ("merely",)),
    (
        r"(?<=\b(?:has|have|offers|with|shows|provides|adds) )little(?= (?!more|to|in|of)\w)",
        ("scant", "precious little"),
    ),
    (
        r"(?<!\b(?:the|an?|too|so|how|as|good|great) )many(?= (?!more|an?|of)\w+s\b)",
        ("numerous", "plenty of", "lots of"),
    ),
    (r"(?<=\b(?:is|are|'s) )about(?= (?:an?|the) )", ("concerned with",)),
    (r"(?<=\b(?:is|are|'s) )still(?= (?:an?|worth) )", ("nonetheless", "nevertheless")),
)


def phrase_moves(target: Target) -> list[list[Move]]:
    """A list of moves for each place."""
    text, end = target.text, target.visible + 1
    places: list[tuple[regex.Match[str], Sequence[str]]]
    places = [(found, phrases().get(found[0].lower(), ())) for found in _pattern().finditer(text, 0, end)]
    places += [(found, others) for pattern, others in _IN_CONTEXT for found in regex.finditer(pattern, text[:end])]
    return [
        [Move(english.mend_article(text, Edit(*found.span(), match_case(o, found[0]))), found[0]) for o in others]
        for found, others in places
        if found[0][1:].islower()
    ]


@cache
def _pattern() -> regex.Pattern[str]:
    return regex.compile(r"(?i)(?<![\w'’-])\L<heads>(?![\w'’-]| ?n't)", heads=list(phrases()))
