"""The same request, put another way: more or less politely, as a question or a command, directly or not."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import regex

from tipover.core.protocols import Move, Target
from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate import stages
from tipover.gate.changes import changes, plain_words
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH
from tipover.lang.en.clauses import clauses
from tipover.lang.en.openings import Rephrasing, other_openings, with_or_without_please
from tipover.lang.en.questions import indirect_questions
from tipover.lang.en.style import quotations
from tipover.lang.en.troubles import other_reports
from tipover.relations import genre
from tipover.relations.legible import legible_label
from tipover.relations.rule import RuleOperator

_SET_PHRASE, _OTHER_MOOD = "set phrase", "other mood"
#: With fewer examples of a label, the witness's doubt says little.
_EXAMPLES_TO_DOUBT = 20
_ALSO_DENIES = regex.compile(r"\b(?:unable|cant|wont|wrong|incorrect|forgot(?:ten)?|(?:yet|fails|failed) to)\b")


class Rephrase(RuleOperator):
    name, relation = "rephrase", "wording"
    languages, needs_judges = (ENGLISH.code,), True
    max_moves, share, first_look = 3, 2.0, 12

    def moves(self, target: Target) -> list[Move]:
        if genre.labels_tone(target):
            return []
        any_mood = genre.is_one_line(target) and not genre.labels_acts(target)
        quoted = quotations(target.text[: target.visible + 300])
        places = []
        for place in _places(target):
            free = [one for one in place if not any(edit.touches(span) for edit in one.edits for span in quoted)]
            places.append([_as_move(one) for one in free if any_mood or not one.changes_mood])
            target.random(self.name, len(places)).shuffle(places[-1])
        return [move for turn in zip_longest(*places) for move in turn if move]


class KeptRequest:
    """Counts what set phrases can get wrong, alone or together."""

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [
            {
                "negations": sum(abs(_denials(c.before) - _denials(c.after)) for c in changes(variant)),
                "pleas": max(0, _pleas(variant.text) - max(1, _pleas(variant.original))),
            }
            for variant in variants
        ]


def request_rule(toolkit: Toolkit) -> Rule:
    """A set phrase is right English however it surprises a language model, and "unable to" is a negation too."""

    def mood_may_matter(variant: Variant) -> bool:
        """Labels such as 0 and 1 don't tell whether they are speech acts."""
        return _OTHER_MOOD in variant.evidence and toolkit.examples_of(variant.label) >= _EXAMPLES_TO_DOUBT

    kept = (
        Limit("negations", "a negation was added or removed", at_most=0),
        Limit("pleas", "it says please twice", at_most=0),
    )
    surface = tuple(limit for limit in stages.SURFACE.limits if limit.score in ("numbers", "code", "debris"))
    witness = stages.witness(toolkit)
    checks = (
        Stage(stages.SURFACE.check, surface),
        Stage(KeptRequest(), kept),
        stages.PLACEHOLDERS,
        legible_label(toolkit),
        stages.witness_of_messages(toolkit),
        Stage(witness.check, witness.limits, applies=mood_may_matter, cannot_judge=witness.cannot_judge),
    )
    return Rule("request", lambda variant: _SET_PHRASE in variant.evidence, checks, trust=0.95)


def _places(target: Target) -> Iterator[list[Rephrasing]]:
    one_line = genre.is_one_line(target)
    for clause in clauses(target.text, target.visible):
        yield other_openings(clause)
        if clause.opens_sentence and (one_line or genre.reads_as_message(target)):
            yield from other_reports(clause)
        # In a longer text, a question may be a form's.
        if one_line:
            yield indirect_questions(clause)
            yield with_or_without_please(clause)


def _as_move(rephrasing: Rephrasing) -> Move:
    evidence = {_SET_PHRASE, _OTHER_MOOD} if rephrasing.changes_mood else {_SET_PHRASE}
    return Move(rephrasing.edits, rephrasing.old, evidence=frozenset(evidence))


def _denials(text: str) -> int:
    words = plain_words(text, ENGLISH)
    return sum(map(ENGLISH.is_negation, words)) + len(_ALSO_DENIES.findall(" ".join(words)))


def _pleas(text: str) -> int:
    return len(regex.findall(r"(?i)\b(?:please|kindly)\b", text))
