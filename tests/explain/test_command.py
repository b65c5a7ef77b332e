import json

import pytest

from tests.models.tiny import LONG_TEXT
from tipover.core.words import split_words
from tipover.features.explain.explain import explain_text
from tipover.features.explain.terminal import coloured


@pytest.fixture
def function(tmp_path):
    (tmp_path / "model.py").write_text(
        "def classify(texts):\n"
        "    shares = [0.6 + 0.3 * ('good' in text) - 0.2 * ('dull' in text) for text in texts]\n"
        "    return [{'up': share, 'down': 1 - share} for share in shares]\n"
        "def bare(texts):\n"
        "    return ['up' if 'good' in text else 'down' for text in texts]\n"
        "def broken(texts):\n"
        "    return 1 / 0\n"
    )
    return f"py:{tmp_path / 'model.py'}:classify"


@pytest.mark.parametrize("explainer", ["occlusion", "integrated-gradients", "attention", "random"])
def test_json_holds_slices_of_the_text_and_never_tokens(cli, zoo, explainer):
    text = "Café 很好 nice 👍🏽 lamp"
    result = cli("explain", zoo.folder("gpt2"), text, "--explainer", explainer, "--json")
    found = json.loads(result.out)
    assert [entry["word"] for entry in found] == ["Café", "很好", "nice", "👍🏽", "lamp"]
    assert all(text[entry["start"] : entry["end"]] == entry["word"] and entry["score"] for entry in found)
    assert (result.status, result.err) == (0, "")


def test_the_text_is_shown_with_its_strongest_words(cli, function):
    lines = cli("explain", function, "A good [bold]if[/bold] dull \x1b[2J film").out.splitlines()
    assert lines[:2] == ["up (70.0%)", r"A good [bold]if[/bold] dull \x1b[2J film"]
    assert [line.split() for line in lines[3:]] == [["-1.35", "dull"], ["+1.25", "good"]]


def test_a_model_without_probabilities_is_shown_no_confidence(cli, function):
    bare = function.removesuffix("classify") + "bare"
    assert cli("explain", bare, "A good film").out.splitlines()[0] == "up"
    assert explain_text(bare, "A good film").confidence is None


def test_colour_tells_direction_and_strength():
    text = "good, so so dull"
    line = coloured(text, split_words(text), [2, 1, 0, -2])
    assert line.plain == text
    assert [(text[span.start : span.end], span.style) for span in line.spans] == [
        ("good", "black on rgb(26,166,91)"),
        ("so", "black on rgb(140,210,173)"),
        ("dull", "black on rgb(230,72,72)"),
    ]


def test_a_cut_text_is_flagged_and_its_tail_scores_nothing(zoo, caplog):
    found = explain_text(zoo["bert"], LONG_TEXT)
    assert "not scored" in caplog.text
    assert found.words[-2].text == "hate"
    assert [bool(score) for score in found.scores] == [word.start < found.visible for word in found.words]


def test_prompts_and_pairs_are_flags(cli, zoo):
    prompt = ["--template", r"{text}\n{text2}:", "--labels", "bad,good"]
    result = cli("explain", zoo.folder("qwen2-lm"), "The lid", "--pair", "Fine", *prompt, "--explainer", "attention")
    assert (result.status, result.out.split()[0] in ("bad", "good")) == (0, True)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("classify", ["good", "--explainer", "attention"], "Use --explainer occlusion"),
        ("classify", ["good", "--explainer", "lime"], "no explainer 'lime'"),
        ("classify", ["good", "--threshold", "2"], "between 0 and 1"),
        ("classify", ["  "], "no words"),
        ("broken", ["good"], "ZeroDivisionError"),
    ],
)
def test_errors_are_one_line_with_status_2(cli, function, name, arguments, message):
    result = cli("explain", function.removesuffix("classify") + name, *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
