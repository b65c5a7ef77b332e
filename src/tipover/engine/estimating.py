"""How many queries a seed is likely to take, told from its moves and its budget without asking the model."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf, sqrt

from tipover.core.protocols import Operator, Target
from tipover.core.records import Seed
from tipover.engine.everyday import expected_draws
from tipover.engine.plan import SHARE_FOR_EXPLAINING, Plan
from tipover.engine.search.glancing import glance_prices
from tipover.engine.search.guessing import is_worth_asking
from tipover.engine.search.search import usable_moves

#: Any other explainer is taken to need a query a word.
_QUERIES_TO_EXPLAIN = {"random": 0, "attention": 2, "attention-rollout": 2, "integrated-gradients": 53}
#: Where an operator needs a model to propose: its moves by the root of the telling words if it swaps words, or in all.
_MOVES_BY_WORDS, _MOVES_OTHERWISE = 2.0, 1
#: Of the moves beyond an operator's first look, the share that a search asks about before it finds or gives up.
_FOLLOWED_UP = 0.55
#: A search that glances asks about this many variants, and glances at this many words.
_AFTER_GLANCES, _GLANCES = 9, 45
#: What combining, shrinking and confirming add to the single moves, where several may be combined and where not.
_ON_TOP = {True: 1.4, False: 1.1}
#: With labels only, a seed that holds is asked about every move, and one that breaks about few.
_ASKED_WITH_LABELS_ONLY = 0.62


class NeedsHelper(Exception):
    """Raised in place of loading a helper model."""


def likely_queries(
    plan: Plan, seeds: Sequence[Seed], labels: Sequence[str], language_of: Callable[[int], str]
) -> list[float]:
    """For each seed, all but its first answer. `labels` and the language of a row are the data's."""
    guesses = plan.guesses
    operators, totals = [operator for group in plan.passes for operator in group], []
    lengths, prices = plan.classifier.visible_lengths(seeds), glance_prices(plan.classifier, seeds)
    for seed, budget, visible, price in zip(seeds, plan.budgets(seeds), lengths, prices, strict=True):
        target = _target(plan, seed, visible, labels, language_of(seed.row))
        telling = sum(word.text.lower() not in target.pack.fillers for word in target.words)
        allowed = inf if budget is None else int(budget * SHARE_FOR_EXPLAINING)
        wanted = _QUERIES_TO_EXPLAIN.get(plan.explainer.name, 1 + (len(target.words) if budget is None else telling))
        explains = not guesses or is_worth_asking(telling, allowed, len(seeds))
        spent, outside = float(min(allowed, wanted) * explains), 0.0
        for turn, operator in enumerate(operators):
            if plan.suits(operator, target.language):
                allowance = plan.allowance(operators[turn:], target.language, budget, 1 + int(spent))
                moves = _count_moves(operator, replace(target, queries=allowance), telling)
                if operator.measures or budget is None:
                    outside += min(allowance, moves)
                else:
                    spent += (asked := _asked(operator, moves, allowance, price, guesses=guesses))
                    chance, draws = expected_draws(plan, operator)
                    # A draw that the search has asked about is not asked again.
                    outside += chance * min(draws, moves) * max(0, 1 - asked / max(1, moves))
        totals.append(spent + outside)
    return totals


def _asked(operator: Operator, moves: float, allowance: float, price: float | None, *, guesses: bool) -> float:
    on_top = _ON_TOP[operator.max_moves > 1]
    if guesses:
        return min(allowance, moves * on_top) * _ASKED_WITH_LABELS_ONLY
    if price and operator.swaps_words:
        return min(allowance, min(moves * on_top, _AFTER_GLANCES) + price * min(2 * moves, _GLANCES))
    moves = min(allowance, moves)
    first = moves if operator.costly else min(moves, operator.first_look)
    return min(allowance, (first + (moves - first) * _FOLLOWED_UP) * on_top)


def _count_moves(operator: Operator, target: Target, telling: int) -> float:
    if operator.rewrites:
        return operator.first_look
    if not (operator.uses_llm or operator.needs_triggers):
        with suppress(NeedsHelper):
            return len(usable_moves(target, operator.propose([target])[0].moves))
    return _MOVES_BY_WORDS * sqrt(telling) if operator.swaps_words else _MOVES_OTHERWISE


def _target(plan: Plan, seed: Seed, visible: int, labels: Sequence[str], given: str) -> Target:
    language, protected = plan.detect_language(seed.text[:visible], given), plan.protected_spans(seed.text)
    pack, names = plan.language_pack(language), tuple(sorted({*labels, *plan.classifier.labels}))
    words = tuple(word for word in pack.words(seed.text[:visible]) if not any(map(word.touches, protected)))
    return Target(seed, seed.label or "", words, visible, protected, (), language, plan.run_seed, pack, names)
