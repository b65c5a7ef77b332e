"""Drafts and saving, in pages that are opened from disk."""

import json
import re
from pathlib import Path

import pytest

import tipover
from tests.pages.browsers import TAB, wait_for

STORED = Path(__file__).with_name("stored")
OPEN, CONFIRMED, REJECTED = "machine-verified", "confirmed by a person", "rejected"
FULL_STORAGE = """
    for (let size = 2 ** 23, n = 0; size >= 1; n++) {
        try { localStorage.setItem(`filler ${n}`, "x".repeat(size)) } catch { size /= 2 }
    }
"""


class Report:
    def __init__(self, browser, folder):
        self.browser, self.folder, self.page = browser, folder, folder / "report.html"
        self.ids = [failure.id for failure in tipover.load_run(folder).failures]
        self.tab = browser.open(self.page)

    def click(self, row, verdict):
        self.browser.find(f"[data-id='{self.ids[row]}'] [data-verdict={verdict}]").click()

    def statuses(self):
        return self.browser.texts("#list .status")

    def save(self):
        return self.browser.save("#save")

    def saved_verdicts(self):
        return {self.ids.index(key): word for key, word in json.loads(self.save().read_text())["verdicts"].items()}

    def rejected_after_import(self, *files):
        return tipover.import_review(self.folder, *(files or [self.save()]))["rejected"]


#: For what rests on a browser's own ways with storage, tabs and files. The pages' logic is the same in each.
in_firefox_too = pytest.mark.parametrize("which", ["browser", "firefox_browser"], ids=["chromium", "firefox"])


@pytest.fixture
def which():
    return "browser"


@pytest.fixture
def report(which, request, runs):
    return Report(request.getfixturevalue(which), runs.small())


@pytest.mark.parametrize("reload", ["never", "before saving", "after saving"])
def test_taking_back_an_imported_verdict_is_saved_and_imported(report, reload):
    report.click(0, "rejected")
    assert report.rejected_after_import() == 1
    report.click(0, "rejected")
    if reload == "after saving":
        report.save()
    if reload != "never":
        report.browser.open(report.page)
    assert report.statuses() == [OPEN] * 4
    assert "1 verdict to save" in report.browser.find("#progress").text
    assert report.rejected_after_import() == 0
    report.browser.open(report.page)
    assert (report.statuses(), report.browser.find("#progress").text) == ([OPEN] * 4, "")


@in_firefox_too
def test_the_later_save_wins_in_whatever_order_the_files_are_named(report):
    report.click(0, "rejected")
    first = report.save()
    report.click(0, "rejected")
    assert report.rejected_after_import(report.save(), first) == 0


@in_firefox_too
def test_two_tabs_of_a_report_share_one_draft(report):
    second = report.browser.open_tab(report.page)
    report.click(0, "confirmed")
    report.browser.switch(report.tab)
    report.click(1, "rejected")
    report.browser.switch(second)
    wait_for(lambda: report.statuses() == [CONFIRMED, REJECTED, OPEN, OPEN], "the other tab's verdict")
    report.browser.open(report.page)
    assert report.saved_verdicts() == {0: "confirmed", 1: "rejected"}


def test_a_tab_from_before_the_import_can_still_take_the_verdict_back(report):
    report.click(0, "rejected")
    assert report.rejected_after_import() == 1
    report.browser.open_tab(report.page)
    report.browser.switch(report.tab)
    wait_for(lambda: not report.browser.find("#progress").text, "the newer tab to tell of the import")
    report.click(0, "rejected")
    assert report.rejected_after_import() == 0


def test_anothers_import_ends_a_saved_draft_but_not_an_unsaved_one(report, verdict_file):
    report.click(0, "rejected")
    report.save()
    report.click(1, "rejected")
    tipover.import_review(report.folder, verdict_file(dict.fromkeys(report.ids[:2], "confirmed")))
    report.browser.open(report.page)
    assert report.saved_verdicts() == {1: "rejected"}


def test_u_undoes_the_last_act_and_goes_back_to_its_row(report):
    report.click(1, "confirmed")
    report.browser.press("kru")
    assert report.statuses() == [OPEN, CONFIRMED, OPEN, OPEN]
    report.browser.press("arxx")
    report.browser.press("uuu")
    assert report.statuses() == [CONFIRMED, CONFIRMED, OPEN, OPEN]
    report.browser.press("x")
    assert report.saved_verdicts() == {0: "confirmed"}


def test_a_double_click_leaves_its_verdict(report):
    report.browser.double_click("#list [data-verdict=confirmed]")
    assert report.statuses()[0] == CONFIRMED


@in_firefox_too
def test_verdicts_are_saved_when_the_browsers_storage_is_full(report):
    report.browser.run(FULL_STORAGE)
    report.browser.press("jar")
    assert report.saved_verdicts() == {0: "confirmed", 1: "rejected"}


def test_a_reports_draft_of_format_1_is_still_read(report):
    run = re.search(r'"run":"(\w+)"', report.page.read_text("utf-8"))[1]
    (draft,) = json.loads((STORED / "report-draft-1.json").read_text()).values()
    report.browser.run("localStorage.setItem(...arguments)", f"tipover:verdicts:{run}", draft)
    report.browser.open(report.page)
    assert report.saved_verdicts() == {0: "confirmed", 1: "rejected"}


