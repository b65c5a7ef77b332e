"""Asks about every move of an operator that measures, so that the answers can be held against each other."""

from collections.abc import Sequence
from typing import Any

from tipover.core.protocols import Move, Operator, Target
from tipover.core.records import Answer, Reading
from tipover.core.relation import Relation
from tipover.engine.search.lockstep import Ask, Steps
from tipover.engine.search.search import Choice, Search

_NEAR_A_TIE = 2.0


class PanelSearch(Search):
    """No answer decides what else is asked. A move with no edits stands for the seed itself."""

    def __init__(
        self, target: Target, before: Answer, operator: Operator, relation: Relation, moves: Sequence[Move], **rest: Any
    ) -> None:
        super().__init__(target, before, operator, relation, moves, **rest)
        self._unedited = [move for move in moves if not move.edits]

    def steps(self) -> Steps:
        if not self.moves:
            return
        yield from self._ask_original()
        choices: list[Choice] = [(i,) for i in range(len(self.moves))]
        yield from self._screen(choices)
        if self._confirm:
            # Reduced precision can't move an answer, or much of a probability, that is further from a tie.
            yield from self._ask([c for c in choices if abs(self.answers[c].margin) < _NEAR_A_TIE], exact=True)
        answered = [(self.moves[i], answer) for (i,), answer in self.answers.items()]
        if self._unedited:
            [answer] = yield Ask(self.target, [self.target.seed.model_input()], "exact")
            self.queries += 1
            answered += [(move, answer) for move in self._unedited]
        self.readings += [Reading.of(move.tags, answer) for move, answer in answered if not answer.error]
        crashes = [i for (i,), answer in self.answers.items() if answer.error]
        for i in dict.fromkeys([*crashes, *self.operator.shortlist(self.moves, list(map(self.is_flip, choices)))]):
            if self._goes_on() and self._is_open_flip((i,)):
                yield from self._examine((i,))
