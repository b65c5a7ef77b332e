"""A stored answer is trusted only after the model has given it again."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tipover
from tests.features.scan.judging.toys import (
    FLAGS,
    KEYWORDS,
    TICKETS,
    Router,
    jitters,
    named,
    needs_its_stop,
    scan,
    slips_now_and_then,
)

SAMPLES = Path(__file__).with_name("samples")
FINGERPRINTED = ("The kettle boils", "Shares fell")


def only_on_tickets(fault):
    """The fingerprint's own texts keep their answers."""
    return lambda text, margin, batch: margin if text.startswith(FINGERPRINTED) else fault(text, margin, batch)


def test_a_change_in_an_imported_module_is_noticed(tickets, tmp_path):
    (tmp_path / "model.py").write_text(
        f"import runpy, settings\nmodel = runpy.run_path({named('')[3:-1]!r})['Router'](settings.FRAIL)"
    )
    command = [sys.executable, "-B", "-m", "tipover", "scan", "py:model.py:model", tickets, *FLAGS]
    results = []
    for frail in ([], ["refund", "invoice"]):
        (tmp_path / "settings.py").write_text(f"FRAIL = {frail}")
        done = subprocess.run([*command, "--max-failure-rate", "0.1"], cwd=tmp_path, capture_output=True, text=True)
        results.append((done.returncode, "has changed" in done.stderr, "Resuming" in done.stderr))
    assert results == [(0, False, False), (2, True, False)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (Router(), Router(["payment"])),
        (Router(KEYWORDS), Router()),
        (Router(), Router(fault=only_on_tickets(needs_its_stop))),
        (Router(), Router(fault=only_on_tickets(lambda text, margin, batch: 0.9 * margin))),
        (Router(fault=only_on_tickets(jitters(0.1))), Router(KEYWORDS, only_on_tickets(jitters(0.1)))),
        (
            Router(fault=only_on_tickets(slips_now_and_then(0.04))),
            Router(KEYWORDS, only_on_tickets(slips_now_and_then(0.04))),
        ),
    ],
)
def test_a_changed_model_inherits_nothing_and_the_run_is_kept(tmp_path, before, after):
    scan(before, out=tmp_path)
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(tipover.TipoverError, match=r"has changed.*other answers to \d+ of \d+ stored texts"):
        scan(after, out=tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
    scan(before, out=tmp_path)


def test_an_earlier_pass_does_not_stay_in_the_markdown(tmp_path):
    options = {"out": tmp_path / "run", "markdown": tmp_path / "pr.md", "max_failure_rate": 0.1}
    scan(Router(), **options)
    assert "is within the limit" in (tmp_path / "pr.md").read_text()
    with pytest.raises(tipover.TipoverError):
        scan(Router(KEYWORDS), **options)
    assert (tmp_path / "pr.md").read_text().startswith("## tipover scan: no verdict")


def test_nearest_neighbours_of_other_rows_are_another_model(tmp_path):
    from sklearn.feature_extraction.text import HashingVectorizer
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline

    def fitted(rows):
        return make_pipeline(HashingVectorizer(), KNeighborsClassifier(1)).fit(*zip(*rows, strict=True))

    scan(fitted(TICKETS[:12]), out=tmp_path)
    with pytest.raises(tipover.TipoverError, match="has changed"):
        scan(fitted(TICKETS[12:24]), out=tmp_path)


class TestARunOfFormat1:
    """It was written by that release: `Router(["refund"])` on twelve tickets, the first four of them twice."""

    ROWS = TICKETS[:12] + TICKETS[:4]

    @pytest.fixture
    def old(self, tmp_path):
        shutil.copy(SAMPLES / "run-1.sqlite", tmp_path / "run.sqlite")
        return tmp_path

    def test_it_opens_whole_and_unchanged_and_counts_a_text_once(self, old):
        run = tipover.load_run(old)
        assert tipover.write_report(run).is_file()
        assert {failure.row for failure in run.failures} == {0, 6, 12}
        assert [run.summary[key] for key in ("seeds", "seeds_failed", "skipped")] == [12, 2, {"duplicate": 4}]
        assert (old / "run.sqlite").read_bytes() == (SAMPLES / "run-1.sqlite").read_bytes()

    def test_it_resumes_with_its_failures(self, old):
        before = tipover.load_run(old).failures
        run = scan(Router(["refund"]), self.ROWS, old)
        assert run.failures == before and (run.summary["format_version"], run.summary["seeds"]) == (2, 12)

    def test_its_unbroken_seeds_are_not_taken_on_trust(self, old):
        assert scan(Router(["refund", "payment"]), self.ROWS, old).summary["seeds_failed"] == 4

    def test_its_suite_and_baseline_still_run(self):
        files = {"suite": SAMPLES / "suite-1.jsonl", "baseline": SAMPLES / "baseline-1.json"}
        assert tipover.replay(Router(["refund"]), **files).counts == {"known": 3}
        assert tipover.replay(Router(), **files).passed
