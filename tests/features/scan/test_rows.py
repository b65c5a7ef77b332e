"""Awkward rows cost only themselves, and a run that could not test never reads as a robust model."""

import json

import pytest

import tipover
from tests.features.scan.toys import Reviewer, Shout, outcome, reviews, scan, summary_of
from tipover.core.edits import apply_edits
from tipover.core.errors import DataError, ModelError, RunError

NINE = reviews(6) + reviews(10)[7:]


def refusing(*words):
    def before(texts):
        if any(word in text for word in words for text in texts):
            raise ValueError("no such token")

    return Reviewer(before)


def test_empty_rows_are_counted_and_a_single_word_is_a_seed(tmp_path):
    run = scan(Reviewer(), [("lovely", "good"), ("", "good"), ("   ", "bad"), *NINE], tmp_path)
    assert summary_of(tmp_path)["skipped"] == {"empty": 2}
    assert any(failure.original == "lovely" for failure in run.failures)


@pytest.mark.parametrize(
    ("text", "model", "reason"),
    [
        ("??? ÷ !!!", Reviewer(), "no_words"),
        ("A lovely ÷ chair", refusing("÷"), "model_error"),
        (
            "A lovely teapot",
            lambda texts: [None if "teapot" in t else Reviewer()([t])[0] for t in texts],
            "model_error",
        ),
        ("A flimsy teapot", Reviewer(), "misclassified"),
    ],
)
def test_one_bad_row_gets_its_reason_and_the_others_finish(tmp_path, text, model, reason):
    run = scan(model, [*NINE[:4], (text, "good"), *NINE[4:]], tmp_path)
    summary = summary_of(tmp_path)
    assert (summary["rows"], summary["seeds"], summary["skipped"]) == (10, 9, {reason: 1})
    assert summary["complete"] and run.failures
    assert any("met an error: 1" in notice for notice in summary["notices"]) == reason.endswith("_error")


class Clumsy(Shout):
    needs_triggers = False

    def moves(self, target):
        if "teapot" in target.text:
            raise ValueError("no such token")
        return super().moves(target)


class Last(Shout):
    name, needs_triggers = "last", False


@pytest.mark.parametrize("turn", [{"leads": True, "costly": False}, {"costly": False}])
def test_a_row_on_which_an_operator_raises_is_no_survivor_whatever_pass_follows(tmp_path, turn):
    clumsy = type("Clumsy", (Clumsy,), turn)()
    scan(Reviewer(), [*NINE, ("A flimsy teapot", "bad")], tmp_path, operator=["typo", clumsy, Last()])
    summary = summary_of(tmp_path)
    assert (summary["complete"], summary["seeds"], summary["skipped"]) == (True, 9, {"search_error": 1})


def test_a_model_that_raises_when_a_word_is_taken_out_is_still_searched():
    run = scan(refusing("A teapot"), [("A lovely teapot", "good"), *NINE])
    assert not run.summary["skipped"] and any(failure.row == 0 for failure in run.failures)


def test_a_text_without_spaces_is_edited_in_its_parts():
    seen = []

    class Watch(Shout):
        def moves(self, target):
            seen.append([word.text for word in target.words])
            return super().moves(target)

    def model(texts):
        return ["bad" if "crash" in text or "坏" in text else "good" for text in texts]

    run = scan(model, ["这盏灯很亮，但是开关坏了", "保存ボタンでcrashします"], operator=[Watch()], language=None)
    assert sorted(words[0] for words in seen) == ["crash", "坏"] and all(len(words) > 4 for words in seen)
    assert [failure.variant for failure in run.failures] == ["保存ボタンでCRASHします"]


def test_only_the_occurrence_that_the_model_leans_on_is_edited():
    def model(texts):
        return ["negative" if text.endswith("bad too") else "positive" for text in texts]

    run = scan(model, ["This is bad, and badly packed is bad too"], operator=[Shout()])
    assert "This is bad, and badly packed is BAD too" in [failure.variant for failure in run.failures]
    assert all(failure.variant.startswith("This is bad, and badly packed is ") for failure in run.failures)


def test_nul_is_a_space_and_no_line_separator_splits_a_failure(tmp_path):
    texts = ["A\x00 lovely \x00chair", "A lovely\u2028chair\x85 indeed 👍🏽", "A lovely\x00" + "!" * 50 + " chair"]
    run = scan(Reviewer(), texts, tmp_path)
    lines = [json.loads(line) for line in (tmp_path / "failures.jsonl").read_text("utf-8").splitlines()]
    assert {line["original"] for line in lines} == {text.replace("\x00", " ") for text in texts}
    assert all(apply_edits(failure.original, failure.edits) == failure.variant for failure in run.failures)


class ShortSighted(tipover.Classifier):
    name, labels = "short-sighted", ("good", "bad")

    def logits(self, inputs, *, exact=False):
        return tipover.load_model(Reviewer()).logits([text[:60] for text in inputs])

    def visible_lengths(self, seeds):
        return [min(60, len(seed.text)) for seed in seeds]


