import json
from dataclasses import asdict

import pytest

import tipover
from tests.pages.awkward import MARKUP
from tests.pages.browsers import ENTER
from tipover.core.edits import Edit
from tipover.features.shortcuts.records import Example, Shortcut


def rows(browser):
    return [int(text.rpartition("row ")[2]) for text in browser.texts("#list .about")]


def test_the_first_screen_has_the_verdict_and_a_finding_with_its_advice(browser, runs):
    browser.open(runs.small(waiting=2) / "report.html")
    assert browser.find("h1").text == "80% of the tested texts break"
    assert "4 of 5 seeds" in browser.find(".lead").text
    assert "38% to 96%" in browser.find(".lead").text
    assert "4 machine-verified failures" in browser.find("#standing").text
    assert "2 rows the scan did not reach" in browser.find("#untested").text
    advice = browser.find(".finding .advice").rect
    assert advice["y"] + advice["height"] < 800


def test_a_failure_is_a_diff_with_heat_and_both_confidences(browser, runs):
    browser.open(runs.small() / "report.html")
    assert browser.texts("#list del.for3")[0] == "great"
    assert browser.texts("#list ins") == ["graet", "chilly", "fine", "·"]
    assert browser.texts("#list .answer")[:2] == ["good 97%", "bad 81%"]


def test_an_answer_with_no_confidence_is_its_label_alone(browser, runs):
    page = runs.make([runs.flip("Fine.", "Fien.", after="(no answer)"), runs.flip("Good.", "God.")]) / "report.html"
    page.write_text(page.read_text("utf-8").replace('"(no answer)",0.81', '"(no answer)",null'), "utf-8")
    browser.open(page)
    browser.choose("#after", "(no answer)")
    assert browser.texts("#list .answer") == ["good 97%", "(no answer)"]


def test_filters_and_search_narrow_the_list(browser, runs):
    browser.open(runs.small() / "report.html")
    assert rows(browser) == [0, 1, 2, 3]
    browser.choose("#relation", "wording")
    assert rows(browser) == [1, 2]
    browser.choose("#before", "good")
    assert (rows(browser), browser.find("#count").text) == ([2], "1 of 4")
    browser.choose("#relation", "Any relation")
    browser.choose("#after", "mixed")
    assert rows(browser) == [3]
    browser.choose("#after", "To any class")
    browser.choose("#operator", "typo")
    assert rows(browser) == [0]
    browser.find(".finding .measured a").click()
    assert rows(browser) == [1, 2]
    browser.choose("#finding", "Any finding")
    browser.find("h1").click()
    browser.press("/GREAT")
    assert rows(browser) == [0, 2, 3]
    browser.press(" fine")
    assert rows(browser) == [2]
    browser.press(ENTER + "a")
    assert browser.texts("#list .status") == ["confirmed by a person"]


def test_verdicts_go_from_the_keyboard_to_a_file_to_the_counts(browser, runs, cli):
    folder = runs.small()
    ids = [failure.id for failure in tipover.load_run(folder).failures]
    browser.open(folder / "report.html")
    browser.press("jarru")
    expected = ["confirmed by a person", "rejected", "machine-verified", "machine-verified"]
    assert browser.texts("#list .status") == expected

    browser.open(folder / "report.html")
    assert (rows(browser), "2 verdicts" in browser.find("#progress").text) == ([0, 2, 3], True)
    browser.press("s")
    saved = browser.download("verdicts.json")
    assert json.loads(saved.read_text())["verdicts"] == {ids[0]: "confirmed", ids[1]: "rejected"}
    assert cli("review", "import", folder, saved).status == 0

    browser.open(folder / "report.html")
    assert "3 of 5 seeds" in browser.find(".lead").text
    standing = ["2 machine-verified failures", "1 confirmed by a person", "1 rejected and not counted"]
    assert (browser.texts("#standing .tag"), browser.find("#progress").text) == (standing, "")
    saved.unlink()
    browser.choose("#status", "Rejected")
    browser.find("#list [data-verdict=rejected]").click()
    browser.find("#save").click()
    assert tipover.import_review(folder, browser.download("verdicts.json")) == {"confirmed": 1, "rejected": 0}


def marked_up_run(runs):
    example = Example("insertion", 0, MARKUP, (Edit(0, 0, MARKUP),), MARKUP, "<b>", 0.9, 0.8)
    measured = (0.4, 0.03, (0.3, 0.5), True, "suspect", MARKUP, "tag", "start", 0.1, "insertion", 50, (example,), ())
    group = {"name": MARKUP, "count": 1, "share": 1.0, "words": [[MARKUP, 1]]}
    return runs.make(
        [runs.flip(f"{MARKUP} nice", f"{MARKUP} <i>", MARKUP, before=MARKUP, after="<b>", partner=MARKUP)],
        model=MARKUP,
        warnings=[MARKUP],
        shortcuts=[asdict(Shortcut(MARKUP, MARKUP, *measured))],
        word_profile={"words": 1, "parts_of_speech": [group]},
    )


def test_markup_in_user_text_is_shown_as_text(browser, runs):
    browser.open(marked_up_run(runs) / "report.html")
    assert browser.texts("#list .diff") == [f"{MARKUP} nice<i>"]
    for place in (".subject", ".notice", ".finding h3", ".cue summary", "#list .partner", "#list .answer", "tbody th"):
        assert any(MARKUP in text for text in browser.texts(place)), place
    assert browser.driver.title == f"{MARKUP} on dev.csv · tipover"
    assert (len(browser.texts("script")), browser.texts("img, i")) == (2, [])


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_follows_the_colour_scheme(browser, runs, scheme):
    def is_dark():
        return browser.run("return getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    browser.open(marked_up_run(runs) / "report.html", width=360, scheme=scheme)
    assert browser.run("return document.documentElement.scrollWidth") <= 360
    assert is_dark() == (scheme == "dark")
    browser.find("#theme").click()
    assert is_dark() != (scheme == "dark")


def test_an_empty_run_opens_cleanly(browser, runs):
    browser.open(runs.make([], waiting=3) / "report.html")
    assert browser.find("h1").text == "Nothing was tested"


def test_a_run_shows_itself_in_a_notebook(browser, runs, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<meta charset=utf-8><h1>Notes</h1>{tipover.load_run(runs.small())._repr_html_()}", "utf-8")
    browser.open(notebook)
    browser.driver.switch_to.frame(0)
    browser.find("nav a[href='#failures']").click()
    browser.press("jr")
    assert browser.texts("#list .status")[0] == "rejected"
    browser.press("ku")
    browser.click(".finding a")
    assert 0 < len(rows(browser)) < 4
    browser.driver.switch_to.default_content()
