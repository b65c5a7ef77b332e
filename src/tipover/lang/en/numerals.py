"""Other ways to write an English number, time or date, and what they all come to."""

from collections.abc import Iterator, Sequence

import regex

from tipover.core.edits import Edit
from tipover.core.language import word_set
from tipover.lang.en import english

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: str(value) for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: str(10 * value) for value, word in enumerate(_TENS.split(), start=2)}
_NAMES = {value: word for word, value in _VALUES.items()}
_MONTHS = word_set("january february march april may june july august september october november december")
_SHORT_MONTHS = {month[:3]: month for month in _MONTHS} | {"sept": "september"}

#: Only what is counted: "Windows 10 updates" and "one of them" have no other spelling.
_COUNTED = (
    r"(?:(?:business|working|more|different|separate|extra|whole) )?"
    r"(?:(?:second|minute|hour|day|night|week|month|year|time|star|point|mile|item|attempt)s?|people|o'clock)\b"
)
_ALONE = (
    r"(?<![^\s(])(?<!(?:\d|\b\L<numbers>|\b(?:hundred|thousand|million|point|to|or|and|of|no|the|a)|[-–/\p{Sc}#]) )"
)
_COUNT = regex.compile(
    rf"{_ALONE}(?:\d\d?|\L<numbers>)(?= {_COUNTED}| [ap]\.?m\b)"
    r"|(?<=\b(?:have|has|had|got|get|made|are|were|with|for|all|my|these) )"
    r"(?:\d\d?|\L<numbers>)(?= (?<noun>[a-z]{3,}s)\b)",
    numbers=list(_VALUES),
)
_TWICE = regex.compile(r"(?<!\b(?:think|thought|thinking|or|than) )\btwice\b(?! (?:as|the|that|over)\b|-)")
_TWO_TIMES = regex.compile(rf"{_ALONE}(?:two|2) times\b(?! (?:\d|more|less|\w+er\b|i\b))", numbers=list(_VALUES))
_TIME = regex.compile(r"(?<![^\s(])(?<hour>1[0-2]|[1-9]) (?<half>[ap]m|[AP]M)\b")
_PERCENT = regex.compile(r"(?<![^\s(])(?<number>\d{1,3})(?<sign>%| percent\b| per cent\b)(?![\w-])")
_DAY = r"(?<day>[12]\d|3[01]|[1-9])(?:st|nd|rd|th)?"
_MONTH = r"(?<month>\L<months>)"
_DATE = regex.compile(
    rf"(?i)(?<=\b(?:on|by|since|until|from|for|before|after) )(?:{_MONTH} {_DAY}|(?:the )?{_DAY} (?:of )?{_MONTH})"
    rf"(?=[.?!]*(?:\Z|\n)|[.?!] | (?:at|and|but|in|for|with|because|i)\b(?! \d+\b(?! ?[:ap])))",
    months=[*_MONTHS, *_SHORT_MONTHS],
)


def other_numerals(text: str, end: int) -> Iterator[list[Edit]]:
    """A list for each place before `end`."""
    for match in _COUNT.finditer(text, 0, end):
        other = _VALUES.get(match[0]) or _NAMES.get(match[0])
        # "One day" and "one time" seldom count anything.
        if other and not {match[0], other} & {"one", "zero"} and _counts(text, match):
            yield [Edit(*match.span(), other)]
    for match in _TWICE.finditer(text, 0, end):
        yield [Edit(*match.span(), other) for other in ("two times", "2 times")]
    for match in _TWO_TIMES.finditer(text, 0, end):
        yield [Edit(*match.span(), "twice")]
    for match in _TIME.finditer(text, 0, end):
        hour, half = match["hour"], match["half"]
        dotted = f"{hour} {half[0]}.{half[1]}" + ("" if text[match.end() : match.end() + 1] == "." else ".")
        yield [Edit(*match.span(), other) for other in (hour + half, f"{hour}:00 {half}", dotted)]
    for match in _PERCENT.finditer(text, 0, end):
        yield [Edit(*match.span(), match["number"] + (" percent" if match["sign"] == "%" else "%"))]
    for match in _DATE.finditer(text, 0, end):
        day, month = match["day"], match["month"]
        nth = day + ("th" if day in ("11", "12", "13") else {"1": "st", "2": "nd", "3": "rd"}.get(day[-1], "th"))
        forms = (f"{month} {day}", f"{day} {month}", f"{month} {nth}", f"the {nth} of {month}")
        yield [Edit(*match.span(), form) for form in forms if form != match[0]]


def by_value(words: Sequence[str]) -> list[str]:
    """Words in lower case, split at apostrophes and stops, with one spelling for each number, time and month."""
    line = " ".join(_VALUES.get(word) or _SHORT_MONTHS.get(word, word) for word in words)
    line = line.replace("twice", "2 times").replace("per cent", "percent").replace("%", " percent")
    line = regex.sub(r"(?<=\d)(?::00| (?:st|nd|rd|th)\b)|(?<=\b[ap]) (?=m\b)", "", line)
    line = regex.sub(r"(?:\bthe )?\b(\d\d?) (?:of )?(\L<months>)\b", r"\2 \1", line, months=_MONTHS)
    return line.split()


def _counts(text: str, match: regex.Match[str]) -> bool:
    """After a name, a number is a part of it. Before a word in -s, it may be the subject of a verb."""
    before = text[max(0, match.start() - 30) : match.start()]
    named = regex.search(r"[^.?!\s] +\p{Lu}\w+ \Z|\b(?:version|step|chapter|page|number|room) \Z", before)
    needs_a_capital = match[0].isdigit() and not text.islower() and regex.search(r"(?:\A|[.?!\n])\s*\Z", before)
    return not (named or needs_a_capital) and match["noun"] not in english.FIXED_WORDS
