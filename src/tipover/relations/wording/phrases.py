"""Stock phrases and everyday words, where the words around them settle their sense."""

from collections.abc import Sequence
from functools import cache

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import match_case
from tipover.lang.en import english
from tipover.lang.en.thesaurus import phrases
from tipover.lang.en.usages import Usage
from tipover.relations.wording.sites import Site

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


def usage_moves(site: Site) -> list[Move]:
    edits = (edit for usage in site.usages if _is_meant(usage, site) for edit in usage.edits)
    fresh = (edit for edit in edits if not site.is_said_nearby(edit.replacement))
    return [Move(english.mend_article(site.target.text, edit), site.written) for edit in fresh]


def _is_meant(usage: Usage, site: Site) -> bool:
    if usage.word_class == "NOUN" and site.modifies_a_noun:
        return False
    # A participle does an adjective's work.
    alike = {usage.word_class, site.word_class} == {"ADJ", "VERB"} and site.word.endswith(("ed", "en", "ing"))
    return not site.fit or usage.word_class == site.word_class or alike


@cache
def _pattern() -> regex.Pattern[str]:
    return regex.compile(r"(?i)(?<![\w'’-])\L<heads>(?![\w'’-]| ?n't)", heads=list(phrases()))
