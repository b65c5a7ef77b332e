"""However a scan stops, going on gives what the unbroken one gives."""

import errno
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tipover
from tests.features.scan.toys import OUTPUTS, Reviewer, assert_whole, outcome, reviews, scan, summary_of
from tipover.core.errors import OutOfTimeError, RunError
from tipover.engine import deadline, driver
from tipover.engine.options import DEFAULT_BUDGET
from tipover.relations.preset import Preset
from tipover.runtime import clock


def interrupted_after(queries):
    def interrupt(texts):
        if len(model.asked) + len(texts) > queries:
            raise KeyboardInterrupt

    model = Reviewer(interrupt)
    return model


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(0, 100), min_size=1, max_size=3))
def test_resuming_from_any_points(unbroken, percents):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for percent in percents:
            with suppress(KeyboardInterrupt):
                scan(interrupted_after(unbroken.queries * percent / 100), unbroken.rows, folder)
            if (folder / "summary.json").exists():
                summary_of(folder)
        scan(Reviewer(), unbroken.rows, folder)
        assert outcome(folder) == unbroken.outcome


def test_resuming_asks_only_what_is_left(tmp_path, unbroken):
    with pytest.raises(KeyboardInterrupt):
        scan(interrupted_after(unbroken.queries * 0.9), unbroken.rows, tmp_path)
    summary = summary_of(tmp_path)
    assert summary["failures"] and not summary["complete"] and "cut short" in summary["notices"][0]
    scan(rest := Reviewer(), unbroken.rows, tmp_path)
    scan(again := Reviewer(), unbroken.rows, tmp_path)
    # Each call also asks a sample of the stored texts again, to tell that it has the same model.
    assert 2 < len(again.asked) < 0.11 * unbroken.queries
    assert len(rest.asked) < 0.5 * unbroken.queries
    assert summary_of(tmp_path)["queries"] == summary["queries"] + len(rest.asked) + len(again.asked)


def test_a_torn_output_is_written_again(tmp_path, unbroken):
    scan(Reviewer(), unbroken.rows, tmp_path)
    (tmp_path / "failures.jsonl").write_text('{"row": 1, "orig')
    (tmp_path / "summary.json").unlink()
    scan(Reviewer(), unbroken.rows, tmp_path)
    assert outcome(tmp_path) == unbroken.outcome


@pytest.mark.parametrize("rows", [1, 7, 500])
def test_the_size_of_a_chunk_changes_nothing(tmp_path, unbroken, monkeypatch, rows):
    monkeypatch.setattr(driver, "_CHUNK_ROWS", rows)
    scan(Reviewer(), unbroken.rows, tmp_path)
    assert outcome(tmp_path) == unbroken.outcome


def test_another_seed_gives_other_variants(tmp_path, unbroken):
    scan(Reviewer(), unbroken.rows, tmp_path, seed=1)
    assert outcome(tmp_path)[0] != unbroken.outcome[0]


@pytest.fixture
def slow(monkeypatch):
    """A model that takes a second a text, on a clock that nothing else moves."""
    model = Reviewer()
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=lambda: len(model.asked), process_time=lambda: 0))
    return model


def test_a_slow_model_keeps_to_its_minutes_from_the_first_answer_on(tmp_path, unbroken, slow):
    untested = 0
    while not (tmp_path / "summary.json").exists() or not summary_of(tmp_path)["complete"]:
        before = len(slow.asked)
        try:
            scan(slow, unbroken.rows, tmp_path, max_minutes=3 if untested else 0.5)
            # The seed under way is finished.
            assert len(slow.asked) - before < 3 * 60 + DEFAULT_BUDGET
        except OutOfTimeError as error:
            assert "Run this again" in str(error) and summary_of(tmp_path)["failure_rate"]["rate"] is None
            assert len(slow.asked) - before < 30 * 1.5
            untested += 1
    assert untested == 1
    assert outcome(tmp_path) == unbroken.outcome


