import threading
import time

import numpy as np
import pytest
from scipy.special import expit

from tipover.core.errors import ModelError, OptionError, TipoverError
from tipover.core.options import build
from tipover.models.endpoint import KEY_VARIABLE, _key
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions

STYLES = ["tei", "endpoints"]


def load(url, **options):
    return load_classifier(url, build(ModelOptions, options))


def labels_of(classifier, texts):
    return [answer.label for answer in classifier.answer(texts)]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("count", [1, 2, 3, 70])
def test_each_text_gets_its_own_scores(serve, style, count):
    server = serve(style)
    classifier = load(server.url)
    found = classifier.predict(["good" if i % 3 else "poor" for i in range(count)])
    assert classifier.labels == ("negative", "positive")
    np.testing.assert_allclose(found[:, 1], [0.9 if i % 3 else 0.2 for i in range(count)])
    assert server.bodies[-1].get("truncate") or server.bodies[-1]["parameters"]["truncation"]


@pytest.mark.parametrize("style", STYLES)
def test_a_pair_is_sent_as_two_texts(serve, style):
    assert labels_of(load(serve(style).url), [("good", "poor"), ("poor", "good")]) == ["positive", "negative"]


def test_top_labels_of_two_texts_are_not_taken_for_the_scores_of_one(serve):
    classifier = load(serve("top-only").url)
    assert labels_of(classifier, ["good", "poor"]) == ["positive", "negative"]
    assert classifier.describe()["labels_only"]


@pytest.mark.parametrize("style", STYLES)
def test_a_single_output_can_flip(serve, style):
    server = serve(style)
    server.scores = lambda texts, raw: {"toxic": 0.8 if "!" in texts[0] else 0.1}
    assert labels_of(load(server.url), ["no!", "no"]) == ["toxic", "not toxic"]


def test_multi_label_scores_bypass_the_servers_softmax(serve):
    server = serve("tei")
    server.scores = lambda texts, raw: {"a": 3, "b": 2, "c": -4} if raw else pytest.fail("asked for a softmax")
    np.testing.assert_allclose(load(server.url, multi_label=True).predict(["x"]), [expit([3, 2, -4])])


def test_info_gives_the_order_of_labels_and_the_batch_size(serve):
    server = serve("tei")
    server.route = "/predict"
    names = {"id2label": {"0": "positive", "1": "negative"}}
    server.info = {"max_client_batch_size": 4, "model_type": {"classifier": names}}
    classifier = load(server.url)
    classifier.predict(["good"] * 10)
    assert classifier.labels == ("positive", "negative")
    assert max(len(body["inputs"]) for body in server.bodies) == 4


def injection_detector(server):
    """Its labels are not in the order of the alphabet."""
    server.scores = lambda texts, raw: (
        {"SAFE": 0.3, "INJECTION": 0.7} if "ignore" in texts[0] else {"SAFE": 0.7, "INJECTION": 0.3}
    )
    return server


@pytest.mark.parametrize(("route", "address"), [("/", ""), ("/predict", ""), ("/predict", "/predict")])
def test_a_threshold_is_for_the_servers_second_label(serve, route, address):
    server = injection_detector(serve("tei"))
    server.route, server.info = route, {"model_type": {"classifier": {"id2label": {"0": "SAFE", "1": "INJECTION"}}}}
    assert labels_of(load(server.url + address, threshold=0.8), ["ignore it", "hello"]) == ["SAFE", "SAFE"]
    assert labels_of(load(server.url + address, threshold=0.2), ["ignore it", "hello"]) == ["INJECTION"] * 2


@pytest.mark.parametrize("style", STYLES)
def test_a_threshold_asks_for_its_label_if_the_server_does_not_tell(serve, style):
    server = injection_detector(serve(style))
    with pytest.raises(OptionError, match=r"which of INJECTION and SAFE.*--labels"):
        load(server.url, threshold=0.8)
    assert labels_of(load(server.url, threshold=0.8, labels="SAFE,INJECTION"), ["ignore it"]) == ["SAFE"]
    for scores, label in [({"LABEL_1": 0.7, "LABEL_0": 0.3}, "LABEL_0"), ({"toxic": 0.7}, "not toxic")]:
        server.scores = lambda texts, raw, scores=scores: scores
        assert labels_of(load(server.url, threshold=0.8), ["any"]) == [label]


def test_multi_label_scores_are_the_sigmoids_of_the_pipeline_behind_the_server(serve):
    import transformers

    from tests.models.tiny import TEXTS, make

    model, tokenizer = make("bert", labels=["a", "b", "c"])
    pipeline = transformers.pipeline("text-classification", model, tokenizer=tokenizer)
    server = serve("endpoints")
    server.fault = lambda body: "parameters" in body and (200, pipeline(body["inputs"], **body["parameters"]))
    logits = [model(**tokenizer(text, return_tensors="pt")).logits[0].detach().numpy() for text in TEXTS]
    np.testing.assert_allclose(load(server.url, multi_label=True).predict(TEXTS), expit(logits), atol=1e-5)


