"""`paraphrase` with a part taken away, to measure what that part is worth."""

from tipover import Proposal
from tipover.core.events import log
from tipover.relations.wording import WordingRelation
from tipover.relations.wording.paraphrase.fitness import try_llm
from tipover.relations.wording.paraphrase.operator import Paraphrase


class _OneRound(Paraphrase):
    def refine(self, targets, closest):
        return [Proposal() for _ in targets]


class _Unguided(_OneRound):
    def question(self, target, span, closest):
        return super().question(target, span, closest) | {"avoid": []}


class _Untried(Paraphrase):
    def llm_is_fit(self):
        if self._fitness is None:
            self._fitness = try_llm(self._toolkit.llm)
            log.warning("Fit: %s; %s.", self._fitness.is_fit, self._fitness)
        return True


class OneRound(WordingRelation):
    def operators(self, toolkit):
        return [_OneRound(toolkit)]


class Unguided(WordingRelation):
    def operators(self, toolkit):
        return [_Unguided(toolkit)]


class Untried(WordingRelation):
    """It lets an unfit LLM write, to show what the test of fitness keeps out of a report."""

    def operators(self, toolkit):
        return [_Untried(toolkit)]
