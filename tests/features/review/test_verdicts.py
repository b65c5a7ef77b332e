import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import tipover

STORED = Path(__file__).with_name("stored")


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_a_rejected_failure_leaves_the_counts_the_files_and_suites(runs, cli, verdict_file, tmp_path):
    folder = runs.small()
    first, second, *rest = (failure.id for failure in tipover.load_run(folder).failures)
    result = cli("review", "import", folder, verdict_file({first: "rejected", second: "confirmed"}))
    assert result.out == "Failures confirmed: 1. Rejected, and no longer counted: 1.\n"
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["failures"], summary["seeds_failed"], summary["failure_rate"]["rate"]) == (3, 3, 0.6)
    assert summary["review"] == {"confirmed": 1, "rejected": 1}
    assert ("typo" in summary["relations"], summary["operators"]["typo"]["failures"]) == (False, 0)
    assert [line["id"] for line in lines(folder / "failures.jsonl")] == [second, *rest]
    assert cli("suite", folder, "--out", tmp_path / "suite.jsonl").status == 0
    assert {line["id"] for line in lines(tmp_path / "suite.jsonl")} == {second, *rest}


def test_a_file_of_format_1_is_still_read(runs):
    run = tipover.load_run(runs.small())
    assert len(run.failures) == 4
    assert tipover.import_review(run, STORED / "verdicts-1.json") == {"confirmed": 1, "rejected": 1}
    assert [failure.variant for failure in run.failures][:2] == ["A graet film.", "A fine cast."]
    assert run.summary["failures"] == 3


def test_files_add_up_and_the_last_word_wins(runs, verdict_file):
    folder = runs.small()
    a, b, c, _ = (failure.id for failure in tipover.load_run(folder).failures)
    tipover.import_review(folder, verdict_file({a: "rejected", b: "rejected"}))
    later = verdict_file({a: None, c: "rejected"}, "1.json"), verdict_file({c: "confirmed"}, "2.json")
    assert tipover.import_review(folder, *later) == {"confirmed": 1, "rejected": 1}


def test_an_import_tells_which_verdicts_it_changes(runs, cli, verdict_file):
    folder = runs.small()
    a, b, c, d = (failure.id for failure in tipover.load_run(folder).failures)
    assert cli("review", "import", folder, verdict_file(dict.fromkeys([a, b, c], "rejected"))).err == ""
    result = cli("review", "import", folder, verdict_file({a: None, b: "confirmed", c: "rejected", d: "rejected"}))
    assert "changes earlier verdicts. Reversed: 1. Taken back: 1." in result.err


def test_verdicts_outlast_resuming(tmp_path, verdict_file):
    def model(texts):
        return [{"good": 0.9, "bad": 0.1} if "wonderful" in text else {"good": 0.2, "bad": 0.8} for text in texts]

    rows = [(f"The {thing} was wonderful today.", "good") for thing in ("food", "film", "room", "trip")]
    options = {"out": tmp_path / "run", "operator": ["typo"], "progress": False}
    run = tipover.scan(model, rows, **options)
    before, rejected = len(run.failures), run.failures[0]
    assert (run.folder / "report.html").is_file()
    tipover.import_review(run, verdict_file({rejected.id: "rejected"}))
    with closing(sqlite3.connect(run.folder / "run.sqlite")) as connection, connection:
        # As if the scan had stopped before this seed's last pass.
        for table in ("flips", "tallies"):
            connection.execute(f"DELETE FROM {table} WHERE row = ?", [rejected.row])
        connection.execute("UPDATE rows SET passes = 0, queries = 1 WHERE row = ?", [rejected.row])
    resumed = tipover.scan(model, rows, **options)
    assert (resumed.summary["failures"], resumed.summary["review"]["rejected"]) == (before - 1, 1)
    assert rejected.id not in {failure.id for failure in resumed.failures}


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ({"format_version": 2}, "has format 2, and this tipover reads up to 1. Upgrade"),
        ({"format_version": None}, "format_version"),
        ({"format": "tipover-answers"}, "holds no verdicts"),
        ({"verdicts": {"abc": "maybe"}}, "is damaged at verdicts.abc"),
        ({"verdicts": []}, "is damaged at verdicts"),
        (b'{"format": "tipover-verd', "is not whole JSON"),
        (b"\x89PNG\xff\xff", "is not whole JSON"),
        (None, "can't be read"),
    ],
)
def test_one_unfit_file_stores_nothing(runs, cli, verdict_file, tmp_path, content, told):
    folder, bad = runs.small(), tmp_path / "bad.json"
    if isinstance(content, dict):
        verdict_file(name=bad.name, **{"verdicts": {}} | content)
    elif content:
        bad.write_bytes(content)
    result = cli("review", "import", folder, STORED / "verdicts-1.json", bad)
    assert (result.status, told in result.err, result.err.count("\n")) == (2, True, 1), result.err
    assert tipover.load_run(folder).summary["failures"] == 4


def test_verdicts_of_another_run_are_told_apart(runs, cli, verdict_file):
    folder = runs.small()
    result = cli("review", "import", folder, verdict_file({"0123": "rejected"}))
    assert (result.status, "No verdict is about a failure" in result.err) == (2, True)
    result = cli("review", "import", folder, verdict_file({"0123": "rejected"}), STORED / "verdicts-1.json")
    assert (result.status, "left out: 1" in result.err) == (0, True)


def test_a_file_saved_again_by_a_windows_editor_is_read(runs, tmp_path):
    folder, text = runs.small(), (STORED / "verdicts-1.json").read_text()
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "again.json").write_text(text, encoding, newline="\r\n")
        assert tipover.import_review(folder, tmp_path / "again.json")["rejected"] == 1