def test_a_server_that_cant_give_what_the_options_need_is_named(serve, caplog):
    with pytest.raises(ModelError, match="only its top label"):
        load(serve("top-only").url, multi_label=True)
    with pytest.raises(OptionError, match="gives none"):
        load(serve("top-only").url, threshold=0.8, labels="negative,positive")
    load(serve("endpoints").url, multi_label=True)
    assert "softmax" in caplog.text


def test_requests_overlap_up_to_the_limit(serve):
    server, lock, running = serve("tei"), threading.Lock(), [0]

    def slow(body):
        with lock:
            running.append(running[-1] + 1)
        time.sleep(0.05)
        with lock:
            running.append(running[-1] - 1)

    server.fault = slow
    load(server.url, concurrency=3).predict(["good"] * 300)
    assert max(running) == 3


@pytest.mark.parametrize(
    "fault", [(429, {"error": "busy"}), (503, {}), (200, b"{broken"), (200, b""), (200, []), "slow"]
)
def test_a_passing_fault_loses_nothing(serve, fault):
    server = serve("tei")
    classifier = load(server.url, timeout=0.5)
    faults = [fault]
    server.fault = lambda body: faults and (time.sleep(1) if faults.pop() == "slow" else fault)
    assert labels_of(classifier, ["good", "poor"]) == ["positive", "negative"]


def test_a_batch_that_is_too_large_is_split_and_a_bad_text_costs_only_its_row(serve):
    server = serve("tei")
    classifier = load(server.url)
    server.fault = lambda body: (len(body["inputs"]) > 2 or ["???"] in body["inputs"]) and (422, {"error": "no"})
    assert labels_of(classifier, ["good", "poor"] * 4) == ["positive", "negative"] * 4
    with pytest.raises(ValueError, match="422") as caught:
        classifier.predict(["good", "???"])
    assert not isinstance(caught.value, TipoverError)


@pytest.mark.parametrize(
    "fault", [*((status, {"error": "no"}) for status in (400, 413, 424, 500)), (200, [[{"label": "a", "score": None}]])]
)
def test_a_text_that_the_model_fails_on_is_not_an_error_of_the_run(serve, fault):
    server = serve("tei")
    classifier = load(server.url)
    server.fault = lambda body: ["???"] in body["inputs"] and fault
    with pytest.raises(ValueError, match="can't answer this text") as caught:
        classifier.predict(["good", "poor", "???"])
    assert not isinstance(caught.value, TipoverError)
    assert labels_of(classifier, ["good", "poor"]) == ["positive", "negative"]


def test_later_crashes_are_not_waited_out_but_a_busy_server_still_is(serve):
    server = serve("tei")
    classifier = load(server.url)
    server.fault = lambda body: ["???"] in body["inputs"] and (500, {})
    for _ in range(2):
        server.bodies.clear()
        with pytest.raises(ValueError):
            classifier.predict(["???"])
    assert sum(["???"] in body["inputs"] for body in server.bodies) == 2
    busy = [(503, {})] * 3
    server.fault = lambda body: busy and busy.pop()
    assert labels_of(classifier, ["good"]) == ["positive"]


def test_a_text_is_not_blamed_for_an_outage_that_ends(serve):
    server = serve("tei")
    classifier = load(server.url)
    outage = [(500, {})] * 7
    server.fault = lambda body: outage and outage.pop()
    assert labels_of(classifier, ["good"]) == ["positive"]


@pytest.mark.parametrize(
    "fault",
    [*((status, {}) for status in (400, 401, 424, 500, 503)), (200, b"<html>"), (200, {"ok": 1}), (200, [[]]), "dead"],
)
def test_a_lasting_fault_ends_the_run_at_any_time(serve, fault):
    server = serve("tei")
    classifier = load(server.url)
    server.fault = lambda body: fault
    if fault == "dead":
        server.stop()
    with pytest.raises(ModelError):
        classifier.predict(["good", "poor"])
    with pytest.raises(ModelError):
        load(server.url)


def test_the_key_is_sent_and_shown_nowhere(serve, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "made-up-key-123")
    server = serve("endpoints")
    classifier = load(server.url)
    assert server.headers[-1]["Authorization"] == "Bearer made-up-key-123"
    assert "made-up" not in str(classifier.describe()) + load(server.url.replace("//", "//me:made-up@")).name
    for status in (200, 401):
        server.fault = lambda body, status=status: (status, {"error": "made-up-key-123 is wrong"})
        with pytest.raises(ModelError) as caught:
            classifier.predict(["good"])
        assert "made-up" not in str(caught.value)


def test_the_hubs_token_is_for_the_hubs_servers_alone(monkeypatch):
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setenv("HF_TOKEN", "made-up")
    assert _key("https://a.endpoints.huggingface.cloud") == "made-up"
    assert _key("http://a.endpoints.huggingface.cloud") is _key("https://huggingface.cloud.example") is None


def test_the_fingerprint_follows_the_model_and_not_the_address(serve):
    one, same, other = serve("tei"), serve("tei"), serve("tei")
    other.scores = lambda texts, raw: {"positive": 0.4, "negative": 0.6}
    assert load(one.url).fingerprint() == load(same.url).fingerprint() != load(other.url).fingerprint()
