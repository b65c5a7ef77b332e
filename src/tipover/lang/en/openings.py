"""Model-written ways to open one and the same request.

An opening ends in the mark of its mood: "?" for a question, "." for a statement and "!" for a command.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import regex

from tipover.core.edits import Edit
from tipover.lang.en.clauses import AUXILIARY, SERVICES, TASKS, WH_WORD, Clause, Mood, is_base_verb, is_order
from tipover.lang.en.style import styled


@dataclass(frozen=True, slots=True)
class Rephrasing:
    """`old` are the words that it does without."""

    edits: tuple[Edit, ...]
    old: str = ""
    changes_mood: bool = False


@dataclass(frozen=True, slots=True)
class _Family:
    """Any of the `others` can replace what `pattern` matches, if the rest of the clause `fits`."""

    pattern: str
    others: str
    fits: Callable[[str], bool] = lambda rest: True


#: After these, "how can I" and "can I" are figures of speech, or ask whether something may befall the writer.
_NO_ACTION = regex.compile(
    r"(?i)(?:be|know|tell|feel|look$|go about|help|thank|forget|say|put|trust|live|resist|ask|please|still|even|not"
    r"|just|expect|assume|suggest|lose|owe|get (?:\w+ed|in trouble)|(?:have|got) (?:\w+ed|been|to))\b"
)
_TO_THE_READER = regex.compile(r"(?i)\b(?:your?|yourself|ur?|one['’]s)\b")


def _first(rest: str) -> str:
    return rest.partition(" ")[0].lower()


def _is_action(rest: str) -> bool:
    return is_base_verb(_first(rest)) and not _NO_ACTION.match(rest)


def _is_own_action(rest: str) -> bool:
    """In "is it possible to change your name", "you" is anyone, and "I" can't take its place."""
    return _is_action(rest) and not _TO_THE_READER.search(rest)


def _is_task(rest: str) -> bool:
    obtains = regex.match(r"(?i)(?:get|make) (?:an?|another|some)\b", rest)
    return (_first(rest) in TASKS or bool(obtains)) and not _TO_THE_READER.search(rest)


def _is_service(rest: str) -> bool:
    return _first(rest) in SERVICES and not _TO_THE_READER.search(rest)


def _is_paid_for(rest: str) -> bool:
    return not _TO_THE_READER.search(rest) and not regex.match(r"(?i)(?:me|us|when|if|fees?)\b|.* to \w", rest)


def _is_thing(rest: str) -> bool:
    """In "I want a payment cancelled", it is not the payment that is wanted."""
    return not regex.search(r"(?i)\w{3}ed\b|\bto be\b|\b(?:back|done|sent|made)\b", rest)


_HOW_TO = (
    "how do I? how can I? how would I? what is the best way to? what are the steps to? what is the process to? "
    "what is the procedure to? what do I need to do to? what do I have to do in order to? what steps do I take to? "
    "what is required to? can you tell me how to? could you explain how to? can you show me how to? "
    "can you walk me through how to? I'd like to know how to. I need to know how to. I am trying to figure out how to. "
    "I need instructions on how to. I am wondering how to. please tell me how to! please advise how I can!"
)
_CAN_I = (
    "can I? could I? am I able to? would I be able to? is it possible to? is it possible for me to? "
    "would it be possible to? is there a way to? is there any way I can? do I have the option to? "
    "is there an option to? can you tell me if I can? do you know whether I can? I'd like to know if I can. "
    "I was wondering if I could. I want to check whether I can. please let me know if I can!"
)
_DO_IT = (
    "! please! kindly! can you? can you please? could you? could you please? would you please? "
    "would you be able to? is it possible for you to? I need you to. I want you to. I'd like you to. "
    "I was hoping you could."
)
#: They go before the thing that is asked for.
NAME_IT = (
    "can you tell me? could you please tell me? could you let me know? do you know? do you happen to know? "
    "can you help me find out? I'd like to know. I need to know. I want to find out. please tell me! "
    "please let me know!"
)
#: They go before an indirect question.
TELL_ME = f"{NAME_IT} I am wondering. I am trying to figure out."
EXPLAIN = "can you explain? can you help me understand? I am trying to understand. please explain!"
_WANT_TO = "I want to. I would like to. I'd like to. I wish to. I am looking to. I am hoping to."
_WANT = r"i(?: want| would like|['’]?d like)"
_WILL_YOU = r"(?:can|could|would|will) you"