class SurveyPage:
    """Two batches, each of one variant and its attention check."""

    def __init__(self, browser, runs):
        self.browser, self.folder = browser, runs.root / "survey"
        flips = [runs.flip("A great film.", "A graet film."), runs.flip("A warm room.", "A wram room.")]
        tipover.export_review(runs.make(flips), out=self.folder, batch_size=1)
        self.batches = json.loads((self.folder / "key.json").read_text("utf-8"))["batches"]
        self.page = self.folder / "survey.html"
        self.tab = browser.open(self.page)

    def name(self, name):
        self.browser.find("#rater").clear()
        self.browser.find("#rater").send_keys(name + TAB)

    def answer(self, batch, choice="yes"):
        radios = [
            f"[name='{item['id']}:{question}'][value={own}]"
            for item in self.batches[batch - 1]
            for question, own in (item["expected"] or {"label_kept": choice, "fluent": choice}).items()
        ]
        self.browser.find(f"#batch :nth-child({batch})").click()
        self.browser.run("for (const radio of arguments[0]) document.querySelector(radio).click()", radios)

    def answered(self):
        return len(self.browser.texts("input:checked"))

    def save(self):
        return self.browser.save("button.primary")

    def batches_by_rater(self, *files):
        tipover.import_review(self.folder, *(files or [self.save()]))
        raters = [ballot["rater"] for ballot in json.loads((self.folder / "answers.json").read_text())["ballots"]]
        return {rater: raters.count(rater) / 2 for rater in raters}


@pytest.fixture
def survey(which, request, runs):
    return SurveyPage(request.getfixturevalue(which), runs)


def test_two_tabs_of_a_survey_share_one_draft(survey):
    survey.name("North")
    second = survey.browser.open_tab(survey.page)
    survey.name("North")
    survey.answer(2)
    survey.browser.switch(survey.tab)
    survey.answer(1)
    survey.browser.switch(second)
    survey.browser.open(survey.page)
    survey.name("North")
    assert survey.batches_by_rater() == {"North": 2}


@in_firefox_too
def test_answers_given_before_the_name_outlast_a_reload_and_join_that_names_draft(survey):
    survey.name("North")
    survey.answer(1)
    survey.browser.open(survey.page)
    survey.answer(2)
    survey.browser.open(survey.page)
    survey.name("North")
    assert survey.batches_by_rater() == {"North": 2}


def test_a_corrected_name_keeps_its_answers(survey):
    survey.name("Nroth")
    survey.answer(1)
    survey.name("North")
    survey.browser.open(survey.page)
    survey.name("North")
    assert survey.batches_by_rater() == {"North": 1}


def test_a_name_corrected_after_saving_is_still_one_rater(survey):
    survey.name("Nroth")
    survey.answer(1)
    first = survey.save()
    assert survey.batches_by_rater(first) == {"Nroth": 1}
    survey.name("North")
    assert survey.answered() == 4
    survey.browser.find("button.primary").click()
    assert "Not saved yet" in survey.browser.find("#saved").text
    survey.browser.find("#mine").click()
    survey.answer(2)
    assert survey.batches_by_rater(survey.save(), first) == {"North": 2}


def test_answers_under_a_mistyped_name_join_the_raters_earlier_ones(survey):
    survey.name("North")
    survey.answer(1)
    survey.browser.open(survey.page)
    survey.name("Nroth")
    survey.answer(2)
    survey.name("North")
    survey.browser.find("#mine").click()
    assert survey.batches_by_rater() == {"North": 2}


def test_raters_who_share_a_browser_keep_their_own_answers(survey):
    survey.name("North")
    survey.answer(1)
    first = survey.save()
    survey.name("South")
    survey.browser.find("#not-mine").click()
    assert survey.answered() == 0
    survey.answer(1, "no")
    assert survey.batches_by_rater(first, survey.save()) == {"North": 1, "South": 1}
    survey.browser.open(survey.page)
    survey.name("North")
    assert json.loads(survey.save().read_text())["ballots"] == json.loads(first.read_text())["ballots"]


def test_namesakes_in_two_browsers_both_count(survey):
    files = []
    for choice in ("yes", "no"):
        survey.browser.run("localStorage.clear()")
        survey.browser.open(survey.page)
        survey.name("North")
        survey.answer(1, choice)
        files.append(survey.save())
    assert survey.batches_by_rater(*files) == {"North": 1, "North (2)": 1}


def test_a_surveys_draft_of_format_1_is_still_read(survey):
    for key, draft in json.loads((STORED / "survey-draft-1.json").read_text()).items():
        survey.browser.run("localStorage.setItem(...arguments)", key, draft)
    survey.browser.open(survey.page)
    survey.name("North")
    assert survey.batches_by_rater() == {"North": 1}
    assert tipover.review_agreement(survey.folder)["votes"] == 1


def test_nothing_is_saved_without_a_name_or_a_finished_batch(survey):
    survey.browser.click("button.primary")
    assert survey.browser.run("return document.activeElement.id") == "rater"
    survey.name("North")
    survey.browser.click("button.primary")
    assert survey.browser.find("#saved").text == "Item 1 still needs an answer."


def test_the_address_switches_the_batch_of_an_open_tab(survey):
    survey.browser.run("location.hash = 2")
    wait_for(lambda: survey.browser.find("#batch").get_attribute("value") == "2", "the second batch")
