"""Takes a chunk of rows through the model, the explainer and the operators. It stores nothing."""

import copy
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from tipover.core.errors import TipoverError, first_line
from tipover.core.events import log
from tipover.core.expectations import Expectation, same
from tipover.core.protocols import WAITING, Operator, Proposal, Question, Target
from tipover.core.records import Attribution, Trigger
from tipover.engine.direction import Direction
from tipover.engine.everyday import Draws, draw_moves, is_drawn_for, key_of
from tipover.engine.plan import SHARE_FOR_EXPLAINING, Plan
from tipover.engine.ranking import choose_reported, is_convincing
from tipover.engine.results import MISCLASSIFIED, OTHER_LABEL, UNPAIRED, Case, Chunk, Primer, Ration, Spent, Tally
from tipover.engine.search.glancing import GlancingSearch, glance_prices
from tipover.engine.search.guessing import Guesser, GuessingSearch
from tipover.engine.search.lockstep import run_in_lockstep
from tipover.engine.search.panel import PanelSearch
from tipover.engine.search.repeating import Noise, Repeater
from tipover.engine.search.rewriting import RewritingSearch
from tipover.engine.search.search import Search
from tipover.runtime.clock import Stopwatch

#: Steps that are timed apart from the operators.
PREDICTING, EXPLAINING = "(predict)", "(explain)"

