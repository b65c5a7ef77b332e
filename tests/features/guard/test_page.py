"""A comparison's report.html."""

import json
import sqlite3
import tarfile
from pathlib import Path

import pytest

import tipover
from tests.features.scan.judging.toys import FLAGS, KEYWORDS, QUICK, TICKETS, Router, named, save
from tests.pages import awkward
from tests.pages.browsers import DESKTOP, ENTER, PHONE
from tipover.features.guard.stored import read_comparison

ROWS = [*((original, label) for original, _, label, _ in awkward.FLIPS), (awkward.MARKUP, awkward.PRAISE)]
VARIANTS = {original: variant for original, variant, _, _ in awkward.FLIPS}


@tipover.operator("house-style", trusted=True)
def listed(text):
    return [VARIANTS.get(text, f"{text}!")]


def model(wrong, breaks):
    """It gets the rows of those numbers wrong, or their variants."""
    answers = {}
    for number, (text, label) in enumerate(ROWS):
        other = next((own for original, *_, own in awkward.FLIPS if original == text), awkward.REFUND)
        answers[text] = other if number in wrong else label
        answers[VARIANTS.get(text, f"{text}!")] = other if number in breaks else label

    def answer(texts):
        given = (answers.get(text, awkward.LABELS[0]) for text in texts)
        return [dict.fromkeys(awkward.LABELS, 0.001) | {label: 0.924} for label in given]

    return answer


@pytest.fixture(scope="module")
def strained(tmp_path_factory):
    """77 classes, long issues, and right-to-left and CJK text. The new model is worse."""
    folder = tmp_path_factory.mktemp("strained")
    old, new = model(wrong={3, 9}, breaks={2, 10, 11}), model(wrong={4, 5, 79}, breaks={0, 1, 11, *range(20, 50)})
    options = {"operator": [listed], "explainer": "random", "language": "en", "shortcuts": False, "progress": False}
    tipover.compare(old, new, ROWS, folder, **options)
    stored = json.loads((folder / "comparison.json").read_text("utf-8"))
    cues = (("[staff]", awkward.INTENTS[0], "gained"), (awkward.ARABIC[7:13], awkward.PRAISE, "lost"))
    stored["shortcuts"] = [
        {"cue": cue, "label": label, "suspect": True, "old_effect": 0.1, "new_effect": 0.6, "change": change}
        for cue, label, change in cues
    ]
    (folder / "comparison.json").write_text(json.dumps(stored), "utf-8")
    return tipover.write_report(folder)


def shown(browser, kind):
    return [int(text.rpartition("row ")[2]) for text in browser.texts(f"#{kind} li:not([hidden]) .about")]


def test_the_first_screen_has_the_verdict_and_both_measures(browser, strained):
    browser.open(strained)
    assert browser.find("h1").text == "The new model is worse"
    assert browser.texts(".measure h2 .tag") == ["within chance", "worse"]
    assert browser.texts(".measure a") == ["3 rows lost", "2 gained", "32 rows lost", "2 gained"]
    assert "a new shortcut: “[staff]”" in browser.find("#verdict").text
    assert browser.look("isOnScreen", "#breaking")
    assert (strained.parent / browser.find("#subjects a").get_dom_attribute("href")).is_file()


def test_each_row_has_both_answers(browser, strained):
    browser.open(strained)
    assert (shown(browser, "wrong"), shown(browser, "right"), shown(browser, "hold")) == ([4, 5, 79], [3, 9], [2, 10])
    told = ["Old", f"{awkward.COMPLAINT} 92%, as labelled", "New", f"{awkward.PRAISE} 92%"]
    assert browser.texts("#break li:first-child dl > *") == told
    assert browser.find("#break .diff").get_dom_attribute("dir") == "rtl"
    assert browser.texts("#wrong .diff")[2] == awkward.MARKUP and browser.driver.title.startswith("Comparison of")
    assert len(browser.texts("#slices-1 tbody tr")) == 77


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_nothing_sticks_out_and_the_keyboard_reaches_everything(browser, strained, width):
    browser.open(strained, width=width)
    assert browser.flaws() == [] and browser.missed_by_keyboard() == []


def test_rows_are_searched_filtered_and_unfolded(browser, strained):
    browser.open(strained)
    assert shown(browser, "break") == [0, 1, 20, 21]
    browser.find("#break .more").send_keys(ENTER)
    assert len(shown(browser, "break")) == 29 and "row 22" in browser.driver.switch_to.active_element.text
    browser.find("#search").send_keys("tumbleweed")
    assert (shown(browser, "break"), shown(browser, "wrong"), shown(browser, "hold")) == ([1], [5], [])
    browser.click(f"#slices-1 a[data-label='{awkward.COMPLAINT}']")
    assert (shown(browser, "break"), shown(browser, "wrong"), browser.find("#break .count").text) == (
        [0],
        [4],
        "1 of 32",
    )
    browser.choose("#label", "Any label")
    browser.find("#search").send_keys("payment 114 wrnog")
    assert shown(browser, "break") == [20]


def test_a_comparison_that_could_not_test_never_looks_like_a_pass(browser, tmp_path):
    with pytest.raises(tipover.TooLittleEvidence) as error:
        tipover.compare(Router(KEYWORDS), Router(), TICKETS, tmp_path, **QUICK | {"max_minutes": 1e-9})
    browser.open(tmp_path / "report.html", width=PHONE)
    assert browser.find("h1").text == "No verdict" and "cut short" in browser.find("#doubts").text
    assert browser.texts(".good, .better") == [] and "within chance" not in browser.find("main").text
    assert browser.flaws() == [] and "No verdict" in error.value.result._repr_html_()


def test_an_error_takes_the_last_verdict_off_the_page(cli, tmp_path):
    data, out = save(TICKETS, tmp_path / "rows.jsonl"), tmp_path / "out"
    assert cli("compare", named("brittle"), named("sturdy"), data, *FLAGS, "--out", out).status == 0
    page = (out / "report.html").read_text("utf-8")
    assert "The new model is better" in page
    assert cli("compare", named("brittle"), named("absent"), data, *FLAGS, "--out", out).status == 2
    assert "<h1>No verdict" in (out / "report.html").read_text("utf-8")
    assert cli("report", out).status == 0 and (out / "report.html").read_text("utf-8") == page


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "writing" / "samples" / "written-by-b075983.tar.xz") as archive:
        archive.extractall(tmp_path, [own for own in archive if own.name.startswith("comparison")], filter="data")
    return tmp_path / "comparison"


def test_a_comparison_of_the_first_release_gets_its_page_and_its_rows(cli, released):
    before = (released / "comparison.json").read_bytes()
    assert cli("report", released).status == 0 and (released / "comparison.json").read_bytes() == before
    assert "No clear difference" in (page := (released / "report.html").read_text("utf-8")) and "exaample" in page
    [row] = read_comparison(released).gained
    assert (row.row, row.label, row.old, row.new) == (87, "bad", "good", "bad")


def test_the_first_release_s_verdict_on_too_few_seeds_is_not_repeated(released):
    with sqlite3.connect(released / "new" / "run.sqlite") as store:
        store.execute("UPDATE rows SET passes = 0, stop = NULL")
    store.close()
    assert "<h1>No verdict" in tipover.write_report(released).read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [('{"format_version": 9}', "Upgrade tipover"), ('{"format_version": 1}', "is damaged"), ("{", "not valid JSON")],
)
def test_a_damaged_comparison_is_told(cli, tmp_path, content, complaint):
    (tmp_path / "comparison.json").write_text(content)
    result = cli("report", tmp_path)
    assert result.status == 2 and complaint in result.err
