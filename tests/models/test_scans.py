"""A real scan for each kind of model. Every failure that it reports must be the model's own answer."""

import copy
import json

import joblib
import pytest
import transformers
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import tipover
from tests.models.tiny import KINDS, LONG_TEXT, PROMPT, TEXTS, export_onnx, load, make, save
from tipover.core.records import Seed
from tipover.explain.registry import EXPLAINERS

NO_WORD_FOR_A_TYPO = TEXTS[3]
ROWS = [
    "The chair is sturdy and the price is good.",
    "The handle cracked after three days.",
    NO_WORD_FOR_A_TYPO,
    LONG_TEXT,
]
#: They lie outside the budget.
REPEATS_A_ROW = 5
REVIEW = "The plot is thin, but the acting is wonderful."


def scan_and_check(model, rows=ROWS, **options):
    model = tipover.load_model(model)
    run = tipover.scan(model, rows, progress=False, **{"operator": ["typo"], "budget": 30} | options)
    summary = run.summary
    assert summary["seeds"] == sum(NO_WORD_FOR_A_TYPO not in str(row) for row in rows)
    assert len(rows) * 3 < summary["queries"] <= len(rows) * (30 + REPEATS_A_ROW)
    assert run.failures
    for failure in run.failures:
        seed = Seed(0, failure.original, None, failure.partner, failure.partner_first)
        before, after = model.answer([seed.model_input(), seed.model_input(failure.variant)], exact=True)
        assert (before.label, after.label) == (failure.prediction, failure.variant_prediction)
    return run


def on_the_edge(model, text=ROWS[0]):
    """A model with two labels, and a threshold that `text` barely passes, so that there is a flip to find."""
    model = copy.copy(tipover.load_model(model))
    [(first, second)] = model.logits([text], exact=True)
    model.threshold = expit(second - first - 0.01)
    return model


def with_two_labels(zoo, kind):
    name, options = KINDS[kind]
    return load(zoo.folder(name), **options | {"labels": options["labels"][:2]}) if options else zoo[kind]


def by_keyword(texts):
    return ["positive" if "good" in text else "negative" for text in texts]


@pytest.mark.parametrize("kind", KINDS)
def test_each_architecture(zoo, kind):
    scan_and_check(on_the_edge(with_two_labels(zoo, kind)))


@pytest.mark.parametrize("explainer", EXPLAINERS)
@pytest.mark.parametrize("kind", ["roberta", "bart", "qwen2", "t5-lm"])
def test_each_explainer(zoo, kind, explainer):
    scan_and_check(on_the_edge(with_two_labels(zoo, kind)), ROWS[:2], explainer=explainer)


@pytest.mark.parametrize(
    "settings", [{"labels": ["toxic"]}, {"labels": list("abcdefgh"), "problem_type": "multi_label_classification"}]
)
def test_single_logit_and_multi_label_heads_in_a_pipeline(settings):
    model, tokenizer = make("bert", **settings)
    # Put the first row on the edge, so that there is a flip to find.
    model.classifier.bias.data += 1e-3 - model(**tokenizer(ROWS[0], return_tensors="pt")).logits[0].detach()
    scan_and_check(transformers.pipeline("text-classification", model, tokenizer=tokenizer))


def test_sentence_pairs(zoo):
    rows = [{"premise": text, "hypothesis": "The lamp works."} for text in ROWS]
    model = on_the_edge(zoo["bert"], (ROWS[0], "The lamp works."))
    scan_and_check(model, rows, text="premise", pair="hypothesis", explainer="attention")


@pytest.mark.filterwarnings("ignore::UserWarning:peft")
def test_an_adapter(zoo, tmp_path):
    from tests.models.test_lora import adapted

    folder = save(tmp_path, adapted(zoo.folder("qwen2-lm"), "CAUSAL_LM"))
    scan_and_check(on_the_edge(tipover.load_model(folder, template=PROMPT["template"], labels=PROMPT["labels"][:2])))


def test_onnx(tmp_path):
    scan_and_check(on_the_edge(export_onnx(tmp_path)))


def test_a_function_that_shows_a_label_only_after_an_edit():
    run = scan_and_check(by_keyword, [{"text": ROWS[0], "label": "positive"}])
    assert run.failures[0].variant_prediction == "negative"


def test_a_scikit_learn_file(tmp_path):
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(["sturdy", "cracked", "days"], [1, 0, 0])
    pipeline[-1].coef_ *= 10
    joblib.dump(pipeline, tmp_path / "model.joblib")
    scan_and_check(tmp_path / "model.joblib")


@pytest.mark.parametrize("style", ["tei", "endpoints", "top-only"])
def test_an_endpoint(serve, style):
    scan_and_check(serve(style).url)


def test_a_server_that_fails_mid_run_loses_no_finished_work(serve, cli, tmp_path):
    server, data = serve("tei"), tmp_path / "rows.jsonl"
    data.write_text("".join(json.dumps({"text": f"Chair number {i} is good."}) + "\n" for i in range(150)))
    command = ["scan", server.url, data, "--operator", "typo", "--budget", "20", "--out"]
    assert cli(*command, tmp_path / "whole").status == 0
    needed, whole = len(server.bodies), tipover.load_run(tmp_path / "whole").failures

    server.bodies.clear()
    server.fault = lambda body: len(server.bodies) > needed * 0.8 and (503, {"error": "gone"})
    result = cli(*command, tmp_path / "torn")
    assert (result.status, "503" in result.err) == (2, True)
    assert 0 < len(tipover.load_run(tmp_path / "torn").failures) < len(whole)

    server.bodies.clear()
    server.fault = lambda body: None
    assert cli(*command, tmp_path / "torn").status == 0
    assert len(server.bodies) < needed
    assert tipover.load_run(tmp_path / "torn").failures == whole


@pytest.mark.parametrize(
    ("body", "options"),
    [("[None] * len(texts)", []), ("1 / 0", []), ("['a'] * len(texts)", ["--explainer", "integrated-gradients"])],
)
def test_a_model_that_cant_be_tested_is_status_2(cli, tmp_path, body, options):
    (tmp_path / "model.py").write_text(f"def classify(texts):\n    return {body}\n")
    (tmp_path / "rows.txt").write_text("\n".join(ROWS))
    model = f"py:{tmp_path / 'model.py'}:classify"
    result = cli("scan", model, tmp_path / "rows.txt", "--operator", "typo", "--out", tmp_path / "run", *options)
    assert (result.status, "Traceback" in result.err) == (2, False)


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("distilbert/distilbert-base-uncased-finetuned-sst-2-english", None),
        ("google/flan-t5-small", "Review: {text}\nIs this review positive or negative?"),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "Review: {text}\nSentiment (positive or negative):"),
    ],
    ids=["distilbert", "flan-t5", "smollm2"],
)
def test_real_weights(name, template):
    model = tipover.load_model(name, template=template, labels=["negative", "positive"] if template else None)
    scan_and_check(on_the_edge(model, REVIEW), [{"text": REVIEW, "label": "positive"}], budget=20)
    found = tipover.explain_text(model, "Dull", explainer="integrated-gradients")
    assert found.diagnostics["completeness_error"] <= 0.05
    for explainer in ("occlusion", "attention"):
        found = tipover.explain_text(model, REVIEW, explainer=explainer)
        assert found.label.lower() == "positive"
        assert max(zip(found.scores, found.words, strict=True), key=lambda pair: pair[0])[1].text == "wonderful"