_FAILURES_PER_OPERATOR = 2
_ERRORS_SHOWN = 5
#: Without a budget, an explainer may take this many queries, or one a word.
_MOST_TO_EXPLAIN = 512
#: With labels only, a seed that has broken keeps this part of its queries, to show what else breaks it.
_SHARE_ONCE_BROKEN = 0.2


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.last_error = ""
        self._errors, self._noise, self._direction = 0, Noise(), Direction()
        self._ration = Ration()
        self._guesser: Guesser | None = None

    def predict(self, cases: Sequence[Case]) -> Chunk:
        """The model's own answers. A row that it can't answer is skipped."""
        return self._apart_on_error(self._predict, cases, "model_error")

    def search(self, cases: Sequence[Case], primer: Primer) -> Chunk:
        """The next pass for cases that have all had the same passes."""
        self._take(primer)
        chunk = self.predict([case for case in cases if case.answer is None])
        answered = [*chunk.cases, *(case for case in cases if case.answer is not None)]
        for case in answered:
            if case.answer is not None:
                case.expected = case.answer.label if case.seed.label is None else primer.labels[case.seed.label]
                case.skipped = MISCLASSIFIED if case.expected != case.answer.label else None
                if not primer.direction.starts_at(case.expected):
                    case.skipped = OTHER_LABEL
                elif not (case.skipped or case.passes) and case.seed.row in self.plan.unpaired:
                    case.skipped = UNPAIRED
        searched = self._apart_on_error(
            lambda part: self._search(part, primer), [c for c in answered if not c.skipped], "search_error"
        )
        skipped = [case for case in answered if case.skipped]
        spent, requests = chunk.spent + searched.spent, self.plan.take_requests()
        return Chunk([*skipped, *searched.cases], spent, self._noise.noisy, requests, searched.rationed)

    def explain(self, cases: Sequence[Case], primer: Primer) -> Chunk:
        self._take(primer)
        return self._apart_on_error(self._explain, cases, "search_error")

    def _take(self, primer: Primer) -> None:
        self.plan.teach_witness(primer.examples)
        self._noise = Noise(primer.steadiness.drifts, primer.steadiness.noisy or self._noise.noisy)
        self._direction, self._ration = primer.direction, primer.ration
        if primer.lessons is not None:
            self._guesser = self._guesser or Guesser(self.plan, primer.examples)
            self._guesser.lessons = primer.lessons

    def _apart_on_error(self, work: Callable[[Chunk], None], cases: Sequence[Case], reason: str) -> Chunk:
        """One bad row costs only itself. Errors of our own kind are about the run, and end it."""
        chunk = Chunk([_working_copy(case) for case in cases])
        try:
            if cases:
                work(chunk)
        except TipoverError:
            raise
        except Exception as error:
            if len(cases) > 1:
                parts = [self._apart_on_error(work, [case], reason) for case in cases]
                spent = [spent for part in parts for spent in part.spent]
                return Chunk([part.cases[0] for part in parts], spent, rationed=any(part.rationed for part in parts))
            case = _working_copy(cases[0])
            self._tell(case, error)
            if case.passes:
                case.passes, case.stop = case.passes + 1, "error"
            else:
                case.skipped = reason
            return Chunk([case], chunk.spent)
        return chunk

    def _tell(self, case: Case, error: Exception) -> None:
        self.last_error = f"{type(error).__name__}: {first_line(error)}"
        self._errors += 1
        log.debug("Row %d failed", case.seed.row, exc_info=error)
        if self._errors <= _ERRORS_SHOWN:
            log.warning("Row %d can't be tested (%s).", case.seed.row, self.last_error)

    def _predict(self, chunk: Chunk) -> None:
        classifier, seeds = self.plan.classifier, [case.seed for case in chunk.cases]
        with _timed(chunk, PREDICTING):
            answers = classifier.answer([seed.model_input() for seed in seeds], exact=True)
            for case, answer, visible in zip(chunk.cases, answers, classifier.visible_lengths(seeds), strict=True):
                case.answer, case.visible, case.queries = answer, visible, 1
                case.language = self.plan.detect_language(case.seed.text[:visible], case.language)

    def _explain(self, chunk: Chunk) -> None:
        plan, cases = self.plan, [case for case in chunk.cases if case.attribution is None]
        with _timed(chunk, EXPLAINING):
            questions = []
            for case, budget in zip(cases, plan.budgets([case.seed for case in cases]), strict=True):
                allowed = None if budget is None else int(budget * SHARE_FOR_EXPLAINING)
                pack = plan.language_pack(case.language)
                # One character more shows whether the last word was cut.
                words = [word for word in pack.words(case.seed.text[: case.visible + 1]) if word.end <= case.visible]
                if self._ration.explaining < (_MOST_TO_EXPLAIN + len(words) if allowed is None else allowed):
                    allowed = int(self._ration.explaining)
                questions.append(Question(case.seed, case.prediction.label, tuple(words), allowed, plan.run_seed, pack))
            explain = self._guesser.explain if self._guesser else partial(plan.explainer.explain, plan.classifier)
            attributions = explain(questions) if questions else []
            for case, attribution in zip(cases, attributions, strict=True):
                case.attribution = attribution
                case.queries += attribution.queries

    def _search(self, chunk: Chunk, primer: Primer) -> None:
        plan, done = self.plan, chunk.cases[0].passes
        self._explain(chunk)
        labels = tuple(sorted({*primer.labels, *primer.labels.values(), *(label for _, label in primer.examples)}))
        targets = [self._target(case, primer.triggers, labels) for case in chunk.cases]
        ahead = [operator for group in plan.passes[done:] for operator in group]
        seeds = [case.seed for case in chunk.cases]
        budgets = {seed.row: budget for seed, budget in zip(seeds, plan.budgets(seeds), strict=True)}
        starved, unsearched = set(), list(map(_working_copy, chunk.cases))
        purses = {case.seed.row: case.queries + self._ration.searching for case in chunk.cases}
        for i, operator in enumerate(plan.passes[done]):
            pairs, held_back = [], set()
            for case, target in zip(chunk.cases, targets, strict=True):
                if plan.suits(operator, case.language):
                    usual = plan.allowance(ahead[i:], case.language, budgets[case.seed.row], case.queries)
                    ration = self._ration_of(case, target, plan.passes[done], i, purses[case.seed.row])
                    queries, suspects = self._thrifty(case, operator, min(usual, ration)), primer.suspects
                    pairs.append((case, replace(target, queries=queries, suspects=suspects.get(operator.name, ()))))
                    held_back |= {case.seed.row} if ration < usual else set()
            if pairs:
                with _timed(chunk, operator.name) as spent:
                    searches = self._run_operator(operator, pairs)
                    spent.found = any(_has_failed(case, operator) for case, _ in pairs)
                    starved |= {search.target.seed.row for search in searches if search.out_of_queries}
                    chunk.rationed |= bool(starved & held_back)
        for case in chunk.cases:
            case.passes += 1
            case.reported = choose_reported(case, plan.failures_per_seed)
            out_of_queries = case.seed.row in starved or case.stop == "budget"
            case.stop = "found" if case.reported else "budget" if out_of_queries else "exhausted"
        for i, (case, before) in enumerate(zip(chunk.cases, unsearched, strict=True)):
            if any(tally.problems[WAITING] for tally in case.tallies):
                # Its pass is made again when the replies are there.
                chunk.cases[i] = before

    def _target(self, case: Case, triggers: tuple[Trigger, ...], labels: tuple[str, ...]) -> Target:
        protected = self.plan.protected_spans(case.seed.text)
        near = [span for span in protected if span[0] <= case.visible]
        ranked = (case.attribution or Attribution((), ())).ranked()
        words = tuple(word for word in ranked if not any(map(word.touches, near)))
        label, seed = case.prediction.label, self.plan.run_seed
        return Target(
            case.seed,
            label,
            words,
            case.visible,
            protected,
            triggers,
            case.language,
            seed,
            self.plan.language_pack(case.language),
            labels,
        )

    def _run_operator(self, operator: Operator, pairs: list[tuple[Case, Target]]) -> list[Search]:
        plan, known = self.plan, self._noise.noisy
        if plan.relations[operator.name].skips_gate:
            pairs = [(case, replace(target, protected=plan.named_spans(target.text))) for case, target in pairs]
        proposals = self._propose(operator, pairs)
        seeds = [case.seed for case, _ in pairs]
        prices = glance_prices(plan.classifier, seeds) if operator.swaps_words else [None] * len(seeds)

        def search_all() -> list[Search]:
            searches = [
                self._begin(case, target, operator, proposal, price)
                for (case, target), proposal, price in zip(pairs, proposals, prices, strict=True)
            ]
            run_in_lockstep((search.steps() for search in searches), plan.classifier, plan.gate)
            return searches

        searches = search_all()
        if self._noise.noisy and not known:
            # The flips before the first sign of noise were believed too easily.
            searches = search_all()
        run_in_lockstep((search.follow_up() for search in searches), plan.classifier, plan.gate)
        for (case, _), proposal, search in zip(pairs, proposals, searches, strict=True):
            case.queries += 0 if operator.measures else search.queries
            case.flips += search.flips
            case.tallies += _tallies(search, proposal)
            case.samples += search.samples()
            if search.readings:
                case.readings = case.readings | {operator.name: search.readings}
        self._draw([case for case, _ in pairs], searches, proposals)
        return searches

    def _draw(self, cases: list[Case], searches: list[Search], proposals: list[Proposal]) -> None:
        """The everyday variants. One that breaks a seed which the search had left whole is a failure too."""
        plan, operator = self.plan, searches[0].operator
        relation, confirm = plan.relations[operator.name], plan.classifier.approximate
        drawn = []
        for case, led, moves in zip(cases, searches, draw_moves(plan, searches, proposals, self._ration), strict=True):
            if moves:
                terms = partial(Draws, expect=self._expectation(case, operator), confirm=confirm, repeater=led.repeater)
                drawn.append((case, terms(led.target, case.prediction, operator, relation, moves)))
        run_in_lockstep((draws.steps() for _, draws in drawn), plan.classifier, plan.gate)
        for case, draws in drawn:
            case.readings = case.readings | {key_of(operator.name): draws.outcomes()}
            if (trial := next((t for t in draws.flips if t.failed), None)) and not _has_failed(case, operator):
                case.flips.append(trial)
                case.tallies.append(Tally(operator.name, trial.target, variants=1, flips=1, verified=1))

    def _ration_of(self, case: Case, target: Target, operators: list[Operator], turn: int, purse: float) -> float:
        """The part of a seed's ration for one of the `operators` of a pass. Its queries may rise to `purse`.

        It is rounded up or down by chance, so that an operator with a small share still gets some of the seeds.
        """
        if purse == inf:
            return inf
        operator = operators[turn]
        rivals = operators if operator.measures else operators[turn:]
        shares = sum(rival.share for rival in rivals if self.plan.suits(rival, case.language))
        left = self._ration.searching if operator.measures else max(0, purse - case.queries)
        # A flip in reduced precision takes a second query.
        step = 1 + self.plan.classifier.approximate
        return step * int(left * operator.share / shares / step + target.random("ration", operator.name).random())

    def _is_settled(self, case: Case, operator: Operator) -> bool:
        """The user's own rules are always tried."""
        goes_on = self.plan.thorough or operator.measures or self.plan.relations[operator.name].skips_gate
        return not goes_on and any(map(is_convincing, case.flips))

    def _propose(self, operator: Operator, pairs: list[tuple[Case, Target]]) -> list[Proposal]:
        """A settled seed needs a proposal only for its everyday variants."""
        drawn = partial(is_drawn_for, self.plan, operator, cap=self._ration)
        due = [target for case, target in pairs if not self._is_settled(case, operator) or drawn(target)]
        made = dict(zip((target.seed.row for target in due), operator.propose(due) if due else [], strict=True))
        return [made.get(case.seed.row, Proposal()) for case, _ in pairs]

    def _thrifty(self, case: Case, operator: Operator, allowance: float) -> float:
        if self._is_settled(case, operator):
            return 0
        if self._guesser and not operator.measures and any(map(is_convincing, case.flips)):
            return int(allowance * _SHARE_ONCE_BROKEN)
        return allowance

    def _expectation(self, case: Case, operator: Operator) -> Expectation:
        classifier = self.plan.classifier
        listed = classifier.labels if classifier.gives_confidence and not classifier.multi_label else ()
        return self._direction.narrow(self.plan.relations[operator.name].expect, case.prediction, listed)

    def _begin(self, case: Case, target: Target, operator: Operator, proposal: Proposal, price: float | None) -> Search:
        expect, confirm = self._expectation(case, operator), self.plan.classifier.approximate
        # A steady model's exact answer, which comes in another batch, is the repeat.
        repeated = confirm and not (self._noise.drifts or self._noise.noisy)
        repeater = None if repeated else Repeater(target, expect, self._noise)
        wanted = inf if self.plan.failures_per_seed is None else _FAILURES_PER_OPERATOR
        given = (target, case.prediction, operator, self.plan.relations[operator.name], proposal.moves)
        terms: dict[str, Any] = {"expect": expect, "wanted": wanted, "confirm": confirm, "repeater": repeater}
        if operator.measures:
            return PanelSearch(*given, **terms)
        terms["allowance"] = target.queries
        # Attributions speak of the seed's own answer, so they can lead only a search that would keep it.
        if price and case.attribution and expect == same and inf not in (target.queries, wanted):
            return GlancingSearch(*given, price=price, attribution=case.attribution, **terms)
        if operator.rewrites:
            return RewritingSearch(*given, **terms)
        if self._guesser:
            return GuessingSearch(*given, guesser=self._guesser, attribution=case.attribution, **terms | {"wanted": 1})
        return Search(*given, **terms)


def _has_failed(case: Case, operator: Operator) -> bool:
    return any(trial.failed and trial.operator == operator.name for trial in case.flips)


def _working_copy(case: Case) -> Case:
    twin = copy.copy(case)
    twin.flips, twin.tallies, twin.samples = list(case.flips), list(case.tallies), list(case.samples)
    return twin


@contextmanager
def _timed(chunk: Chunk, step: str) -> Iterator[Spent]:
    watch, spent = Stopwatch(), Spent(step, 0.0, 0.0)
    chunk.spent.append(spent)
    try:
        yield spent
    finally:
        spent.seconds, spent.cpu_seconds = watch.seconds, watch.cpu_seconds


def _tallies(search: Search, proposal: Proposal) -> list[Tally]:
    name = search.operator.name
    problems = proposal.problems + search.problems + (search.repeater.problems if search.repeater else Counter())
    tallies = {"": Tally(name, problems=problems)}
    for choice in search.answers:
        target = search.moves[choice[0]].target
        tally = tallies.setdefault(target, Tally(name, target))
        tally.variants += 1
        tally.flips += search.is_flip(choice)
    for trial in search.flips:
        tallies[trial.target].verified += trial.failed
    return [tally for tally in tallies.values() if tally.variants or tally.problems]
