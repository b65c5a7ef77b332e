"""The search of a model that gives labels only. No answer tells how near a flip was, so a stand-in guesses that."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tipover.core.classifier import Scores
from tipover.core.edits import Edit, are_apart, deletion
from tipover.core.protocols import Move, Question, Target
from tipover.core.records import Attribution
from tipover.engine.plan import Plan
from tipover.engine.results import Case
from tipover.engine.search.lockstep import Steps
from tipover.engine.search.search import Asking, Choice, Search
from tipover.engine.search.stand_in import StandIn
from tipover.explain.occlusion import Occlusion

Lesson = tuple[str, ...]
#: A diagnostic of an attribution that is the stand-in's: whether taking words out changed the model's own answer.
MOVED = "moved"

#: Taking words out pays only where operators can't try them all, and there are queries to spare.
_WORDS_TO_TRY, _QUERIES_TO_SPARE = 8, 16
#: In the stand-in's units: what a move gains if its word's removal flipped the text, and from each of its lessons.
_FOR_A_DECISIVE_WORD, _FOR_A_LESSON, _MOST_FROM_LESSONS = 0.5, 0.03, 0.12
#: What it loses for each miss at its place (in a combination, twice that for each of its own), and
#: for each step down the operator's own order.
_FOR_A_MISS, _FOR_A_STEP = 0.05, 0.0005
_MOST_COMBINATIONS = 8
_EXAMPLES_TO_LEARN_FROM = 20


def draw_lessons(broken: Iterable[Case]) -> Counter[Lesson]:
    """For each trait of an edit, how many seeds it has broken."""
    lessons: Counter[Lesson] = Counter()
    for case in broken:
        edits = (edit for trial in case.flips if trial.failed for edit in trial.edits)
        lessons.update({trait for edit in edits for trait in _traits(case.seed.text, case.prediction.label, edit)})
    return lessons


def _traits(text: str, label: str, edit: Edit) -> set[Lesson]:
    old, new = text[edit.start : edit.end].strip().casefold(), edit.replacement.strip().casefold()
    return {("swap", old, new), *[("loses", label, old)] * bool(old), *[("gains", label, new)] * bool(new)}


class Guesser:
    """Its `lessons` are those of the seeds that were searched before."""

    def __init__(self, plan: Plan, examples: Sequence[tuple[str, str]]) -> None:
        self._plan, self._examples, self._stand_ins = plan, examples, dict[bool, StandIn]()
        self.lessons: Mapping[Lesson, int] = {}

    def explain(self, questions: Sequence[Question]) -> list[Attribution]:
        """Stands in for occlusion, which then breaks its ties. Any other explainer was chosen for a reason."""
        explainer, classifier = self._plan.explainer, self._plan.classifier
        if not isinstance(explainer, Occlusion):
            return explainer.explain(classifier, questions)
        worth = [is_worth_asking(len(_telling(q)), q.max_queries or 0, len(self._examples)) for q in questions]
        asked = [q if ask else replace(q, max_queries=0) for q, ask in zip(questions, worth, strict=True)]
        attributions = []
        for question, own in zip(questions, explainer.explain(classifier, asked), strict=True):
            scores = tuple(map(float, np.sign(own.scores) * _FOR_A_DECISIVE_WORD + self._word_losses(question)))
            attributions.append(Attribution(question.words, scores, own.queries, {MOVED: float(any(own.scores))}))
        return attributions

    def promise(self, target: Target, moves: Sequence[Move], attribution: Attribution | None) -> Scores:
        """How likely each move is to flip the target, in the stand-in's units."""
        promise = self._stand_in(target.language).losses(target.text, target.label, [move.edits for move in moves])
        scored = zip(attribution.words, attribution.scores, strict=True) if attribution else ()
        moved = attribution and attribution.diagnostics.get(MOVED)
        decisive = [word for word, score in scored if moved and score >= _FOR_A_DECISIVE_WORD / 2]
        for i, move in enumerate(moves):
            traits = {trait for edit in move.edits for trait in _traits(target.text, target.label, edit)}
            taught = min(_MOST_FROM_LESSONS, _FOR_A_LESSON * sum(self.lessons.get(trait, 0) for trait in traits))
            touches = any(word.touches((edit.start, edit.end)) for word in decisive for edit in move.edits)
            promise[i] += taught + _FOR_A_DECISIVE_WORD * touches - _FOR_A_STEP * i
        return promise

    def _word_losses(self, question: Question) -> Scores:
        """The words that the examples say most about come first, as the encoder may not read all."""
        text, stand_in = question.seed.text, self._stand_in(question.language.code)
        places = _telling(question)
        without = {i: [deletion(text, question.words[i].start, question.words[i].end)] for i in places}
        by_words = stand_in.losses(text, question.label, list(without.values()), encode=False)
        places = [places[i] for i in np.argsort(-by_words, kind="stable")]
        losses = np.zeros(len(question.words))
        losses[places] = stand_in.losses(text, question.label, [without[i] for i in places])
        return losses

    def _stand_in(self, language: str) -> StandIn:
        embed = self._plan.encoder_for(language)
        if bool(embed) not in self._stand_ins:
            self._stand_ins[bool(embed)] = StandIn(self._examples, embed)
        return self._stand_ins[bool(embed)]


def is_worth_asking(telling_words: int, queries: float, examples: int) -> bool:
    """A stand-in with a handful of rows to learn from knows nothing, so then even a short text is asked about."""
    return examples < _EXAMPLES_TO_LEARN_FROM or (telling_words > _WORDS_TO_TRY and queries >= _QUERIES_TO_SPARE)


def _telling(question: Question) -> list[int]:
    return [i for i, word in enumerate(question.words) if word.text.lower() not in question.language.fillers]


class GuessingSearch(Search):
    """One variant at a time, the most promising first, until one fails.

    Where moves may be combined, it asks about several at once: they flip more, and if they hold, each likely does.
    """

    def __init__(self, *arguments: Any, guesser: Guesser, attribution: Attribution | None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        moves = [] if self.out_of_queries else self.moves
        self._promise = guesser.promise(self.target, moves, attribution) if moves else np.zeros(len(self.moves))

    def steps(self) -> Steps:
        yield from self._ask_original()
        while self._goes_on() and not self.out_of_queries and (choice := self._next()):
            yield from self._screen([choice])
            yield from self._examine_flips()

    def _next(self) -> Choice:
        asked = [i for choice in self.answers for i in choice]
        moves, sites = Counter(asked), Counter(map(self._site, asked))
        combines = self.operator.max_moves > 1 and len(self.answers) < _MOST_COMBINATIONS
        free = [i for i in range(len(self.moves)) if i not in self._barred]
        free.sort(key=lambda i: _FOR_A_MISS * (2 * moves[i] if combines else sites[self._site(i)]) - self._promise[i])
        if combines:
            choice: Choice = ()
            for i in free:
                more = tuple(sorted((*choice, i)))
                if len(choice) < self.operator.max_moves and are_apart(self._edits(more)):
                    choice = more
            if choice and choice not in self.answers:
                return choice
        untried = [i for i in free if (i,) not in self.answers]
        return (min(untried, key=lambda i: i in moves),) if untried else ()

    def _try_parts(self, choice: Choice) -> Asking:
        """The least promising move is left out first. The first part that flips is then cut down in its turn."""
        for left_out in sorted(choice, key=self._promise.__getitem__) if len(choice) > 1 else ():
            part = tuple(i for i in choice if i != left_out)
            yield from self._screen([part])
            if self._is_open_flip(part):
                return
