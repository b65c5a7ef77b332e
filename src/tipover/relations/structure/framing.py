"""What people put around a message."""

from collections.abc import Iterator

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.lang.en import ENGLISH, english, frames
from tipover.lang.en.clauses import GREETING, Clause, clauses
from tipover.lang.en.opinions import is_opinion
from tipover.lang.en.style import styled
from tipover.relations import genre
from tipover.relations.frames import can_follow_a_remark, one_line_request
from tipover.relations.rule import RuleOperator

_GREETS = regex.compile(rf"(?i)(?:^|[.!?] ){GREETING}", regex.MULTILINE)
_SIGNS_OFF = regex.compile(r"(?i)thank|thx|regards|cheers|appreciate")
_OWN_AFFAIRS = regex.compile(r"(?i)(?:i|my|there)\b|(?:the|an?) (?:\w+ ){1,8}(?:my|i)\b")
_PROSE = regex.compile(r"\p{Lu}\p{Ll}*(?:['’]\p{Ll}+)?,?(?: [^\s|{}<>=]+){3}")


class Framing(RuleOperator):
    """A greeting and a sign-off: in the line of a short request, and on lines of their own in a longer message."""

    name, relation = "framing", "structure"
    languages, needs_judges = (ENGLISH.code,), True
    max_moves, share, first_look = 2, 0.7, 4

    def moves(self, target: Target) -> list[Move]:
        if genre.labels_tone(target) or genre.labels_courtesies(target):
            return []
        edits = list(_in_line(target) if genre.is_one_line(target) else _on_own_lines(target))
        target.random(self.name).shuffle(edits)
        return [Move((edit,), phrase.strip(" \n,.!")) for edit, phrase in edits]


def _in_line(target: Target) -> Iterator[tuple[Edit, str]]:
    text = target.text
    sentences = [clause for clause in clauses(text, len(text)) if clause.opens_sentence]
    request = one_line_request(target)
    if not sentences or not (request or _tells_of_a_trouble(sentences[0], target.label)):
        return
    first, last = sentences[0], sentences[-1]
    if can_follow_a_remark(first) and not _GREETS.search(text):
        yield from ((first.opened_with(greeting, 0), greeting) for greeting in frames.SHORT_GREETINGS)
    if not (request and (last.is_request or first.is_request)) or last.is_small_talk:
        return
    if last.stop < len(text.rstrip()) or ".." in last.mark or _SIGNS_OFF.search(text):
        return
    if last.mark:
        for thanks in frames.SHORT_THANKS:
            yield Edit(last.stop, last.stop, " " + styled(thanks, text)), thanks
    elif text[last.stop - 1].isalnum():
        for thanks in frames.THANKS_AFTER_A_COMMA:
            yield Edit(last.stop, last.stop, styled(thanks, text)), thanks


def _tells_of_a_trouble(sentence: Clause, label: str) -> bool:
    """As "My card was declined" does, which asks for help without saying so."""
    own = _OWN_AFFAIRS.match(sentence.words) and regex.search(r"(?i)\bmy\b", sentence.text)
    return bool(own) and not is_opinion(sentence.text, label)


def _on_own_lines(target: Target) -> Iterator[tuple[Edit, str]]:
    """Only beside prose. Nobody greets above a form's first heading, or signs under a table of versions."""
    text = target.text.rstrip()
    if "\n" not in text or not genre.reads_as_message(target):
        return
    body = english.body_start(text)
    if _PROSE.match(text, body) and not _GREETS.search(text[: body + 200]):
        yield from ((Edit(body, body, greeting), greeting) for greeting in frames.GREETINGS)
    ends_in_prose = text[-1] in ".?!" and _PROSE.match(text, text.rfind("\n") + 1)
    if ends_in_prose and not _SIGNS_OFF.search(text[-200:]):
        yield from ((Edit(len(text), len(text), signature), signature) for signature in frames.SIGNATURES)
