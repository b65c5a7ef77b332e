"""The search, on models whose margin is the sum of their words' weights, so that the right answer is known."""

from collections import Counter
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tipover
from tipover.core.edits import apply_edits
from tipover.core.protocols import Move, Operator, Proposal
from tipover.core.records import Seed
from tipover.core.rules import Limit, Rule, Stage
from tipover.engine.plan import Plan
from tipover.engine.results import Case, Primer
from tipover.engine.search.repeating import Repeater
from tipover.engine.worker import Worker
from tipover.explain.occlusion import Occlusion
from tipover.gate.gate import Gate
from tipover.lang.registry import language_pack
from tipover.relations.registry import RELATIONS

SEEDED = settings(max_examples=60, deadline=None, derandomize=True, database=None)


class Adder(tipover.Classifier):
    """Word i is `wi`, and counts only in lower case. In reduced precision the margin is `error` too low."""

    name, labels, repeats = "adder", ("no", "yes"), 0

    def __init__(self, weights, lead, error=0.0):
        self.weights = {f"w{i}": weight for i, weight in enumerate(weights)}
        self.text, self.bias, self.error, self.asked = " ".join(self.weights), lead - sum(weights), error, []

    @property
    def approximate(self):
        return bool(self.error)

    def logits(self, inputs, *, exact=False):
        self.asked += inputs
        return np.array([[0, self.margin(text) - self.error * (not exact)] for text in inputs])

    def margin(self, text):
        return self.bias + sum(self.weights.get(word, 0) for word in text.split())


class Hide(Operator):
    def __init__(self, name="hide", relation="format", max_moves=3, costly=False):
        self.name, self.relation, self.max_moves, self.costly = name, relation, max_moves, costly

    def propose(self, targets):
        return [
            Proposal([Move((tipover.Edit(w.start, w.end, f"{self.name}:{w.text}"),), w.text) for w in target.words])
            for target in targets
        ]


class Without:
    def __init__(self, word):
        self.word = word

    def score(self, variants):
        return [{"kept": float(self.word not in variant.text)} for variant in variants]


def search(model, operators=None, budget=200, refused="nothing", most=3):
    stage = Stage(Without(refused), (Limit("kept", "it is needed", above=0),))
    gate = Gate((Rule("any", lambda variant: True, (stage,), 1.0),), lambda variant, scores: 0.9)
    operators = tuple(operators or [Hide()])
    plan = Plan(
        classifier=model,
        explainer=Occlusion(),
        operators=operators,
        relations={operator.name: RELATIONS[operator.relation] for operator in operators},
        gate=gate,
        protected_spans=lambda text: (),
        detect_language=lambda text, given: "en",
        language_pack=language_pack,
        teach_witness=lambda examples: None,
        judged_languages=("en",),
        budget=budget,
        failures_per_seed=most,
        run_seed=0,
    )
    worker, case = Worker(plan), Case(Seed(0, model.text))
    with patch.object(Repeater, "_ask", autospec=True, side_effect=Repeater._ask) as again:
        for _ in plan.passes:
            [case] = worker.search([case], Primer({}, (), ())).cases
    model.repeats += sum(call.args[-1] for call in again.call_args_list)
    assert not worker.last_error
    return case


def reported(case):
    return [case.flips[i] for i in case.reported]


@SEEDED
@given(
    st.lists(st.sampled_from([-1, 0, 0.2, 0.5, 1, 3]), min_size=1, max_size=60),
    st.sampled_from([0.15, 1.05, 2.45, 9.05]),
    st.sampled_from([0, 0.7]),
    st.integers(8, 120),
    st.integers(1, 9),
)
def test_the_budget_counts_every_query_but_the_repeats_and_every_failure_is_the_models_own(
    weights, lead, error, budget, operators
):
    model = Adder(weights, lead, error)
    case = search(model, [Hide(f"op{i}", max_moves=1 + i % 3, costly=i > 3) for i in range(operators)], budget)
    assert len(model.asked) - model.repeats == case.queries <= budget
    assert model.repeats <= (0 if error else 2 * len(case.flips))
    assert len(case.reported) <= 3 and (case.stop == "found") == bool(case.reported)
    assert all(model.margin(apply_edits(model.text, trial.edits)) < 0 for trial in case.flips)


@SEEDED
@given(st.lists(st.sampled_from([0, 0.5, 1, 2]), min_size=1, max_size=8), st.sampled_from([0.3, 1.3, 2.3]))
def test_a_flip_within_reach_is_found_and_has_no_edit_to_spare(weights, lead):
    model = Adder(weights, lead)
    case = search(model)
    assert bool(case.reported) == (sum(sorted(weights)[-3:]) > lead)
    for trial in reported(case):
        parts = combinations(trial.edits, len(trial.edits) - 1)
        assert all(model.margin(apply_edits(model.text, part)) > 0 for part in parts)


def test_moves_are_combined_when_none_is_enough():
    [trial] = reported(search(Adder([0, 1, 0, 1, 0, 1], 2.5)))
    assert trial.words == ("w1", "w3", "w5")


def test_a_flip_in_reduced_precision_alone_is_never_reported():
    model = Adder([1, 0], 1.5, error=0.7)
    case = search(model)
    assert "hide:w0 w1" in model.asked
    assert (case.flips, case.stop, sum(tally.flips for tally in case.tallies)) == ([], "exhausted", 0)


def test_a_move_that_the_gate_refuses_is_left_out_and_the_search_goes_on():
    case = search(Adder([3, 1, 1], 1.5), refused=":w0")
    assert [(trial.words, trial.judgement.reason) for trial in case.flips] == [
        (("w0",), "it is needed"),
        (("w1", "w2"), ""),
    ]
    assert case.reported == [1]


def test_each_relation_has_a_failure_reported_before_any_has_two():
    operators = [Hide(relation, relation) for relation in ("format", "typo", "entity", "wording")]
    case = search(Adder([1] * 6, 0.5), operators)
    relations = Counter(trial.relation for trial in reported(case))
    assert len(case.flips) > 3 and len(relations) == relations.total() == 4


def test_without_limits_every_flip_is_verified_and_reported():
    assert len(search(Adder([1] * 6, 0.5), [Hide(max_moves=1)], budget=None, most=None).reported) == 6


@pytest.mark.parametrize(
    ("weights", "budget", "stop"), [([2, 0], 200, "found"), ([0.1, 0.1], 200, "exhausted"), ([0.3] * 40, 12, "budget")]
)
def test_each_seed_says_why_it_stopped(weights, budget, stop):
    assert search(Adder(weights, 1.5), budget=budget).stop == stop


def test_a_hopeless_seed_does_not_use_up_its_budget():
    case = search(Adder([0.01 * i for i in range(30)], 9))
    assert case.stop == "exhausted" and case.queries < 60


def test_cheap_operators_go_through_all_seeds_before_costly_ones_start():
    calls = []

    class Logged(Hide):
        def propose(self, targets):
            calls.extend([self.name] * len(targets))
            return super().propose(targets)

    operators = [Logged("dear", costly=True), Logged("cheap")]
    options = {"operator": operators, "language": "en", "shortcuts": False, "progress": False}
    tipover.scan(Adder([0], 1), [f"text {number}" for number in range(60)], everyday=False, **options)
    assert calls == ["cheap"] * 60 + ["dear"] * 60
