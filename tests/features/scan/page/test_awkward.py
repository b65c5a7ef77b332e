"""A scan's report with 77 classes, long issues, and right-to-left and CJK text."""

import json
import re
from dataclasses import asdict

import pytest

from tests.pages import awkward
from tests.pages.awkward import COMPLAINT, INTENTS, PRAISE
from tests.pages.browsers import DESKTOP, ENTER, ESCAPE, PHONE, TAB, wait_for
from tests.pages.runs import Runs
from tipover.core.edits import Edit
from tipover.features.shortcuts.records import Example, Shortcut

TYPED = """
    const field = document.getElementById(arguments[0]);
    field.value = arguments[1];
    field.dispatchEvent(new Event(field.options ? "change" : "input", { bubbles: true }));
    document.body.offsetHeight;
"""


def cue(text, label, verdict):
    probe = Example("insertion", 0, awkward.ARABIC, (Edit(7, 7, f"{text} "),), COMPLAINT, label, 0.9, 0.8)
    measured = (0.4, 0.03, (0.3, 0.5), True, verdict, "It is a name.", "word", "start", 0.1, "insertion", 50)
    return asdict(Shortcut(text, label, *measured, (probe,), ()))


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    cues = [cue("آيفون", PRAISE, "suspect"), cue("crashes", INTENTS[0], "evidence")]
    return Runs(tmp_path_factory.mktemp("awkward")).awkward(shortcuts=cues) / "report.html"


def rows(browser):
    return [int(text.rpartition("row ")[2]) for text in browser.texts("#list .about")]


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_nothing_sticks_out_and_77_classes_leave_it_short(browser, page, width):
    browser.open(page, width=width)
    browser.press("jjo")
    assert browser.flaws() == []
    assert f"{INTENTS[0]} → {INTENTS[1]}" in browser.texts("#plots .name")
    assert browser.find("#setup").rect["height"] < 800
    assert all(label in browser.texts("#setup details")[0] for label in awkward.LABELS)


def test_a_phones_first_screen_has_the_rate_and_a_finding_that_leads_to_its_failures(browser, runs):
    flips = [
        runs.flip(old, new, before=was, after=now, passed=was != COMPLAINT) for old, new, was, now in awkward.FLIPS[:9]
    ]
    browser.open(
        runs.make(flips, waiting=2, model="some-organisation/a-model-with-a-long-name") / "report.html",
        width=PHONE,
        height=640,
    )
    assert [browser.look("isOnScreen", part) for part in ("h1", "#caveats", ".finding h3")] == [True] * 3
    link = browser.find(".finding a").text
    browser.click(".finding a")
    assert (link, browser.find("#count").text) == ("See 7 failures", "7 of 7")
    assert (browser.find("#finding").get_attribute("value"), browser.look("isOnScreen", "#count")) == ("0", True)


def test_right_to_left_text_runs_from_the_right_and_arrows_point_at_the_new_class(browser, page):
    browser.open(page)
    browser.click(".cue summary")
    for place in ("#list .diff", ".cue .diff"):
        assert browser.look("fromTheLeft", place, ["iPhone", "الجديد"]) == ["الجديد", "iPhone"]
    for place in ("#list .answers", "#plots .name"):
        assert browser.look("fromTheLeft", place, [COMPLAINT, "→", PRAISE]) == [COMPLAINT, "→", PRAISE]
    assert browser.look("fromTheLeft", ".cue summary", ["آيفون", "→", PRAISE]) == ["آيفون", "→", PRAISE]


def test_the_search_finds_what_people_type(browser, page):
    browser.open(page)
    for typed, found in [
        ("tumbleweed", [1, 5]),
        ("don't SAVE", [1, 5]),
        ("crahses", [1]),
        ("row 5", [5]),
        ("78", [78]),
        ("payment 100", [6]),
        (COMPLAINT, [0, 4]),
        ("مُتأخرا", [0]),
        ("再配達", [2, 3]),
        ("退款,因为", [3]),
        ("pending_salary_abroad", [6, 78]),
    ]:
        browser.run(TYPED, "search", typed)
        assert rows(browser) == found, typed


