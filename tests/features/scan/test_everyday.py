"""The everyday rate and the split by certainty, on models whose answers are known."""

import math
from random import Random

import pytest

import tipover
from tests.features.scan import toys
from tipover.engine.store import open_store
from tipover.engine.verdicts import record_verdicts

#: Four words that a slip can hit, as long as each other. The model reads one.
ROWS = [(f"wooden garden {thing} lovely {n}", "good") for n in range(30) for thing in ("kettle", "ladder", "mirror")]


def everyday(run, relation="typo"):
    return run.summary["relations"][relation]["everyday"]


def labels_only(texts):
    return [max(shares, key=shares.get) for shares in toys.Reviewer()(texts)]


@pytest.mark.parametrize("model", [toys.Reviewer(), labels_only])
def test_it_is_the_rate_of_a_slip_in_any_word_and_not_in_the_strongest(model):
    run = toys.scan(model, ROWS, operator="typo")
    rate = everyday(run)
    assert run.summary["failure_rate"]["rate"] == 1 and (rate["seeds"], rate["variants"]) == (90, 180)
    assert 0.1 < rate["ci"][0] < 0.25 < rate["ci"][1] < 0.4
    assert run.metrics["relations.typo.everyday"] == rate["rate"]
    assert (run.summary["certainty"] is None) == (model is labels_only)


def test_it_changes_nothing_that_the_search_finds_and_costs_two_queries_a_seed_and_their_repeats():
    on, off = (toys.scan(toys.Reviewer(), ROWS[:20], operator="typo", everyday=wanted) for wanted in (True, False))
    assert on.failures == off.failures and everyday(off)["rate"] is None
    assert 0 < on.summary["queries"] - off.summary["queries"] <= 2 * 20 + everyday(on)["changed"]


def test_a_models_own_noise_is_no_change():
    random = Random(0)
    run = toys.scan(lambda texts: ["bad" if random.random() < 0.1 else "good" for _ in texts], ROWS[:30], budget=40)
    assert not run.summary["steadiness"]["steady"] and everyday(run)["variants"] > 20 and everyday(run)["rate"] == 0


def test_what_made_no_variant_has_no_rate_and_a_function_is_called_once_a_text():
    calls = []

    @tipover.operator("house-style", trusted=True)
    def never(text):
        calls.append(text)

    run = toys.scan(toys.Reviewer(), ROWS[:6], operator=["typo", never])
    own = run.summary["relations"]["house-style"]
    assert (own["everyday"]["rate"], own["failure_rate"]["rate"], len(calls)) == (None, None, 6)
    assert "relations.house-style.everyday" not in run.metrics


def test_it_follows_the_expectation_the_direction_the_gate_and_a_persons_verdict():
    @tipover.operator("praise", expect=tipover.becomes("bad"))
    def praise(text):
        return text + " sturdy"

    def three_ways(texts):
        return ["good" if "lovely" in text else "bad" if "love" in text else "odd" for text in texts]

    run = toys.scan(toys.Reviewer(), ROWS[:6], operator=[praise])
    assert everyday(run, "praise")["rate"] == 1
    with open_store(run.folder) as store:
        record_verdicts(store, {failure.id: "rejected" for failure in run.failures[:2]})
    assert [everyday(tipover.load_run(run.folder), "praise")[key] for key in ("changed", "seeds")] == [4, 4]

    rows = [*ROWS[:45], ("we love it", "bad"), ("a plain chair", "odd")]
    changed = [
        everyday(toys.scan(three_ways, rows, operator="typo", from_label="good", to_label=labels))["changed"]
        for labels in ([], ["bad"], ["odd"])
    ]
    assert changed[0] == changed[1] + changed[2] and min(changed) > 0

    run = toys.scan(toys.Reviewer(), ROWS[:20], operator="typo", check=[lambda original, variant: False])
    assert everyday(run)["changed"] == 0 < everyday(run)["refused"]


def test_a_random_edit_that_breaks_what_the_search_missed_is_a_failure():
    class Last(tipover.Operator):
        name, relation = "last", "format"

        def propose(self, targets):
            return [
                tipover.Proposal([tipover.Move((tipover.Edit(w.start, w.end, w.text.upper()),)) for w in t.words[-1:]])
                for t in targets
            ]

    rows = [(f"{word} {thing}", "good") for word in toys.PRAISE for thing in toys.THINGS]
    off, on = (toys.scan(toys.Reviewer(), rows, operator=[Last()], everyday=wanted) for wanted in (False, True))
    assert off.summary["seeds_failed"] == 0 < on.summary["seeds_failed"] == everyday(on, "format")["changed"]


@pytest.mark.parametrize(("classes", "sure", "close", "odds"), [(2, 8.0, 1.5, 9), (77, 1.8, 0.3, 2.5)])
def test_a_sure_answer_is_told_from_a_close_call_on_the_models_own_scale(classes, sure, close, odds):
    def model(texts):
        leads = [(close if "kettle" in text else sure) if "lovely" in text else -1 for text in texts]
        scores = [{"good": math.exp(lead)} | {f"other {i}": 1 - i / 100 for i in range(classes - 1)} for lead in leads]
        return [{label: score / sum(own.values()) for label, score in own.items()} for own in scores]

    found = toys.scan(model, ROWS[:9], operator="typo").summary["certainty"]
    assert (found["odds"], found["sure"]["seeds_failed"], found["boundary"]["seeds_failed"]) == (odds, 6, 3)