@pytest.mark.parametrize("gap", [" ", "\x00"])
def test_a_cut_text_is_flagged_and_edited_only_where_it_is_read(tmp_path, gap):
    long = f"A lovely{gap}lamp. " + "The lamp works. " * 300 + "It is dreadful."
    run = scan(ShortSighted(), [long, "A flimsy lamp.   "], tmp_path)
    assert summary_of(tmp_path)["cut"] == 1
    assert run.failures and all(edit.end <= 60 for failure in run.failures for edit in failure.edits)


def test_texts_of_200_000_characters_are_searched_whole(tmp_path):
    texts = ["x" * 200_000 + " is lovely", "." * 200_000 + " lovely", "It works as it should. " * 8700 + "lovely"]

    def model(texts):
        return ["good" if text.endswith("lovely") else "bad" for text in texts]

    run = scan(model, texts, tmp_path, operator=["typo", "format"], language=None)
    assert summary_of(tmp_path)["seeds"] == 3 and {0, 1} <= {failure.row for failure in run.failures}
    each_text_once = sum(len(failure.original) for failure in run.failures)
    assert (tmp_path / "report.html").stat().st_size < each_text_once + 200_000


def test_a_model_that_fails_on_everything_is_an_error_until_it_is_mended(tmp_path, unbroken):
    for _ in range(2):
        with pytest.raises(ModelError, match=r"answered no row \(ValueError: no such token\)"):
            scan(refusing(""), unbroken.rows, tmp_path)
    assert_reads_as_untested(tmp_path)
    scan(Reviewer(), unbroken.rows, tmp_path)
    assert outcome(tmp_path) == unbroken.outcome


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("so it is", "bad"), ("it is so", "bad")], "no operator had an edit"),
        ([("A flimsy chair", "good")], "got every row wrong"),
        ([("A lovely teapot", "good")], "search failed on every seed.*ValueError: no such token"),
    ],
)
def test_a_run_that_tests_nothing_is_an_error_and_leaves_its_folder_free(tmp_path, rows, cause):
    for _ in range(2):
        with pytest.raises(RunError, match=f"Nothing was tested.*{cause}"):
            scan(Reviewer(), rows, tmp_path, operator=[Clumsy() if "teapot" in rows[0][0] else "typo"])
    assert summary_of(tmp_path)["failure_rate"]["rate"] is None
    assert_reads_as_untested(tmp_path)
    assert scan(Reviewer(), rows, tmp_path, no_label=True).summary["variants"]


def test_data_without_words_is_an_error(tmp_path):
    with pytest.raises(DataError, match="no row with words"):
        scan(Reviewer(), ["???", "!!!"], tmp_path)
    assert_reads_as_untested(tmp_path)


def assert_reads_as_untested(folder):
    page, summary = tipover.write_report(folder).read_text("utf-8"), summary_of(folder)
    assert summary["failure_rate"] == {"rate": None, "ci": None}
    assert any(notice.startswith("Nothing was tested") for notice in summary["notices"])
    assert "<h1>Nothing was tested</h1>" in page
    assert "nothing was tested" in repr(tipover.load_run(folder))


def test_a_constant_model_is_not_called_robust():
    run = scan(lambda texts: ["good"] * len(texts), [text for text, _ in NINE])
    assert any("may be constant" in notice for notice in run.summary["notices"])


@pytest.mark.parametrize("share", [0.4, 0.55, 0.95])
def test_rows_lost_to_a_passing_fault_are_tried_again_and_no_others(tmp_path, unbroken, share):
    """The fault strikes in the first pass or the second, and lasts for 20 calls."""
    failed = []

    def hiccup(texts):
        if len(model.asked) > unbroken.queries * share and len(failed) < 20:
            failed.append(texts)
            raise ConnectionError("try later")

    model = Reviewer(hiccup)
    scan(model, unbroken.rows, tmp_path)
    assert len(failed) == 20 and outcome(tmp_path) == unbroken.outcome
    assert len(model.asked) < unbroken.queries * 1.5


def test_a_model_that_dies_on_the_way_is_an_error_and_loses_nothing(tmp_path, unbroken):
    def die(texts):
        if len(model.asked) > unbroken.queries * 0.5:
            raise RuntimeError("device-side assert")

    model = Reviewer(die)
    with pytest.raises(ModelError, match=r"stopped answering \(RuntimeError: device-side assert\)"):
        scan(model, unbroken.rows, tmp_path)
    assert summary_of(tmp_path)["failures"]
    scan(Reviewer(), unbroken.rows, tmp_path)
    assert outcome(tmp_path) == unbroken.outcome


def test_a_row_that_always_fails_is_the_same_after_another_try(tmp_path):
    scan(refusing("kettle"), reviews(30), tmp_path)
    first = outcome(tmp_path)
    scan(refusing("kettle"), reviews(30), tmp_path)
    assert first[-1]["skipped"]["model_error"] and outcome(tmp_path) == first
