"""What must hold for every explainer."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.models.tiny import KINDS, LONG_TEXT, TEXTS, ask, load, make
from tipover.core.errors import OptionError
from tipover.core.words import split_words
from tipover.explain.registry import EXPLAINERS, make_explainer
from tipover.explain.tokens import sum_to_words

AWKWARD = [TEXTS[3], "Café 很好", "nice 👍🏽 lamp", "Lovely", "???", LONG_TEXT]


@pytest.mark.parametrize("name", EXPLAINERS)
@pytest.mark.parametrize("kind", KINDS)
def test_awkward_texts_get_a_finite_score_for_each_word(zoo, kind, name):
    classifier, explainer = zoo[kind], make_explainer(name)
    explainer.require(classifier)
    questions = [ask(classifier, text, 6) for text in AWKWARD]
    with torch.no_grad():
        attributions = explainer.explain(classifier, questions)
    for question, found in zip(questions, attributions, strict=True):
        assert found.words == question.words
        assert len(found.scores) == len(found.words)
        assert np.isfinite(found.scores).all()
        assert any(found.scores) == bool(found.words)
        assert found.queries <= 6


@pytest.mark.parametrize("name", ["integrated-gradients", "attention", "attention-rollout"])
@pytest.mark.parametrize("kind", ["bert", "bart", "qwen2-lm"])
def test_words_past_the_cut_score_nothing(zoo, kind, name):
    question = ask(zoo[kind], LONG_TEXT, 4)
    [visible] = zoo[kind].visible_lengths([question.seed])
    [found] = make_explainer(name).explain(zoo[kind], [question])
    assert [bool(score) for score in found.scores] == [word.start < visible for word in found.words]


@pytest.mark.parametrize("first", [False, True])
def test_only_the_chosen_text_of_a_pair_is_explained(zoo, first):
    prompted = load(zoo.folder("gpt2-lm"), template="{text}\n{text2}:", labels="bad,good")
    for classifier in (zoo["bert"], zoo["bart"], prompted):
        seed = ask(classifier, "The lid", partner=TEXTS[2], partner_first=first).seed
        found = classifier.gradients(seed, np.array([1.0, -1.0]), [0.5])
        assert [seed.text[slice(*span)].strip() for span in found.spans if span] == ["The", "lid"]
        assert np.count_nonzero(found.slopes) == 2


@pytest.mark.parametrize(
    "settings", [{"labels": ["toxic"]}, {"labels": ["a", "b", "c"], "problem_type": "multi_label_classification"}]
)
def test_single_logit_and_multi_label_heads_are_explained_by_their_margin(settings):
    classifier = load(make("bert", **settings))
    question = ask(classifier, TEXTS[1])
    [found] = make_explainer("integrated-gradients").explain(classifier, [question])
    weights = classifier.margin_weights(classifier.logits([TEXTS[1]])[0], question.label)
    [start] = classifier.gradients(question.seed, weights, [0]).outputs
    assert sum(found.scores) == pytest.approx(classifier.answer([TEXTS[1]])[0].margin - start, rel=0.05)


@pytest.mark.parametrize("name", ["occlusion", "integrated-gradients"])
@pytest.mark.parametrize(("repeats", "room"), [(4, 4), (124, 1)])
def test_chunks_shrink_on_out_of_memory_and_scores_stay(name, repeats, room, monkeypatch):
    # With many threads, batches would be small enough from the start.
    monkeypatch.setattr("tipover.runtime.encoding.lane_count", lambda device: 1)
    model, sizes = make("bert", max_position_embeddings=512), []
    classifier = load(model)
    question = ask(classifier, "The lamp works. " * repeats, 52)
    [expected] = make_explainer(name).explain(classifier, [question])

    def run_out(layer, arguments):
        sizes.append(arguments[0].shape)
        if len(arguments[0]) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")

    classifier = load(model)
    classifier.model.get_input_embeddings().register_forward_pre_hook(run_out)
    classifier.logits(["Fine"])
    sizes.clear()
    [found] = make_explainer(name).explain(classifier, [question])
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-4)
    assert max(rows * tokens for rows, tokens in sizes) <= 768
    assert room == 1 or sizes[0][0] > room


def test_a_words_score_does_not_depend_on_which_others_are_asked_about(zoo):
    question = ask(zoo["roberta"], TEXTS[1])
    for name in ("occlusion", "integrated-gradients", "attention"):
        whole, part = make_explainer(name).explain(
            zoo["roberta"], [question, replace(question, words=question.words[2:4])]
        )
        assert part.scores == pytest.approx(whole.scores[2:4], abs=1e-5)


def test_each_token_counts_once():
    words = split_words("nice 👍🏽 lamp 猫狗")
    # Bytes of an emoji share its span, a token may hold the space before it, and one token may cover two words.
    spans = [None, (0, 2), (2, 4), (4, 6), (5, 6), (6, 7), (7, 12), (12, 13), (13, 15)]
    assert sum_to_words(words, spans, [99, 1, 2, 4, 8, 16, 32, 99, 64]) == (3, 28, 32, 32, 32)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(OptionError, match="attention, attention-rollout, integrated-gradients, occlusion, random"):
        make_explainer("shap")
