"""A study's report in a browser, with long, right-to-left and CJK names, and verdicts on a study."""

import json

import pytest

import tipover
from tests.pages import awkward
from tests.pages.browsers import DESKTOP, PHONE
from tests.pages.runs import Runs

MODELS = ["<i>small #1", awkward.COMPLAINT, awkward.PRAISE, awkward.DELIVERY, awkward.INTENTS[44]]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Runs(tmp_path_factory.mktemp("study")).study(MODELS, missing=[awkward.MARKUP])


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_it_names_the_winner_and_fits(browser, study, width):
    browser.open(study / "report.html", width=width)
    assert browser.find("h1").text == "llm-ablate with occlusion has the highest success"
    assert "16.7% of its variants" in browser.find(".lead").text
    assert (browser.texts(".notice")[0], browser.texts("img, i"), browser.flaws()) == (awkward.MARKUP, [], [])
    assert browser.look("fromTheLeft", "#untested li", MODELS[1:3]) == MODELS[1:3]


def test_every_plot_of_bars_has_an_axis_that_its_bars_agree_with(browser, study):
    browser.open(study / "report.html")
    assert len(browser.texts(".bars + .axis")) == len(browser.texts(".bars")) > len(MODELS)
    assert browser.texts("#comparisons .axis") == ["0%10%20%", "-20020"]
    bar, track = (browser.find(f"#comparisons .{part}").rect["width"] for part in ("bar", "track"))
    assert 20 * bar / track == pytest.approx(16.7, abs=0.1)


def test_the_keyboard_reaches_every_table_and_a_scans_report(browser, study):
    browser.open(study / "report.html", width=PHONE)
    assert browser.missed_by_keyboard() == []
    browser.find("#models a").send_keys("\n")
    assert "7 of 12 seeds" in browser.find("#verdict").text
    browser.opened.add((study / "runs/reviews/<i>small #1/occlusion/report.html").as_uri())


def test_a_surveys_verdicts_go_back_into_each_scan_of_the_study(runs, cli, tmp_path):
    study, survey = runs.study(["one"], rows=2), tmp_path / "survey"
    tipover.export_review(study, out=survey)
    items = [item for batch in json.loads((survey / "key.json").read_text())["batches"] for item in batch]

    def answers(item):
        return item["expected"] or {"label_kept": "no" if "delete" in item["variant"] else "yes", "fluent": "yes"}

    ballots = [{"rater": "Kim", "item": item["id"], "answers": answers(item)} for item in items]
    (tmp_path / "kim.json").write_text(
        json.dumps({"format": "tipover-answers", "format_version": 1, "ballots": ballots})
    )
    assert "into the survey's folder" in cli("review", "import", study, tmp_path / "kim.json").err
    tipover.import_review(survey, tmp_path / "kim.json")
    result = cli("review", "import", study, survey / "verdicts.json")
    assert (result.out, result.err) == ("Failures confirmed: 2. Rejected, and no longer counted: 2.\n", "")
    for explainer in ("occlusion", "random"):
        summary = json.loads((study / "runs/reviews/one" / explainer / "summary.json").read_text())
        assert summary["review"] == {"confirmed": 1, "rejected": 1}
