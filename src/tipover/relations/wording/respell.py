"""The same words in another spelling: British or American, figures or letters."""

from collections.abc import Iterator, Sequence

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.core.words import Span, Word, match_case
from tipover.gate import stages
from tipover.gate.changes import plain_words
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH
from tipover.lang.en.numerals import by_value, other_numerals
from tipover.lang.en.style import is_in_markup, quotations
from tipover.lang.en.varieties import to_american, to_british
from tipover.relations import genre
from tipover.relations.legible import legible_label
from tipover.relations.rule import RuleOperator

_RESPELT = frozenset({"spelling"})


class Respell(RuleOperator):
    name, relation = "respell", "wording"
    languages, needs_judges = (ENGLISH.code,), True
    max_moves, share, first_look = 2, 0.3, 4

    def moves(self, target: Target) -> list[Move]:
        quoted = quotations(target.text[: target.visible + 300])
        numerals = (edit for place in other_numerals(target.text, target.visible + 100) for edit in place)
        found: list[tuple[Edit, ...]] = [(edit,) for edit in numerals if not any(map(edit.touches, quoted))]
        if not genre.labels_varieties(target):
            found = [*_other_varieties(target, quoted), *found]
        return [Move(edits, target.text[edits[0].start : edits[0].end], evidence=_RESPELT) for edits in found]


class SameValues:
    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        return [{"respelt": _one_spelling(variant.original) == _one_spelling(variant.text)} for variant in variants]


def spelling_rule(toolkit: Toolkit) -> Rule:
    same = Stage(
        SameValues(), (Limit("respelt", "a word, number or date changed, and not only its spelling", above=0),)
    )
    checks = (same, stages.PLACEHOLDERS, legible_label(toolkit), stages.witness_of_messages(toolkit))
    return Rule("spelling", lambda variant: variant.evidence >= _RESPELT, checks, trust=0.95)


def _other_varieties(target: Target, quoted: list[Span]) -> Iterator[tuple[Edit, ...]]:
    """All words at once, as a writer keeps to one spelling. One that the text's code also has may name a part of it."""
    code = " ".join(target.text[start:end] for start, end in target.protected).lower()
    words = [word for word in target.words if not any(map(word.touches, quoted))]
    for spellings in (to_american(), to_british()):
        edits = tuple(
            Edit(word.start, word.end, match_case(spellings[word.text.lower()], word.text))
            for word in words
            if word.text.lower() in spellings and word.text.lower() not in code and _is_common_word(target.text, word)
        )
        if edits:
            yield edits


def _is_common_word(text: str, word: Word) -> bool:
    """The Labor Party keeps its spelling, and so does a form's heading."""
    return (word.text.islower() or text.isupper()) and not is_in_markup(text, word.start)


def _one_spelling(text: str) -> list[str]:
    return by_value([to_american().get(word, word) for word in plain_words(text, ENGLISH)])
