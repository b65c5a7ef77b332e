"""A denial or a contrast in other words."""

from functools import cache

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import match_case
from tipover.lang.en.verdicts import verdicts

_BE = r"(?:\b(?:is|are|was|were)|['’]s|['’]re)"
_NOT = r"(?: not| ?n['’]t)"
#: "Not X, but Y" and "not X or Y" need their "not", and so does a question.
_STANDS_ALONE = r"(?![^.;!]*(?:\?|\b(?:but|or|nor|either|any\w*|at all|as|so much|enough|yet)\b))"
_DENIALS = (
    (rf"(?<={_BE}){_NOT}(?: very| particularly| really| terribly| that)?(?= \L<judging>\b{_STANDS_ALONE})",
     (" far from", " anything but", " hardly")),
    (rf"(?<={_BE}){_NOT}(?= an? \L<judging>\b{_STANDS_ALONE})", (" far from", " anything but", " hardly")),
    (rf"(?<=\b(?:it|film|movie|story|script|book|that|which|this) )does{_NOT}(?: quite)?"
     rf"(?= (?:work|deliver|make|live|hold|offer|add|capture|convince|engage|bring|give|provide|generate)\b{_STANDS_ALONE})",
     ("fails to",)),
    (r"(?<=\w\w\w )never(?= (?:really |quite |fully )?\w+s\b)(?<!\b(?:has|have|had|will|would|can|could|and) never)",
     ("at no point",)),
    (r"(?<=\b(?:has|have|with|there is|there ?['’]s|offers|makes|shows) )no"
     r"(?= (?!more|less|one|longer|other|doubt|way|matter|need|denying|idea|such|small|\w+ing\b)\w)", ("zero",)),
)
_CONTRASTS = (
    (r"(?<=, |-- )but(?= (?:it|its|the|this|there|he|she|they|i|you|still|ultimately|somehow)\b)", ("yet",)),
    (r"(?<=(?<!\b(?:not|no)\b[^.]*)\b\L<judging> )but(?= \w)", ("yet",)),
    (r"(?<!\bas |\beven )\b(?:although|(?<=^|[.,] )though(?= \w))", ("although", "though", "even though")),
    (r"\bdespite(?= (?:its|his|her|their|the|an?|some) )", ("in spite of", "notwithstanding")),
)


def negation_moves(target: Target) -> list[list[Move]]:
    """A list of moves for each place."""
    text = target.text[: target.visible + 1]
    places = [(found, others) for pattern, others in _patterns() for found in pattern.finditer(text)]
    return [
        [Move((Edit(*found.span(), match_case(other, found[0])),), found[0].strip()) for other in others]
        for found, others in places
    ]


@cache
def _patterns() -> list[tuple[regex.Pattern[str], tuple[str, ...]]]:
    return [
        (regex.compile(pattern, regex.I, ignore_unused=True, judging=list(verdicts())), others)
        for pattern, others in (*_DENIALS, *_CONTRASTS)
    ]
