"""Model-written ways to report one and the same trouble: "I can't log in" and "I am unable to log in"."""

from collections.abc import Iterator

import regex

from tipover.core.edits import Edit
from tipover.lang.en.clauses import TASKS, Clause
from tipover.lang.en.openings import Rephrasing
from tipover.lang.en.style import styled

_NOT = r"(?: not|n['’]?t)"
_TASK = r"(?= (?:\L<tasks>|(?:get|make|see) (?:my|an?|the|any))\b)"
#: A subject stands before it, so it is not the verb of a question.
_AFTER_A_THING = r"(?<=\w )(?<!\b(?:why|how|what|who|he|she|and|or|but) )"
_MISHAP = (
    r"(?= (?:(?:over)?charged|billed|declined|rejected|denied|refused|blocked|locked|frozen|stolen|cancell?ed|reverted"
    r"|reversed|deleted|suspended|hacked|swallowed|returned)\b)"
)
_WORKS_END = r"(?=\Z|,| (?:any ?more|at all|properly|correctly|when|for me)\b)"
_LAST = r"(?=\Z|,)"
_NO_YET = r"(?!.*\b(?:yet|any\w*|either|n?or|and|since|for|in)\b)"

_SWAPS = (
    (rf"(?<=\bi )can(?:['’]?t| ?not){_TASK}", "am unable to|am not able to|can't seem to"),
    (rf"(?<=\bi )am (?:unable|not able) to{_TASK}", "can't|cannot|can't seem to"),
    (rf"(?<=\bi )could{_NOT}{_TASK}", "was unable to|wasn't able to|didn't manage to"),
    (rf"(?<=\bi )was(?: unable|{_NOT} able) to{_TASK}", "couldn't|didn't manage to"),
    (rf"(?<=\bi )tried to{_TASK}", "attempted to|was trying to|made an attempt to"),
    (rf"(?<=\bi(?: am| was|['’]?m) )trying to{_TASK}", "attempting to"),
    (rf"{_AFTER_A_THING}(?:was|were){_MISHAP}", "got"),
    (rf"{_AFTER_A_THING}has been{_MISHAP}(?!.*\b(?:since|for|now|all)\b)", "was|got"),
    (rf"(?<=\b(?:i|it) )got{_MISHAP}", "was"),
    (rf"{_AFTER_A_THING}is{_NOT} working{_WORKS_END}", "doesn't work|won't work|is not functioning"),
    (rf"{_AFTER_A_THING}(?:does{_NOT}|won['’]?t) work{_WORKS_END}", "isn't working|does not function|fails to work"),
    (rf"{_AFTER_A_THING}did{_NOT}(?= (?:arrive|go through|show up|appear|load)\b{_NO_YET})", "failed to"),
    (rf"{_AFTER_A_THING}is{_NOT} showing(?: up)?(?= (?:on|in)\b)", "doesn't show up|does not appear|is not visible"),
    (
        rf"(?<=\bi )have{_NOT} (?:received|gotten)(?= (?:my|the|an?|it)\b){_NO_YET}",
        "have yet to receive|have yet to get",
    ),
    (rf"{_AFTER_A_THING}(?<!still )has{_NOT} arrived{_NO_YET}", "has yet to arrive|has not shown up|has not turned up"),
    (rf"(?<=\bi )did{_NOT} (?:receive|get)(?= (?:my|the|an?)\b){_NO_YET}", "never received|never got"),
    (rf"(?<=\bi )did{_NOT} make(?=\Z| (?:this|that)\b)", "never made"),
    (rf"(?<=\bi )do{_NOT} know(?= (?:why|how|what|where|which)\b)", "am not sure|have no idea|can't figure out"),
    (r"(?<=\bi )am not sure(?= (?:why|how|what|where|which)\b)", "don't know|can't figure out"),
    (rf"(?<=\bi )do{_NOT} see(?= (?:my|it|the)\b(?! (?:point|need|problem)))", "can't see|am not seeing|can't find"),
    (
        rf"(?<=\b(?:is|are|was|were) )(?<!\b(?:what|something|anything|i|you|he|she|we|they) \w+ )"
        rf"(?:wrong|incorrect){_LAST}",
        "not right|not correct",
    ),
    (rf"{_AFTER_A_THING}is still(?= (?:pending|blocked|frozen|locked|missing)\b)", "remains|continues to be"),
    (rf"{_AFTER_A_THING}keeps (?:getting|being){_MISHAP}", "continues to be|is repeatedly|is constantly being"),
    (r"(?<=\bi )(?:was|got) (?:charged|billed)(?= (?:an?|extra)\b(?! (?:second|lot)))", "had to pay"),
    (rf"(?<=\bi )do{_NOT} recogni[sz]e(?=\Z)", "am not familiar with|can't identify"),
)
_PATTERNS = [
    (regex.compile(rf"(?i)\b{pattern}", tasks=TASKS, ignore_unused=True), others.split("|"))
    for pattern, others in _SWAPS
]


def other_reports(clause: Clause) -> Iterator[list[Rephrasing]]:
    """A list for each place."""
    for pattern, others in _PATTERNS:
        for match in pattern.finditer(clause.words):
            start, end = clause.start + match.start(), clause.start + match.end()
            yield [Rephrasing((Edit(start, end, styled(other, clause.text)),), match[0]) for other in others]