def test_a_long_text_opens_and_tells_when_the_match_is_in_its_rest(browser, page):
    browser.open(page, "#failures?search=tumbleweed+crahses")
    assert "Tumbleweed" not in browser.find("#list .diff").text
    assert browser.find("#list .unfold").text == "Found in the rest of the text"
    browser.click("#list .unfold")
    assert browser.texts("#list .diff") == [awkward.ISSUE.replace("crashes", "crashescrahses")]
    browser.press("o")
    assert "Tumbleweed" not in browser.find("#list .diff").text


@pytest.mark.parametrize("filters", ["search=zebra", "relation=unheard-of"])
def test_no_match_is_told_and_can_be_cleared(browser, page, filters):
    browser.open(page, f"#failures?{filters}")
    assert (browser.find("#count").text, browser.find("#none").text[:18]) == ("0 of 79", "No failure matches")
    browser.click("#clear")
    assert (browser.find("#count").text, browser.find("#none").text) == ("79 of 79", "")


def test_a_reload_keeps_the_filters_even_after_a_jump_to_another_section(browser, page):
    browser.open(page)
    browser.choose("#before", COMPLAINT)
    browser.find("#search").send_keys("iphone")
    browser.driver.refresh()
    assert rows(browser) == [0]
    browser.click("nav a[href='#plots']")
    browser.driver.refresh()
    assert (rows(browser), browser.find("#search").get_attribute("value")) == ([0], "iphone")


def test_keys_work_after_a_menu_was_clicked_and_type_into_one_that_was_tabbed_to(browser, page):
    browser.open(page)
    browser.click("#before")
    browser.press(ESCAPE)
    browser.choose("#before", COMPLAINT)
    assert browser.run("return document.activeElement.id") == "before"
    browser.press("jar")
    assert browser.texts("#list .status") == ["confirmed by a person", "rejected"]
    browser.click("#clear")
    browser.press("/" + TAB + "unexpected")
    assert browser.find("#before").get_attribute("value").startswith("unexpected")
    browser.press(ENTER + "a")
    assert browser.texts("#list .status")[0] == "confirmed by a person"


def test_the_keyboard_reaches_every_control(browser, page):
    browser.open(page, "#failures?search=crahses")
    assert browser.missed_by_keyboard() == []


def test_a_shortcut_and_a_pair_of_classes_lead_to_their_failures_and_back(browser, page):
    browser.open(page)
    browser.click(".cue:nth-child(2) summary")
    browser.click(".cue[open] a")
    assert (rows(browser), browser.look("isOnScreen", "#list .failure")) == ([1], True)
    browser.run("[...document.querySelectorAll('#plots a')].find((a) => a.text.includes(arguments[0])).click()", PRAISE)
    assert rows(browser) == [0, 4]
    browser.driver.back()
    wait_for(lambda: rows(browser) == [1], "the earlier filters")


def test_a_probe_does_not_pass_for_a_failure(browser, page):
    browser.open(page)
    examples = browser.texts(".example")
    assert {("آيفون" in text or "iPhone crashes" in text, "unverified probe" in text) for text in examples} == {
        (True, True),
        (False, False),
    }


def test_ten_thousand_failures_are_quick_to_filter(browser, runs):
    text = "Order NNN came on a day of rain and the box, which I had to carry upstairs, looked {}."
    page = (
        runs.make([runs.flip(text.format("great"), text.format("graet"), f"op{n}") for n in range(4)]) / "report.html"
    )
    before, data, after = re.split('(?<=type="application/json">)(.*?)(?=</script>)', page.read_text("utf-8"))
    data = json.loads(data)
    cards = [json.dumps(card) for card in data["failures"]]
    data["failures"] = [json.loads(cards[n % 4].replace("NNN", str(n))) | {"id": f"f{n}"} for n in range(10_000)]
    page.write_text(before + json.dumps(data) + after, "utf-8")
    browser.open(page)
    counts, spent = [], []
    for step in [("search", "rain"), ("operator", "op1"), ("search", "order 999"), ("search", "9997"), ("search", "")]:
        start = browser.cpu_seconds()
        browser.run(TYPED, *step)
        spent.append(round(browser.cpu_seconds() - start, 3))
        counts.append(browser.texts("#count")[0].removesuffix(" of 10,000"))
    print("CPU seconds for each change of a filter:", spent)
    assert counts == ["10,000", "2,500", "2", "1", "2,500"]
    # The first search also builds the index.
    assert 0 < spent[0] < 1
    assert max(spent[1:]) < 0.3
    assert len(rows(browser)) == 15
    browser.press("j" * 16)
    assert len(rows(browser)) == 30
