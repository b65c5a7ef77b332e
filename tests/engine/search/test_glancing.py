"""The search that glances, on a model whose margin is a squashed sum of word weights."""

from math import tanh

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import tipover
from tests.engine.search.test_search import SEEDED, reported, search
from tipover.core.edits import apply_edits
from tipover.core.protocols import Move, Operator, Proposal

WORDS = 30


class Squasher(tipover.Classifier):
    """Word `wi` weighs 1 if i is `telling`, else 0. Its substitutes `wi_j` weigh the same, but for `weak` ones."""

    name, labels, repeats = "squasher", ("no", "yes"), 0
    text = " ".join(f"w{i}" for i in range(WORDS))

    def __init__(self, telling, weak, *, pays_by_token=True):
        self.telling = {f"w{i}" for i in telling}
        self.weak, self.pays_by_token, self.asked = weak, pays_by_token, []

    def token_counts(self, seeds):
        return [len(seed.text.split()) * self.pays_by_token for seed in seeds]

    def logits(self, inputs, *, exact=False):
        self.asked += inputs
        return np.array([[0, self.margin(text)] for text in inputs])

    def margin(self, text):
        weights = (self.weak.get(word, word.split("_")[0] in self.telling) for word in text.split())
        return 8 * tanh(0.8 * sum(weights) - 0.1)

    @property
    def cost(self):
        return sum(len(text.split()) for text in self.asked) / WORDS


class Swap(Operator):
    name, relation, swaps_words = "swap", "wording", True

    def __init__(self, max_moves):
        self.max_moves = max_moves

    def propose(self, targets):
        return [
            Proposal(
                [Move((tipover.Edit(w.start, w.end, f"{w.text}_{j}"),), w.text) for j in range(20) for w in t.words[:5]]
            )
            for t in targets
        ]


def swaps(case):
    return [{edit.replacement for edit in trial.edits} for trial in reported(case)]


def test_the_one_weak_word_among_many_is_found_in_a_few_whole_queries():
    model = Squasher({4}, {"w4_17": -0.5})
    case = search(model, [Swap(1)])
    assert swaps(case) == [{"w4_17"}]
    assert sum(tally.variants for tally in case.tallies) <= 9


def test_moves_that_each_leave_the_margin_unshaken_are_found_together():
    model = Squasher({2, 11, 20}, weak := {"w2_9": 0, "w11_15": 0, "w20_6": 0})
    assert model.margin(model.text.replace("w2 ", "w2_9 ")) > 0.9 * model.margin(model.text)
    assert swaps(search(model, [Swap(3)])) == [set(weak)]


def test_the_pairs_of_a_flip_are_not_asked_when_one_of_its_moves_is_enough():
    model = Squasher({2, 11, 20}, {"w2_0": -9})
    case = search(model, [Swap(3)])
    sizes = {text.count("_") for text in model.asked if " " in text}
    assert [trial.words for trial in reported(case)] == [("w2",)] and sizes == {0, 1, 3}


def test_a_seed_that_cannot_break_is_tested_and_then_left():
    case = search(Squasher(set(range(12)), {}), [Swap(3)])
    assert not case.flips and case.stop == "exhausted" and 0 < sum(tally.variants for tally in case.tallies) < 20


def test_a_move_that_the_gate_refuses_is_left_out():
    case = search(Squasher({4}, {"w4_3": -1, "w4_8": -0.5}), [Swap(1)], refused="w4_3")
    assert swaps(case) == [{"w4_8"}]


def test_a_model_that_does_not_pay_by_the_token_is_shown_no_word_alone():
    model = Squasher({4}, {"w4_1": -0.5}, pays_by_token=False)
    case = search(model, [Swap(1)])
    assert case.reported and len(model.asked) - model.repeats == case.queries
    assert all(" " in text for text in model.asked)


@SEEDED
@given(
    st.sets(st.integers(0, WORDS - 1), min_size=1, max_size=4),
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 19), st.sampled_from([-1, 0, 0.5])), max_size=12),
    st.integers(8, 120),
    st.integers(1, 3),
)
def test_glances_are_paid_for_within_the_budget_and_every_failure_is_real(telling, weak, budget, max_moves):
    model = Squasher(telling, {f"w{sorted(telling)[i % len(telling)]}_{j}": weight for i, j, weight in weak})
    case = search(model, [Swap(max_moves)], budget)
    assert model.cost <= case.queries <= budget
    assert all(model.margin(apply_edits(model.text, trial.edits)) < 0 for trial in case.flips)
    assert all(len(trial.edits) <= max_moves for trial in case.flips)
