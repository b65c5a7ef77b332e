"""One slip of the fingers in a word that the model leans on."""

from collections.abc import Sequence
from itertools import chain, islice, zip_longest

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import OUT_OF_REACH, Move, Proposal, Target
from tipover.lang.spelling import is_commonest_slip, slips, spells_another_word
from tipover.relations.rule import RuleOperator

_SPELT_OUT = regex.compile(r"(?=.{4,30}$)[\p{Latin}\p{Cyrillic}\p{Greek}]+(?:-\p{L}+)*")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Cyrillic}\p{Greek}]]", regex.V1)
_MOST_WORDS = 6
_SLIPS_PER_WORD = 20


class Typo(RuleOperator):
    name, relation, share = "typo", "typo", 4.7
    leads = swaps_words = True

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        proposals = super().propose(targets)
        for target, proposal in zip(targets, proposals, strict=True):
            if 2 * sum(bool(_OTHER_SCRIPT.match(word.text)) for word in target.words) > len(target.words):
                proposal.problems[OUT_OF_REACH] += 1
        return proposals

    def moves(self, target: Target) -> list[Move]:
        words = (word for word in target.words if _SPELT_OUT.fullmatch(word.text))
        words = (word for word in words if word.text.lower() not in target.pack.function_words)
        by_word = []
        for word in islice(words, _MOST_WORDS):
            options = slips(word.text, target.pack)
            target.random(self.name, word.start).shuffle(options)
            options.sort(key=lambda slip: not is_commonest_slip(word.text, slip))
            kept = (slip for slip in options if not spells_another_word(word.text, slip, target.pack))
            edits = (Edit(word.start, word.end, slip) for slip in islice(kept, _SLIPS_PER_WORD))
            by_word.append([Move((edit,), word.text) for edit in edits])
        return [move for move in chain.from_iterable(zip_longest(*by_word)) if move]