def test_a_quick_model_gets_a_chunk_searched_however_short_the_time(tmp_path, unbroken, slow, monkeypatch):
    monkeypatch.setattr(deadline, "GRACE_SECONDS", 10_000)
    scan(slow, unbroken.rows, tmp_path, max_minutes=1e-9)
    summary = summary_of(tmp_path)
    assert summary["seeds"] > 15 and summary["skipped"]["not_reached"] and not summary["complete"]


@pytest.mark.parametrize("written", range(len(OUTPUTS)))
def test_a_disk_that_fills_during_the_outputs_leaves_none_half_written(tmp_path, unbroken, monkeypatch, written):
    room = iter(range(written))

    def fsync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(RunError, match=r"No space left.*Make room"):
        patch.setattr(os, "fsync", fsync)
        scan(Reviewer(), unbroken.rows, tmp_path)
    assert_whole(tmp_path)
    assert not list(tmp_path.glob(".*.partial"))
    scan(again := Reviewer(), unbroken.rows, tmp_path)
    assert outcome(tmp_path) == unbroken.outcome and len(again.asked) < 0.11 * unbroken.queries


class Contrary(Reviewer):
    def __call__(self, texts):
        return super().__call__([text.lower() for text in texts])


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"rows": reviews(12)[1:]}, r"the data \(.*\) has changed"),
        ({"rows": [(text, "good") for text, _ in reviews(12)]}, r"the data \(.*\) has changed"),
        ({"model": Contrary()}, "the model was Reviewer and is Contrary"),
        ({"budget": 50}, "--budget was 200 and is 50"),
        ({"seed": 3}, "--seed was 0 and is 3"),
        ({"limit": 5}, "--limit was unset and is 5"),
        ({"operator": ["typo", "format"]}, "--operator was typo and is typo, format"),
        ({"explainer": "random", "protect": ["chair"]}, "--explainer was occlusion and is random; --protect was unset"),
    ],
)
def test_another_run_is_refused_with_the_difference_and_nothing_is_touched(tmp_path, change, told):
    usual = {"model": Reviewer(), "rows": reviews(12), "out": tmp_path, "operator": ["typo"]}
    scan(**usual)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(RunError, match=f"holds another run: {told}.*choose another --out"):
        scan(**usual | change)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_run_of_an_earlier_default_set_resumes_by_the_flags_that_it_is_told(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(Preset, "usual", lambda *_: ["format", "typo"])
        whole = scan(Reviewer(), reviews(12), tmp_path / "whole", operator=[])
        with pytest.raises(KeyboardInterrupt):
            scan(interrupted_after(whole.summary["queries"] * 0.9), reviews(12), tmp_path / "cut", operator=[])
    with pytest.raises(RunError, match=r"another --out.*: --operator format --operator typo$"):
        scan(Reviewer(), reviews(12), tmp_path / "cut", operator=[])
    assert scan(Reviewer(), reviews(12), tmp_path / "cut", operator=["format", "typo"]).failures == whole.failures


def test_options_that_shape_no_result_may_change(tmp_path, unbroken):
    with pytest.raises(KeyboardInterrupt):
        scan(interrupted_after(unbroken.queries * 0.9), unbroken.rows, tmp_path)
    changed = {"max_minutes": 90, "threads": 1, "device": "cpu", "max_failure_rate": 1, "budget": 200, "timeout": 5}
    scan(Reviewer(), unbroken.rows, tmp_path, **changed)
    *files, summary = outcome(tmp_path)
    assert [*files, summary | {"verdict": None}] == unbroken.outcome


def test_a_wrong_label_map_can_be_mended_in_the_same_folder(tmp_path):
    rows = [(text, "1" if label == "good" else "0") for text, label in reviews(60)]
    with pytest.raises(tipover.TipoverError, match="--label-map"):
        scan(Reviewer(), rows, tmp_path)
    assert scan(Reviewer(), rows, tmp_path, label_map="0=bad,1=good").failures
