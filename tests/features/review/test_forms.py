"""The survey's page and MTurk's in a browser, with 77 classes, long issues, and right-to-left and CJK text."""

import csv
import json
import re
from string import Template

import pytest

import tipover
from tests.pages import awkward
from tests.pages.browsers import DESKTOP, ENTER, PHONE, RIGHT, TAB
from tests.pages.runs import Runs, flip

CHOICES = ("yes", "no", "cannot_tell")


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """The first batch holds every kind of text. The task that is made up for it names the classes."""
    runs = Runs(tmp_path_factory.mktemp("forms"))
    flips = [flip(old, new, before=label) for old, new, label, _ in awkward.FLIPS[:7]]
    flips.append(flip(f"{awkward.MARKUP} ${{task}}", f"{awkward.MARKUP} ${{task}}!", partner=awkward.ARABIC))
    tipover.export_review(runs.make(flips, labels=awkward.LABELS), out=runs.root / "survey")
    return runs.root / "survey"


def hits(survey):
    with (survey / "mturk.csv").open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(params=["survey.html", "mturk.html"])
def page(request, survey):
    if request.param == "survey.html":
        return survey / request.param
    # MTurk puts a row's cells into the layout. Its own script, which only adds the Submit button, is left out.
    layout = re.sub("<script src.*", "", (survey / "mturk.html").read_text("utf-8"))
    (survey / "hit.html").write_text("<!doctype html>" + Template(layout).substitute(hits(survey)[0]), "utf-8")
    return survey / "hit.html"


def test_the_edit_is_marked_and_a_batch_of_issues_is_short(browser, page):
    browser.open(page, width=DESKTOP)
    assert {"crashes", "crahses", "مكسورة", "مكسوره", "!"} <= set(browser.texts("dd mark"))
    assert max(browser.run("return [...document.querySelectorAll('.item')].map((item) => item.offsetHeight)")) < 800
    assert awkward.ISSUE.replace("crashes", "crahses") in browser.texts("details .whole")
    assert len(browser.texts("details")) in (2, 3), "only long texts fold: two, and perhaps the attention check"
    assert (f"{awkward.MARKUP} ${{task}}!" in browser.texts("dd"), browser.texts("img")) == (True, [])
    assert browser.look("fromTheLeft", "dd:has(mark)", ["iPhone", "الجديد"]) == ["الجديد", "iPhone"]
    assert browser.flaws() == []


def test_it_fits_a_phone_and_the_keyboard_reaches_every_question(browser, page):
    browser.open(page, width=PHONE)
    assert (browser.flaws(), browser.missed_by_keyboard()) == ([], [])


def keys_for(batch, answer):
    """Tab reaches a question, the space bar chooses its first answer, and an arrow moves on."""
    choices = [choice for item in batch for choice in (item["expected"] or answer).values()]
    return "".join(TAB + " " + RIGHT * CHOICES.index(choice) for choice in choices)


def test_a_rater_goes_from_batch_to_batch_by_keyboard_alone(browser, runs, tmp_path):
    survey, answer = tmp_path / "survey", {"label_kept": "yes", "fluent": "no"}
    tipover.export_review(runs.small(), out=survey, batch_size=2)
    batches = json.loads((survey / "key.json").read_text("utf-8"))["batches"]
    browser.open(survey / "survey.html", "#2")
    browser.press(TAB * 2 + "Kim" + TAB + keys_for(batches[1], answer) + TAB + ENTER)
    assert browser.texts("#batch option") == ["1 of 3", "2 of 3 ✓ finished", "3 of 3"]
    assert (browser.driver.current_url[-2:], browser.find("#progress").text) == ("#3", "Batch 3: 0 of 2 done")

    browser.press(TAB + " " + TAB * 4 + ENTER)
    assert browser.find("#saved").text == "Item 1 still needs an answer."
    assert browser.run("return document.activeElement.name") == f"{batches[2][0]['id']}:fluent"
    browser.press(TAB * 4 + ENTER)
    assert browser.find("#saved").text.endswith("with 1 of 3 batches. Not finished, and so left out: batch 3.")
    assert tipover.import_review(survey, browser.download("answers-Kim.json"))["passed"] == 1


def test_label_studio_gets_the_same_marks_and_cuts_in_plain_text(survey):
    [task] = json.loads((survey / "label-studio.json").read_text("utf-8"))
    shown = {
        name: [text for key, text in task["data"].items() if key.startswith(name)] for name in ("variant", "whole")
    }
    assert max(map(len, shown["variant"])) < 600
    assert awkward.ISSUE.replace("crashes", "⟦crahses⟧") in shown["whole"]
    assert f"\u2067{awkward.ARABIC.replace('مكسورة', '⟦مكسوره⟧')}\u2069" in shown["variant"]


def test_a_hit_of_very_long_texts_keeps_to_mturks_size(runs, tmp_path):
    flips = [runs.flip(f"Fine {n}. {'w' * 2000 * n}", f"Fien {n}. {'w' * 2000 * n}") for n in range(1, 11)]
    tipover.export_review(runs.make(flips), out=tmp_path / "survey")
    [hit] = hits(tmp_path / "survey")
    assert len(Template((tmp_path / "survey/mturk.html").read_text()).substitute(hit).encode()) < 65_535
    assert 3 < sum(bool(hit[f"whole_{slot}"]) for slot in range(1, 12)) < 11
