import logging

import numpy as np
import pytest

from tipover.core.errors import ModelError, OptionError, TipoverError
from tipover.core.options import build
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions

SOURCE = """
GOOD = {word!r}
def classify(texts):
    return ["good" if GOOD in text else "bad" for text in texts]
"""


def load(source, **options):
    return load_classifier(source, build(ModelOptions, options))


def always(reply, **options):
    return load(lambda texts: [reply] * len(texts), **options)


@pytest.mark.parametrize(
    ("reply", "options", "labels"),
    [
        ({"no": 0.25, "yes": np.float32(0.75)}, {}, ("no", "yes")),
        ({"yes": 0.75, "no": 0.25}, {"labels": "no,yes"}, ("no", "yes")),
        ([{"label": "no", "score": 0.25}, {"label": "yes", "score": 0.75}], {}, ("no", "yes")),
        (np.array([0.25, 0.75]), {}, ("0", "1")),
        ([0.25, 0.75], {"labels": "no,yes"}, ("no", "yes")),
    ],
)
def test_probabilities_come_back_as_they_were_given(reply, options, labels):
    classifier = always(reply, **options)
    assert classifier.labels == labels
    np.testing.assert_allclose(classifier.predict(["a", "b"]), [[0.25, 0.75]] * 2)
    assert classifier.answer(["a"])[0].margin == pytest.approx(np.log(3))


def test_labels_are_learnt_as_they_come_and_margins_are_flat(caplog):
    caplog.set_level(logging.INFO, "tipover")
    classifier = load(lambda texts: [text[0] if len(text) < 5 else "m" for text in texts])
    assert classifier.labels == ()
    [first] = classifier.answer(["z"])
    answers = classifier.answer(["zz", "a"], ["z", "z"])
    assert classifier.labels == ("a", "z")
    assert [(x.label, x.margin) for x in answers] == [("z", first.margin), ("a", -first.margin)]
    assert classifier.answer(["a"], ["from a stored run"])[0].margin < 0
    assert classifier.describe()["labels_only"]
    assert caplog.text.count("labels only") == 1


@pytest.mark.parametrize(("reply", "label"), [(np.int64(1), "1"), (1.0, "1"), (True, "True"), (np.str_("x"), "x")])
def test_labels_of_any_type_become_names(reply, label):
    assert always(reply).answer(["a"])[0].label == label


@pytest.mark.parametrize("reply", [{"a": 0.9, "b": 0.6, "c": 0.0}, ["b", "a"]])
def test_a_multi_label_function_decides_on_a_set(reply):
    assert always(reply, multi_label=True).answer(["text"])[0].label == "a + b"


def spam_shares(text):
    return {"ham": 0.3, "spam": 0.7} if "free" in text else {"ham": 0.7, "spam": 0.3}


def test_a_threshold_is_for_the_second_key_of_a_dict_whose_order_stays():
    classifier = load(lambda texts: [spam_shares(text) for text in texts], threshold=0.8)
    assert [answer.label for answer in classifier.answer(["free", "hello"])] == ["ham", "ham"]
    assert always({1: 0.7, 0: 0.3}, threshold=0.8).answer(["a"])[0].label == "0"


@pytest.mark.parametrize("shape", [dict, lambda pairs: [{"label": label, "score": score} for label, score in pairs]])
def test_a_threshold_asks_for_its_label_if_replies_are_ranked(shape):
    def ranked(texts):
        return [shape(sorted(spam_shares(text).items(), key=lambda pair: -pair[1])) for text in texts]

    with pytest.raises(OptionError, match="which of ham and spam"):
        load(ranked, threshold=0.8).answer(["free", "hello"])
    answers = load(ranked, threshold=0.8, labels="spam,ham").answer(["free", "hello"])
    assert [answer.label for answer in answers] == ["spam", "spam"]


def test_a_threshold_on_bare_labels_is_refused():
    with pytest.raises(OptionError, match="gives none"):
        always("a", labels="a,b", threshold=0.8)


def test_pairs_arrive_as_tuples():
    classifier = load(lambda pairs: [str(first == second) for first, second in pairs])
    assert classifier.fingerprint()
    assert [answer.label for answer in classifier.answer([("a", "a"), ("a", "b")])] == ["True", "False"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"toxic": 0.1}, "always win"),
        ({"a": 3, "b": -1}, "outside 0 to 1"),
        (0.73, "return a label"),
        ({"a": "x"}, "number"),
    ],
)
def test_replies_that_can_never_be_used_end_the_run(reply, message):
    with pytest.raises(ModelError, match=message):
        always(reply).answer(["a"])


@pytest.mark.parametrize("replies", [[None], [""], [{}], [{"a": float("nan"), "b": 0.5}], []])
def test_a_missing_reply_costs_only_its_row(replies):
    with pytest.raises(ValueError) as caught:
        load(lambda texts: replies).answer(["a"])
    assert not isinstance(caught.value, TipoverError)


def test_misuse_is_explained(caplog):
    with pytest.raises(ModelError, match="list of texts"):
        load(lambda text: {"a": 0.5, "b": 0.5}).answer(["a"])
    with pytest.raises(ModelError, match="--labels lacks"):
        always("c", labels="a,b").answer(["a"])
    with pytest.raises(OptionError, match="--template does not apply"):
        always("a", template="{text}")
    with pytest.raises(OptionError, match="already loaded"):
        load(always({"a": 0.4, "b": 0.6}), threshold=0.9)
    with pytest.raises(ModelError, match=r"py:model\.py:NAME"):
        load("model.py:classify")
    always({"a": 0.9, "b": 0.9}).predict(["a"])
    assert "--multi-label" in caplog.text


def test_the_fingerprint_follows_the_file_and_not_its_place(tmp_path):
    fingerprints = []
    for name, word in [("one", "nice"), ("two", "nice"), ("two", "great")]:
        (tmp_path / f"{name}.py").write_text(SOURCE.format(word=word))
        classifier = load(f"py:{tmp_path / name}.py:classify")
        assert classifier.answer([word])[0].label == "good"
        fingerprints.append(classifier.fingerprint())
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


def test_the_fingerprint_follows_weights_that_the_code_does_not_show():
    one, same, other = (always({"a": share, "b": 1 - share}).fingerprint() for share in (0.3, 0.3, 0.4))
    assert one == same != other
