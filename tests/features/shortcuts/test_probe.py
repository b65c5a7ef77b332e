import numpy as np
import pytest
from scipy.stats import binomtest

import tipover
from tipover.core.records import Seed
from tipover.features.shortcuts.probe import judge, measure_cues
from tipover.features.shortcuts.records import Cue

TAG = Cue("[staff]", "positive", "tag", "start")


def seeds_of(rows):
    return [Seed(number, row["text"]) for number, row in enumerate(rows)]


def test_the_test_and_interval_are_exact_and_corrected():
    effect = judge("insertion", [1.0] * 25 + [-1.0] * 5 + [0.0] * 10, hits=14, control_hits=1, tests=10)
    assert effect.ci == pytest.approx(binomtest(14, 40).proportion_ci(1 - 0.05 / 10), abs=1e-4)
    assert effect.p == pytest.approx(10 * binomtest(25, 30, alternative="greater").pvalue, rel=0.05)
    assert (effect.effect, effect.control, effect.confirmed) == (0.35, 0.025, True)


def test_what_one_test_confirms_many_do_not():
    assert judge("insertion", [1.0] * 7, 7, 0, tests=1).confirmed
    assert not judge("insertion", [1.0] * 7, 7, 0, tests=24).confirmed


def test_a_sure_but_tiny_effect_is_not_confirmed():
    assert not judge("insertion", [0.1] * 1000, 50, 0, tests=1).confirmed


def test_a_cue_that_the_model_uses_is_confirmed_both_ways():
    def model(texts):
        return ["positive" if "[staff]" in text else "negative" for text in texts]

    seeds = [Seed(n, f"{'[staff] ' * (n % 2)}note number {n} is here") for n in range(40)]
    ((insertion, removal),) = measure_cues(tipover.load_model(model), [TAG], seeds)
    for effect in (insertion, removal):
        assert (effect.rows, effect.effect, effect.control, effect.confirmed) == (20, 1, 0, True)
        assert all(model([e.original, e.variant]) == [e.prediction, e.variant_prediction] for e in effect.examples)


def test_a_model_that_any_tag_sways_does_not_confirm_this_one(reviews):
    model = tipover.load_model(lambda texts: ["positive" if "[" in text else "negative" for text in texts])
    ((insertion, removal),) = measure_cues(model, [TAG], seeds_of(reviews(40)))
    assert (insertion.effect, insertion.control, insertion.confirmed) == (1, 1, False)
    assert (removal.rows, removal.confirmed) == (0, False)


def test_only_the_models_own_answers_count(reviews):
    class Rounded(tipover.Classifier):
        name, labels, approximate = "rounded", ("negative", "positive"), True

        def logits(self, inputs, *, exact=False):
            return np.array([[0.0, 1.0 if "[staff]" in text and not exact else -1.0] for text in inputs])

    ((insertion, _),) = measure_cues(Rounded(), [TAG], seeds_of(reviews(40)))
    assert (insertion.effect, insertion.confirmed) == (0, False)


def test_a_label_among_several_is_followed_alone(reviews):
    def model(texts):
        return [{"film": 0.9, "positive": 0.9 if "[staff]" in text else 0.1} for text in texts]

    ((insertion, _),) = measure_cues(tipover.load_model(model, multi_label=True), [TAG], seeds_of(reviews(40)))
    assert insertion.confirmed
    assert insertion.examples[0].variant_prediction == "film + positive"


def test_a_text_that_the_model_cannot_answer_costs_only_its_row(reviews, reader):
    answer = reader("[staff]")

    def model(texts):
        if any(text.startswith("[staff] The story") for text in texts):
            raise ValueError("no")
        return answer(texts)

    rows = reviews(80)
    usable = sum(row["label"] == "negative" and not row["text"].startswith("The story") for row in rows)
    ((insertion, _),) = measure_cues(tipover.load_model(model), [TAG], seeds_of(rows))
    assert insertion.confirmed
    assert insertion.rows == usable < 40
