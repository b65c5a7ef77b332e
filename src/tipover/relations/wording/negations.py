"""A denial or a contrast in other words. The idioms are model-written."""

from collections.abc import Iterator
from functools import cache

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import match_case
from tipover.lang.en.opinions import SENTIMENT, label_praises
from tipover.lang.en.verdicts import verdicts

_BE = r"(?:\b(?:is|are|was|were)|['’]s|['’]re)"
_NOT = r"(?: not| ?n['’]t)"
#: "Not X, but Y" and "not X or Y" need their "not", and so does a question.
_STANDS_ALONE = r"(?![^.;!]*(?:\?|\b(?:or|nor|either|any\w*|at all|as|so much|enough|yet|until|but(?! it\b))\b))"
_CONTRASTS = (
    (r"(?<=, |-- )but(?= (?:it|its|the|this|there|he|she|they|i|you|still|ultimately|somehow)\b)", "yet"),
    (r"(?<=(?<!\b(?:not|no)\b[^.]*)\b\L<judging> )but(?= \w)", "yet"),
    (r"(?<!\bas |\beven )\b(?:although|(?<=^|[.,] )though(?= \w))", "although|though|even though"),
    (r"\bdespite(?= (?:its|his|her|their|the|an?|some) )", "in spite of|notwithstanding"),
)
#: These suit an opinion. In a report of a fault, "hardly valid" would say less than "not valid".
_DENIALS = (
    (
        rf"(?<={_BE}){_NOT}(?: very| particularly| really| terribly| that)?(?= \L<judging>\b{_STANDS_ALONE})",
        " far from| anything but| hardly",
    ),
    (
        rf"(?<=(?<!\bthere ?){_BE}){_NOT}(?= an? (?!lot|whole|bit|little|single){_STANDS_ALONE})",
        " far from| anything but| hardly",
    ),
    (rf"(?<=\bthere ?{_BE}){_NOT}(?= an? (?!lot|whole|great deal))", " hardly| scarcely| nary"),
    (rf"(?<=\bthere ?{_BE}){_NOT} much(?= (?:to|here|in)\b)", " little| precious little"),
    (rf"(?<=\w\w\w )never(?= (?:really |quite |fully )?\w+[^s]s\b)(?<!{_BE} never)", "at no point"),
    (rf"(?<={_BE} )never(?= \L<judging>\b)", "at no point|not once"),
    (
        r"(?<=(?:\b(?:has|have|with|offers|makes|shows|contains|generates)|\bthere ?(?:is|are|['’]s)) )no"
        r"(?= (?!more|less|one|longer|other|doubt|way|matter|need|idea|such|small|short|good\b|\w+(?:ing|er)\b)\w)",
        "zero|absolutely zero",
    ),
    (rf"(?<=(?:{_BE}|\b(?:like|to|as|of)) )nothing (?:more than|but)(?= an? )", "merely|just|no more than"),
    (
        r"(?<!\b(?:a|very|so|too|precious) )\blittle more than\b",
        "barely more than|scarcely more than|not much more than",
    ),
    (r"\bnothing (?:less than|short of)\b", "nothing less than|nothing short of|no less than"),
    (
        r"(?<=\b(?:offers|has|does|adds|delivers|provides) )little(?= (?:to|beyond|besides|in the way)\b)",
        "precious little",
    ),
    (
        r"(?<=\b(?:offers|has|does|adds|delivers|provides) )nothing(?= (?:to|beyond|besides|new)\b)",
        "absolutely nothing",
    ),
)
_ACHIEVES = (
    "work|deliver|make|live|hold|offer|add|capture|convince|engage|bring|give|provide|generate|serve|rise|come|leave"
    "|connect|satisfy|succeed|ring|amount|measure|reach|create|inspire|justify|qualify|stand|produce|develop"
)
_DOES_NOT = regex.compile(
    rf"(?i)(?<!\b(?:why|if|what|just|simply|really|still|certainly) )\bdoes{_NOT}(?: quite| really)? ({_ACHIEVES})\b"
    + _STANDS_ALONE
)


def negation_moves(target: Target) -> list[list[Move]]:
    """A list of moves for each place."""
    text, is_opinion = target.text[: target.visible + 1], bool(SENTIMENT.fullmatch(target.label))
    places = [(found, others) for pattern, others in _patterns(is_opinion) for found in pattern.finditer(text)]
    if label_praises(target.label) is False:
        places += _shortfalls(text)
    return [
        [Move((Edit(*found.span(), match_case(other, found[0])),), found[0].strip()) for other in others]
        for found, others in places
    ]


def _shortfalls(text: str) -> Iterator[tuple[regex.Match[str], list[str]]]:
    """Only in blame, for "fails to" would turn "it doesn't give you time to be bored" into a complaint."""
    from lemminflect import getInflection

    for found in _DOES_NOT.finditer(text):
        does = getInflection(found[1].lower(), "VBZ")[0]
        yield found, [f"fails to {found[1]}", f"hardly {does}", f"scarcely {does}"]


@cache
def _patterns(with_denials: bool) -> list[tuple[regex.Pattern[str], list[str]]]:
    return [
        (regex.compile(pattern, regex.IGNORECASE, ignore_unused=True, judging=list(verdicts())), others.split("|"))
        for pattern, others in (*_CONTRASTS, *(_DENIALS if with_denials else ()))
    ]
