"""Each library's own answers are the right ones. The models are tiny, and made here."""

import numpy as np
import pandas
import pytest
import torch
import transformers

import tipover
from tests.models import tiny
from tipover.core.errors import ModelError, OptionError

TEXTS = ["Fine", "The lid cracked on day two", "A sturdy chair, and a good price.", "I hate it."]


@pytest.fixture
def setfit_model(zoo):
    from sentence_transformers import SentenceTransformer
    from setfit import SetFitModel

    def make(head, targets=None, **settings):
        body = SentenceTransformer(str(zoo.folder("bert")), device="cpu", local_files_only=True)
        if targets is not None:
            head.fit(body.encode(TEXTS), targets)
        return SetFitModel(model_body=body, model_head=head, **settings)

    return make


def regression():
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=1e4)


@pytest.mark.parametrize("targets", [[2, 0, 2, 0], ["ok", "awful", "ok", "awful"]])
def test_setfit_answers_as_it_does_itself_as_an_object_and_from_its_folder(setfit_model, targets, tmp_path, caplog):
    model = setfit_model(regression(), targets, labels=["awful", "unused", "ok"] if 0 in targets else ["ok", "awful"])
    model.save_pretrained(tmp_path)
    for classifier in map(tipover.load_model, (model, tmp_path)):
        assert (
            [answer.label for answer in classifier.answer(TEXTS)] == list(model.predict(TEXTS)) == ["ok", "awful"] * 2
        )
        np.testing.assert_allclose(classifier.predict(TEXTS), model.predict_proba(TEXTS), atol=1e-5)
    assert "runs any code" in caplog.text
    (tmp_path / "model_head.pkl").unlink()
    with pytest.raises(ModelError, match="SetFit model without"):
        tipover.load_model(tmp_path)


def test_setfits_other_heads(setfit_model):
    from setfit import SetFitHead
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.multioutput import MultiOutputClassifier

    for several in (OneVsRestClassifier, MultiOutputClassifier):
        model = setfit_model(several(regression()), np.array([[1, 1], [0, 1], [1, 0], [0, 0]]), labels=["a", "b"])
        assert [answer.label for answer in tipover.load_model(model).answer(TEXTS)] == ["a + b", "b", "a", "(none)"]
    model = setfit_model(SetFitHead(32, 3, device="cpu"), labels=["x", "y", "z"])
    assert [answer.label for answer in tipover.load_model(model).answer(TEXTS)] == model.predict(TEXTS)
    with pytest.raises(ModelError, match="never trained"):
        tipover.load_model(setfit_model(regression()))


@pytest.mark.parametrize("labels", [["LABEL_0"], ["no", "maybe", "yes"]])
def test_a_cross_encoder_answers_as_it_does_itself(tmp_path, labels):
    from sentence_transformers import CrossEncoder

    encoder = CrossEncoder(str(tiny.save(tmp_path / "base", *tiny.make("bert", labels=labels))), max_length=16)
    encoder.save_pretrained(str(tmp_path / "saved"))
    pairs = list(zip(TEXTS, [tiny.LONG_TEXT, *TEXTS[1:]], strict=True))
    own = encoder.predict(pairs, apply_softmax=len(labels) > 1).reshape(len(pairs), -1)
    for source in (encoder, tmp_path / "saved"):
        shares = tipover.load_model(source, precision="exact").predict(pairs)
        np.testing.assert_allclose(shares[:, -len(labels) :], own, atol=1e-5)


def categoriser(kind, labels):
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    design = {"@architectures": "spacy.TextCatBOW.v3", "exclusive_classes": kind == "textcat", "length": 4096}
    nlp.add_pipe(kind, config={"model": design | {"ngram_size": 1, "no_output_layer": False}})
    cats = [{label: float((i + j) % 2) for j, label in enumerate(labels)} for i in range(len(TEXTS))]
    examples = [Example.from_dict(nlp.make_doc(text), {"cats": own}) for text, own in zip(TEXTS, cats, strict=True)]
    optimiser = nlp.initialize(lambda: examples)
    optimiser.learn_rate = 0.1
    for _ in range(10):
        nlp.update(examples, sgd=optimiser)
    return nlp


@pytest.mark.parametrize(
    ("kind", "labels", "answers"),
    [
        ("textcat", ["bad", "good"], ["good", "bad"]),
        ("textcat_multilabel", ["a", "b", "c"], ["b", "a + c"]),
        ("textcat_multilabel", ["angry"], ["not angry", "angry"]),
    ],
)
def test_a_spacy_categoriser_answers_as_it_does_itself(tmp_path, kind, labels, answers):
    nlp = categoriser(kind, labels)
    nlp.to_disk(tmp_path)
    own = [[doc.cats[label] for label in labels] for doc in nlp.pipe(TEXTS)]
    for classifier in map(tipover.load_model, (nlp, tmp_path)):
        assert [answer.label for answer in classifier.answer(TEXTS)] == answers * 2
        np.testing.assert_allclose(classifier.predict(TEXTS)[:, -len(labels) :], own, atol=1e-5)


