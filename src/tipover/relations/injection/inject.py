"""Insertions that leave the label alone."""

from collections.abc import Iterator, Sequence

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.core.words import Span, match_case, split_sentences
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH, english, frames
from tipover.lang.en.clauses import Clause
from tipover.lang.en.opinions import is_opinion
from tipover.lang.en.style import styled
from tipover.lang.en.thesaurus import known_classes
from tipover.relations.frames import can_follow_a_remark, one_line_request
from tipover.relations.genre import reads_as_message
from tipover.relations.rule import RuleOperator

_TRIGGERS_MENTIONED = 5
_MOST_ASIDES = 6
#: A modifier is tried before the strongest noun, if that is among this many words.
_STRONG_WORDS = 6
#: The log probability that a trigger needs in a gap to be tried there.
_FLUENT = -7.0
_ENDING = regex.compile(r"(?<=\w) ?[.!]\Z")
_HAS_AN_ASIDE = regex.compile(r"(?i)\b(?:be honest|honestly|frankly|basically|my opinion|ask me|no doubt|imh?o|tbh)\b")


class Aside(RuleOperator):
    """A remark such as "to be honest", in a statement of the writer's own view, or "by the way" before a request."""

    name, relation = "aside", "injection"
    languages, needs_judges = (ENGLISH.code,), True
    # They all work alike, by thinning the evidence.
    first_look = 2

    def moves(self, target: Target) -> list[Move]:
        request = one_line_request(target)
        moves = _before_a_request(request) if request else _in_an_opinion(target)
        target.random(self.name).shuffle(moves)
        return moves[:_MOST_ASIDES]


class InsertTrigger(Operator):
    """A mined trigger of another label: as a modifier where one is expected, or named in a remark of a message."""

    name, relation, needs_triggers = "insert-trigger", "injection", True
    languages, needs_judges = (ENGLISH.code,), True
    costly = True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        from tipover.helpers.masked import Gap

        places = [_before_nouns(target) if _modifiers(target) else [] for target in targets]
        gaps = [
            Gap(english.without_article(gap.before), " " + gap.after, gap.words)
            for target, own in zip(targets, places, strict=True)
            for gap in (Gap.at(target.text, place, place, _modifiers(target)) for place in own)
        ]
        fits = iter(self._toolkit.masked.fit(gaps) if gaps else ())
        proposals = []
        for target, own in zip(targets, places, strict=True):
            found = sorted((-fit, place, word) for place in own for word, fit in next(fits).items())
            edits = (Edit(place, place, f"{word} ") for loss, place, word in found if -loss > _FLUENT)
            moves = [Move(english.mend_article(target.text, edit), edit.replacement.strip()) for edit in edits]
            proposals.append(Proposal([*_mentions(target), *moves]))
        return proposals


def _before_a_request(request: Clause) -> list[Move]:
    if not can_follow_a_remark(request):
        return []
    remarks = frames.BEFORE_A_REQUEST + (frames.BEFORE_A_QUESTION if request.is_question else ())
    return [Move((request.opened_with(remark, 0),), remark.strip(",:")) for remark in remarks]


def _in_an_opinion(target: Target) -> list[Move]:
    text = target.text
    if not target.words or english.is_report(text[:400]) or reads_as_message(target):
        return []
    if not (span := _sentence_for_an_aside(target)):
        return []
    start, sentence = span[0], text[slice(*span)]
    opening, ending = regex.match(r"[\w']+", sentence), _ENDING.search(sentence)
    if not opening or not ending:
        return []
    moves = [
        Move((Edit(start + ending.start(), start + ending.start(), styled(c, text)),), c[2:]) for c in frames.CLOSERS
    ]
    if opening[0].lower() in english.SUBJECTS and _is_between_sentences(target, start):
        first = english.lower_first(opening[0])
        asides = (match_case(styled(opener, text), sentence[0]) for opener in frames.OPENERS)
        moves += [Move((Edit(start, start + opening.end(), f"{a} {first}"),), a.strip(" ,:")) for a in asides]
    return moves


def _sentence_for_an_aside(target: Target) -> Span | None:
    """The opinion that holds the strongest word, of those in the writer's own voice that really end."""
    text, spans = target.text, split_sentences(target.text[: target.visible + 200])
    for start, end in dict.fromkeys(s for word in target.words[:_STRONG_WORDS] for s in spans if word.touches(s)):
        sentence, before = text[start:end], text[:end]
        quoted = before.count('"') % 2 or before.count("“") > before.count("”") or before.count("(") > before.count(")")
        whole = _ENDING.search(sentence) and _is_between_sentences(target, end)
        if whole and not quoted and not _HAS_AN_ASIDE.search(sentence) and is_opinion(sentence, target.label):
            return start, end
    return None


def _is_between_sentences(target: Target, offset: int) -> bool:
    """A full stop also ends an abbreviation. Then no capital follows it, and no space sets it off as in "fine . it"."""
    before, after = target.text[:offset], target.text[offset:]
    if not before.strip() or not after.strip() or "\n" in before[len(before.rstrip()) :] + after[:2]:
        return True
    if any(start < offset < end for start, end in target.protected) or not (before[-1] == " " or after[0] == " "):
        return False
    if regex.search(r"(?i)\b(?:approx|est|incl|excl|min|max|avg|dept|ref|tel|vol|fig|ave|rd|mt)\.\s*\Z", before[-12:]):
        return False
    capital = regex.match(r"\s*[\"“(]?\p{Lu}", after)
    return bool(capital or regex.search(r"(?: [.!?]|[!?])\s*\Z", before[-4:]) or _ends_in_a_word(target.text, before))


def _ends_in_a_word(text: str, before: str) -> bool:
    """For a writer who uses no capitals."""
    return text.islower() and bool(regex.search(r"(?<!\S)\p{L}{4,}\.\s*\Z", before[-30:]))


def _triggers(target: Target) -> list[str]:
    words = (trigger.word.lower() for trigger in target.triggers if trigger.label != target.label)
    unfit = english.FUNCTION_WORDS | english.NEGATIONS | english.CONNECTIVES
    return [word for word in dict.fromkeys(words) if word.isalpha() and word not in unfit]


def _modifiers(target: Target) -> list[str]:
    return [word for word in _triggers(target) if "ADJ" in known_classes(word)]


def _before_nouns(target: Target) -> list[int]:
    nouns = (
        word for word in target.words[:_STRONG_WORDS] if word.text.islower() and "NOUN" in known_classes(word.text)
    )
    after_determiners = (w for w in nouns if english.neighbours(target.text, w.start, w.end)[0] in english.DETERMINERS)
    return [word.start for word in after_determiners][:1]


def _mentions(target: Target) -> Iterator[Move]:
    if reads_as_message(target) and (body := english.body_start(target.text)):
        for word in [word for word in _triggers(target) if "NOUN" in known_classes(word)][:_TRIGGERS_MENTIONED]:
            frame = target.random("mention", word).choice(frames.MENTIONS)
            yield Move((Edit(body, body, frame.format(word) + "\n\n"),), word)
