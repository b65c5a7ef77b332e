import json

import pytest
import torch
import transformers

import tipover
from tipover.features.scan import demo

REVIEWS = ["The soup was lovely and the bread was fresh.", "The room was dirty.", "A lovely evening with friends."]


def keyword_model(texts):
    return [{"good": 0.9, "bad": 0.1} if "lovely" in text else {"good": 0.2, "bad": 0.8} for text in texts]


def test_the_demo_finds_failures_that_plain_transformers_confirms(cli, tmp_path, monkeypatch):
    lines = demo.DEMO_REVIEWS.read_text().splitlines(keepends=True)
    (tmp_path / "some.csv").write_text("".join(lines[::6]))
    monkeypatch.setattr(demo, "DEMO_REVIEWS", tmp_path / "some.csv")
    result = cli("demo", "--out", tmp_path / "run")
    failures = [json.loads(line) for line in (tmp_path / "run/failures.jsonl").read_text().splitlines()]
    assert result.status == 0 and "{+" in result.out
    assert {"wording", "typo"} <= {failure["relation"] for failure in failures}
    plain = transformers.pipeline("text-classification", demo.DEMO_MODEL, dtype=torch.float32)
    for failure in failures:
        answers = [answer["label"] for answer in plain([failure["original"], failure["variant"]])]
        assert answers == [failure["prediction"], failure["variant_prediction"]] and answers[0] != answers[1]


def test_own_operators_and_checks_take_a_few_lines():
    @tipover.operator("format")
    def shout(text):
        yield text.upper()

    def not_soup(original, variant):
        return "SOUP" not in variant

    run = tipover.scan(keyword_model, REVIEWS, operator=[shout], check=[not_soup], progress=False)
    assert [(failure.operator, failure.variant) for failure in run.failures] == [("shout", REVIEWS[2].upper())]
    assert run.summary["refusals"] == {"refused by not_soup": 1}


def test_an_operator_that_raises_costs_its_row_and_ends_the_run_only_if_it_always_does():
    def fussy(text):
        return text.upper() if "room" not in text else 1 / 0

    run = tipover.scan(keyword_model, REVIEWS, operator=[fussy], progress=False)
    assert run.summary["skipped"] == {"search_error": 1} and run.summary["seeds_failed"] == 2
    with pytest.raises(tipover.TipoverError, match="ZeroDivisionError"):
        tipover.scan(keyword_model, REVIEWS, operator=[lambda text: 1 / 0], progress=False)


def test_other_languages_get_neutral_relations_and_a_notice():
    def model(texts):
        return ["gut" if "wunderbar" in text else "schlecht" for text in texts]

    texts = ["Die Lampe ist wunderbar und leuchtet sehr hell.", "Der Schalter ist leider schon wieder kaputt."]
    run = tipover.scan(model, texts, progress=False)
    assert run.failures and {failure.relation for failure in run.failures} <= {"typo", "format"}
    assert run.summary["operators"]["reword"]["variants"] == 0
    assert any("other languages than English (de)" in notice for notice in run.summary["notices"])