#: The first that matches and fits is taken.
_FAMILIES = (
    _Family(r"how (?:do|can|would) i|what do i (?:need|have) to do (?:in order )?to", _HOW_TO, _is_action),
    _Family(
        r"what(?: is|['’]s) the (?:best way|way|process|procedure) to|what are the steps to", _HOW_TO, _is_own_action
    ),
    _Family(r"how (?:do|can) i(?= (?:know|tell) (?:if|whether|wh))", "how do I? how can I? how would I?"),
    _Family(
        r"(?:can|could|may) i|am i able to|is it possible for me to|is there a(?:ny)? way i can", _CAN_I, _is_action
    ),
    _Family(r"(?:is it|would it be) possible to|is there a(?:ny)? way to", _CAN_I, _is_own_action),
    _Family(
        r"what (?:do|should|can) i (?:need to )?do(?= (?:if|when|now)\b|\Z)",
        "what do I do? what should I do? what do I need to do? what am I supposed to do? what steps should I take? "
        "how should I proceed? what do you suggest I do? what is the best thing to do? can you tell me what to do? "
        "I need to know what to do. please tell me what to do!",
    ),
    _Family(
        r"where (?:do|can) i(?! (?:go|stand|need|have)\b)",
        "where do I? where can I? where would I? where do I go to? where am I able to? where is it possible to? "
        "can you tell me where to? do you know where I can? I'd like to know where I can. please tell me where to!",
        _is_action,
    ),
    _Family(
        r"do i (?:need|have) to",
        "do I need to? do I have to? must I? am I required to? is it necessary to? is it mandatory to? will I need to?",
        _is_action,
    ),
    _Family(
        r"why do i (?:need|have) to|why must i",
        "why do I need to? why do I have to? why must I? why am I required to? why is it necessary to? "
        "what is the reason that I have to? how come I am required to? can you explain why I must?",
        _is_action,
    ),
    _Family(
        r"(?:is there (?:an?|any)|are there(?: any)?) (?:fee|charge|cost)s? for"
        r"|(?:do you charge|will i (?:be|get) charged)(?: an?y? fees?)? for",
        "is there a fee for? is there a charge for? is there any cost for? do you charge for? will I be charged for? "
        "do I have to pay for? do I pay anything for? will I be billed for?",
        _is_paid_for,
    ),
    _Family(
        r"(?:is there (?:an?|any)|are there(?: any)?) (?:fee|charge|cost)s? to|does it cost (?:anything|money) to",
        "is there a fee to? is there a charge to? does it cost anything to? does it cost money to? "
        "do I have to pay to?",
        _is_own_action,
    ),
    _Family(
        r"(?:how much|what) (?:does|will|would) it cost(?: me)? to|how much is it to|what is the (?:cost|price|fee) to",
        "how much does it cost to? how much is it to? what is the price to? what will it cost me to? "
        "what do I have to pay to? how expensive is it to? what do you charge to?",
        _is_own_action,
    ),
    _Family(
        r"is there a(?:ny)? limit (?:to|on)(?= (?:how|the)\b)",
        "is there a limit to? is there a cap on? is there a restriction on? do you have a limit on?",
    ),
    _Family(
        r"how long (?:does|will|should) it take(?= (?:for|to)\b)",
        "how much time does it take? how long can I expect it to take? how long do I have to wait? "
        "how much time is needed? how long should it take? how long is it going to take?",
        lambda rest: not _TO_THE_READER.search(rest),
    ),
    _Family(r"how long(?= (?:does|will|do|should|would|can)\b.* (?:take|wait)\b)", "how much time?"),
    _Family(r"how much(?= (?:does|will|do|would)\b.* (?:cost|charge)\b)", "what?"),
    _Family(r"is it going to", "will it?", lambda rest: is_base_verb(_first(rest))),
    _Family(r"will it", "is it going to?", lambda rest: is_base_verb(_first(rest))),
    _Family(
        rf"(?:(?:{_WILL_YOU} )?(?:please )?(?:tell me|(?<=. )let me know|explain(?: to me)?)|(?:{_WANT}|i need) to know"
        rf"|i(?: am| was|['’]?m) wondering)(?= (?:{WH_WORD}|(?:if|whether)(?! (?:you|u)\b))\b)",
        TELL_ME,
        # "Tell me when it boils" asks for a signal.
        lambda rest: _first(rest) != "when" or bool(regex.search(r"(?i)\b(?:will|can|should)\b", rest)),
    ),
    # Without "please" or "my", "can you transfer money abroad" may ask what is possible.
    _Family(rf"{_WILL_YOU}(?: please|(?= \w+ (?:me|us|my)\b))|please|(?:{_WANT}|i need) you to", _DO_IT, _is_service),
    _Family(r"(?:can|could) you", "can you? could you? are you able to? is it possible for you to?", _is_service),
    _Family(
        rf"{_WANT} to|i wish to|i need to(?! pay\b)",
        f"{_WANT_TO} I need to. can you help me? could you help me to? please help me!",
        _is_task,
    ),
    _Family(rf"{_WANT} to(?= (?:know|see|hear|listen|watch|get|have|speak|talk)\b)", _WANT_TO),
    _Family(r"i need to", "I have to. I must. I've got to.", _is_action),
    _Family(
        r"i need (?:some )?help(?= with\b| \w+ing\b)",
        "I need assistance. I could use some help. I would like some help. can I get some help? "
        "could I have some assistance?",
    ),
    _Family(
        rf"(?:{_WANT}|i need)(?= (?:an?|another) (?!few|little|bit|lot))",
        "I want. I need. I would like. I'd like to get. can I get? could I please have?",
        _is_thing,
    ),
    _Family(
        r"i (?:think|believe)(?: that)?(?= (?:my|the|there|someone|i (?:was|have|lost|got)) (?!.*\b(?:should|will)\b))",
        "I think. I believe. I suspect. it seems. it appears that. it looks like.",
    ),
    _Family(
        r"there(?: is|['’]s| are)(?= (?:an?|some|\w+s) "
        r"(?!problem|issue|mistake|lot|chance)(?:\S+ ){1,4}(?:on|in) my\b)",
        "I see. I am seeing. I noticed. I have found. I just spotted.",
    ),
    _Family(
        r"i (?:forgot|have forgotten)(?= my (?:\w+ )?(?:pass\w+|pin|username|code|login)\b)",
        "I can't remember. I don't recall. I no longer remember.",
    ),
    _Family(r"i (?:see|noticed)(?= an? )", "I noticed. I found. I spotted."),
)


