"""One slip of the fingers in a word that the model leans on."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import OUT_OF_REACH, Move, Proposal, Target
from tipover.lang.spelling import habits, is_english_term, is_typed_by_letter, typos
from tipover.relations.rule import RuleOperator

_MOST_WORDS = 6
_SLIPS_PER_WORD = 20


class Typo(RuleOperator):
    name, relation, share = "typo", "typo", 4.7
    leads = swaps_words = True

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        proposals = super().propose(targets)
        for target, proposal in zip(targets, proposals, strict=True):
            if _is_out_of_reach(target, proposal.moves):
                proposal.problems[OUT_OF_REACH] += 1
        return proposals

    def moves(self, target: Target) -> list[Move]:
        by_word = list(islice(_by_word(target), _MOST_WORDS))
        return [*_habits(target), *(move for move in chain.from_iterable(zip_longest(*by_word)) if move)]


def _by_word(target: Target) -> Iterator[list[Move]]:
    text, language = target.text, target.pack
    for word in target.words:
        if language.lower(word.text) in language.function_words or is_english_term(word.text, text, language):
            continue
        options = list(islice(typos(word.text, text, language, target.random(Typo.name, word.start)), _SLIPS_PER_WORD))
        if options or is_typed_by_letter(word.text, language):
            yield [Move((Edit(word.start, word.end, slip),), word.text) for slip in options]


def _habits(target: Target) -> Iterator[Move]:
    """People who leave out accents do so throughout. The search takes a move's last edit for its place."""
    ranks = {word.start: rank for rank, word in enumerate(target.words)}
    for habit in habits(target.text[: target.visible + 1], target.pack):
        edits = sorted((edit for edit in habit if edit.start in ranks), key=lambda edit: -ranks[edit.start])
        if len(edits) > 1:
            yield Move(tuple(edits), target.text[edits[-1].start : edits[-1].end])


def _is_out_of_reach(target: Target, moves: Sequence[Move]) -> bool:
    """Whether most words are in a script that the pack does not type, and no slip was made in it."""
    untyped = regex.compile(rf"(?V1)(?!{target.pack.letters})\p{{L}}")
    most = 2 * sum(bool(untyped.match(word.text)) for word in target.words) > len(target.words)
    return most and not any(untyped.match(move.word) for move in moves)