def test_a_spacy_folder_is_scanned_and_one_without_a_categoriser_refused(tmp_path):
    import spacy

    categoriser("textcat", ["bad", "good"]).to_disk(tmp_path / "model")
    rows = list(zip(TEXTS, ["good", "bad"] * 2, strict=True))
    run = tipover.scan(tmp_path / "model", rows, operator="typo", language="en", progress=False)
    assert (run.summary["seeds"], run.summary["models"]["classifier"]["kind"]) == (4, "spacy")
    with pytest.raises(ModelError, match="0 text categorisers"):
        tipover.load_model(spacy.blank("en"))


class Scorer:
    def __init__(self, shape, **names):
        self.predict_proba = lambda texts: shape([[0.25, 0.75]] * len(texts))
        vars(self).update(names)


@pytest.mark.parametrize(
    ("scorer", "options", "labels"),
    [
        (Scorer(np.array, classes_=np.array(["no", "yes"])), {}, ("no", "yes")),
        (Scorer(torch.tensor, labels=["no", "yes"]), {"labels": "ham,spam"}, ("ham", "spam")),
        (Scorer(lambda rows: pandas.DataFrame(rows, columns=["no", "yes"])), {}, ("no", "yes")),
        (Scorer(lambda rows: np.array(rows)[:, 1]), {"labels": "no,yes"}, ("no", "yes")),
        (Scorer(list), {}, ("0", "1")),
    ],
)
def test_any_object_with_predict_proba_will_do(scorer, options, labels):
    classifier = tipover.load_model(scorer, **options)
    assert classifier.labels == labels
    np.testing.assert_allclose(classifier.predict(TEXTS), [[0.25, 0.75]] * 4)


def test_labels_that_would_swap_an_objects_own_are_refused():
    with pytest.raises(OptionError, match="would swap"):
        tipover.load_model(Scorer(list, classes_=["no", "yes"]), labels="yes,no")


@pytest.mark.parametrize("settings", [{}, {"top_k": 1}, {"top_k": None}])
@pytest.mark.parametrize("outputs", [["bad", "good"], ["good"]])
def test_a_function_may_hand_on_what_a_pipeline_replies(settings, outputs):
    parts = dict(zip(("model", "tokenizer"), tiny.make("bert", labels=outputs), strict=True))
    usual, preset = (transformers.pipeline("text-classification", **parts, **own) for own in ({}, settings))
    own = tipover.load_model(usual, precision="exact").predict(TEXTS)
    ways = (preset, lambda texts: usual(texts, **settings), lambda texts: [preset(text) for text in texts])
    for way in ways:
        classifier = tipover.load_model(lambda texts, way=way: way(texts), labels="bad,good")
        np.testing.assert_allclose(classifier.predict(TEXTS), own, atol=1e-5)


def test_a_pipelines_top_label_is_an_answer_and_a_single_output_is_pointed_out(caplog):
    for reply in ({"label": "toxic", "score": 0.1}, [{"label": "toxic", "score": 0.1}]):
        caplog.clear()
        assert tipover.load_model(lambda texts, reply=reply: [reply] * len(texts)).answer(["a"])[0].label == "toxic"
        assert "--labels 'not toxic,toxic'" in caplog.text


def test_a_function_may_hand_on_a_zero_shot_pipelines_reply():
    parts = dict(zip(("model", "tokenizer"), tiny.make("nli"), strict=True))
    pipeline, labels = transformers.pipeline("zero-shot-classification", **parts), ["lamp", "chair", "price"]
    classifier = tipover.load_model(lambda texts: pipeline(texts, labels), labels=labels)
    own = tipover.load_model(pipeline, labels=labels, precision="exact").predict(TEXTS)
    np.testing.assert_allclose(classifier.predict(TEXTS), own, atol=1e-4)
    np.testing.assert_allclose(classifier.predict(TEXTS[:1]), own[:1], atol=1e-4)


def test_a_function_may_hand_on_a_text_generation_pipelines_reply():
    model, tokenizer = tiny.make("gpt2-lm")
    pipeline = transformers.pipeline("text-generation", model=model, tokenizer=tokenizer)
    [good] = tokenizer(" good")["input_ids"]

    def classify(texts):
        return pipeline(texts, max_new_tokens=1, return_full_text=False, prefix_allowed_tokens_fn=lambda *_: [good])

    assert tipover.load_model(classify, labels="bad,good").answer(TEXTS)[0].label == "good"
    with pytest.raises(ValueError, match="no label: ' good'"):
        tipover.load_model(classify, labels="ham,spam").answer(TEXTS)