def other_openings(clause: Clause) -> list[Rephrasing]:
    if clause.is_command and not regex.search(r"(?i)\bplease\b", clause.words):
        # In a longer text it may be a step that the writer took.
        if "\n" in clause.text.strip():
            return [] if clause.start else list(reopened(clause, 0, Mood.COMMAND, "please!"))
        return list(reopened(clause, 0, Mood.COMMAND, f"{_DO_IT} go ahead and!"))
    for family in _FAMILIES:
        match = regex.match(rf"(?i)(?:{family.pattern})(?![^ ])", clause.words)
        if match and family.fits(clause.words[match.end() :].lstrip()):
            return list(reopened(clause, match.end(), _mood_of(clause), family.others))
    return []


def reopened(clause: Clause, length: int, mood: Mood, openings: str, then: str = "") -> Iterator[Rephrasing]:
    """With each of the `openings` and `then` for its first `length` characters."""
    old, rest = clause.words[:length], clause.words[length:]
    for opening, mark in regex.findall(r" ?([^?.!]*)([?.!])", openings):
        new = Mood(mark)
        if new is not mood and not clause.stands_alone(length):
            continue
        if "please" in opening and regex.search(r"(?i)\bplease\b", rest):
            continue
        if not opening and not (length and is_order(rest.lstrip())):
            continue
        if (words := f"{opening} {then}".strip()).lower() != old.lower():
            closing = () if new is mood else clause.closed_as(new)
            yield Rephrasing((*closing, clause.opened_with(words, length)), "" if then else old, new is not mood)


def with_or_without_please(clause: Clause) -> list[Rephrasing]:
    """At its end. An opening can bring its own."""
    if last := regex.search(r"(?i)(?<!\b(?:you|to|i|they)) ?,? please\Z", clause.words):
        return [Rephrasing((Edit(clause.start + last.start(), clause.end, ""),), "please")] if clause.is_request else []
    asked = regex.match(rf"(?i)(?:{_WILL_YOU}|{_WANT} to|(?:can|could|may) i(?= (?:have|get) ))(?= \w)", clause.words)
    rest = clause.words[asked.end() + 1 :] if asked else ""
    favour = clause.is_command or _is_service(rest) or _is_task(rest)
    if favour and clause.stands_alone() and len(clause.mark) < 2 and "please" not in clause.text.lower():
        return [Rephrasing((Edit(clause.end, clause.end, styled(", please", clause.text)),))]
    return []


def _mood_of(clause: Clause) -> Mood:
    if regex.match(rf"(?i)(?:{WH_WORD}|{AUXILIARY})\b", clause.words):
        return Mood.QUESTION
    return Mood.STATEMENT if regex.match(r"(?i)(?:i|i['’]?[dm]|there)\b", clause.words) else Mood.COMMAND
