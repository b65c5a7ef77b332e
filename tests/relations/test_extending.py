"""Relations, expectations and languages from outside the package, as docs/extending.md writes them."""

import json
import re
from math import exp
from pathlib import Path

import pytest

import tipover

GUIDE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")
THINGS = ["parcel", "invoice", "manual", "driver", "printer", "update", "ticket", "refund", "screen", "cable"]
ROWS = [
    {"text": f"the customer says the {thing} is {word}", "label": label}
    for thing in THINGS
    for word, label in (("rubbish", "toxic"), ("fine", "polite"))
]
QUIET = {"progress": False, "shortcuts": False}


def weigh(**weights):
    def model(texts):
        words = (re.findall(r"\w+", text.lower()) for text in texts)
        leads = (sum(({"rubbish": 2, "fine": -2} | weights).get(word, 0) for word in own) for own in words)
        return [{"toxic": 1 / (1 + exp(-lead)), "polite": 1 / (1 + exp(lead))} for lead in leads]

    return model


@pytest.fixture(scope="module")
def guide():
    names = {"tipover": tipover}
    for title in ("Your own rules", "A relation", "A language"):
        [code] = re.findall(r"```python\n(.*?)```", GUIDE.split(f"## {title}\n")[1].split("\n## ")[0], re.DOTALL)
        exec(code.split("run = ")[0], names)
    return names


def test_a_relation_with_its_own_expectation_is_scanned_frozen_replayed_and_compared(guide, tmp_path):
    faulty, sound, options = weigh(wrong=1), weigh(), {"operator": [guide["Hedging"]], **QUIET}
    run = tipover.scan(faulty, ROWS, tmp_path / "run", **options)
    assert {(f.relation, f.expect, f.prediction, f.variant_prediction) for f in run.failures} == {
        ("hedging", "no_surer", "toxic", "toxic")
    }
    assert run.summary["relations"]["hedging"]["seeds_failed"] == 10
    (tmp_path / "run/report.html").unlink()
    tipover.write_report(tmp_path / "run")
    assert "A hedge makes the model surer" in (tmp_path / "run/report.html").read_text(encoding="utf-8")

    tipover.make_suite(run, suite := tmp_path / "suite.jsonl")
    assert len(tipover.replay(faulty, suite, progress=False).failures) == 10
    assert tipover.replay(sound, suite, progress=False).passed
    comparison = tipover.compare(faulty, sound, ROWS, **options)
    assert (len(comparison.fixed), comparison.introduced, comparison.verdict) == (10, [], "better")


def test_a_suite_names_an_expectation_that_is_not_imported(tmp_path):
    case = {"format_version": 2, "original": "fine", "variant": "so fine", "label": "polite", "expect": "elsewhere"}
    (tmp_path / "suite.jsonl").write_text(json.dumps(case))
    with pytest.raises(tipover.TipoverError, match=r"'elsewhere' is unknown.*import the module"):
        tipover.replay(weigh(), tmp_path / "suite.jsonl", progress=False)


@pytest.mark.parametrize(
    ("expect", "weight", "broken"),
    [
        (tipover.same, 3, {"polite"}),
        (tipover.different, 3, {"toxic"}),
        (tipover.becomes("toxic"), 1, {"polite"}),
        (tipover.becomes("TOXIC"), 3, set()),
        (tipover.not_less("toxic"), 1, set()),
        (tipover.not_less("toxic"), -0.1, set()),
        (tipover.not_less("toxic"), -1, {"toxic", "polite"}),
    ],
    ids=lambda value: "+".join(sorted(value)) if isinstance(value, set) else str(value),
)
def test_each_expectation_fails_just_the_seeds_that_violate_it(expect, weight, broken, tmp_path):
    @tipover.operator("insult", trusted=True, expect=expect)
    def add_insult(text):
        return f"{text} idiot"

    model = weigh(idiot=weight)
    run = tipover.scan(model, ROWS, operator=[add_insult], **QUIET)
    assert run.summary["seeds"] == 20
    assert sorted(failure.label for failure in run.failures) == sorted([*broken] * 10)
    if broken:
        tipover.make_suite(run, suite := tmp_path / "suite.jsonl")
        assert len(tipover.replay(model, suite, progress=False).failures) == len(run.failures)
        versions = {json.loads(line)["format_version"] for line in suite.read_text().splitlines() if "insult" in line}
        assert versions == {1 if expect == tipover.same else 2}


def test_a_trusted_operator_skips_the_gate_and_every_view_says_so(guide, tmp_path):
    options = {"operator": [guide["abbreviate"]], "markdown": str(tmp_path / "scan.md"), **QUIET}
    run = tipover.scan(weigh(cust=3), ROWS, tmp_path / "run", **options)
    assert run.summary["trusted"] == run.summary["failures"] == 10
    assert all(json.loads(line)["trusted"] for line in (tmp_path / "run/failures.jsonl").read_text().splitlines())
    for view in ("scan.md", "run/report.html"):
        text = (tmp_path / view).read_text(encoding="utf-8")
        assert "which the gate did not verify: 10" in text and "10 machine-verified" not in text


def test_the_users_check_still_runs_on_trusted_variants(guide):
    def not_parcels(original, variant):
        return "parcel" not in original

    run = tipover.scan(weigh(cust=3), ROWS, operator=[guide["abbreviate"]], check=[not_parcels], **QUIET)
    assert (len(run.failures), run.summary["refusals"]) == (9, {"refused by not_parcels": 1})


def test_another_expectation_is_another_run(tmp_path):
    def add_insult(text):
        return f"{text} idiot"

    first, second = (
        tipover.operator("insult", expect=e)(add_insult) for e in (tipover.different, tipover.becomes("toxic"))
    )
    tipover.scan(weigh(idiot=1), ROWS, tmp_path, operator=[first], **QUIET)
    with pytest.raises(tipover.TipoverError, match="holds another run"):
        tipover.scan(weigh(idiot=1), ROWS, tmp_path, operator=[second], **QUIET)


def test_a_label_that_the_model_lacks_is_refused():
    misspelt = tipover.operator("insult", expect=tipover.not_less("toxik"))(str.upper)
    with pytest.raises(tipover.TipoverError, match=r"toxik.*toxic"):
        tipover.scan(weigh(), ROWS, operator=[misspelt], **QUIET)


def test_a_language_from_outside_gives_its_keyboard_and_its_negations(guide):
    def model(texts):
        return ["bad" if re.search("[ŝĝŭĉĵ]", text) else "good" for text in texts]

    rows = [f"la {thing} estas tre bela" for thing in ("domo", "kato", "hundo", "libro", "urbeto")]
    options = {"language_pack": [guide["Esperanto"]], "progress": False}
    run = tipover.scan(model, [*rows, "ĝi estas malbona"], operator=["typo"], budget=400, **options)
    assert run.summary["languages"] == {"eo": 6}
    assert any(failure.variant.endswith("bĝla") for failure in run.failures)
    assert not any("estas" in failure.words for failure in run.failures)
    [judgement] = tipover.verify_pairs([("la domo estas bela", "la domo ne estas bela")], **options)
    assert judgement.reason == "a negation was added or removed"
