"""The samples were written by the first format, from the toy reviews. They are never made again."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import tipover
from tests.features.scan.toys import Reviewer, Shout, reviews, scan, summary_of
from tipover.engine.store import FORMAT_VERSION, Rows, open_store

SAMPLE = Path(__file__).parent / "samples/run-1"
_OF_VARIANTS = ("success_before_gate", "success_after_gate")


@pytest.fixture
def old(tmp_path):
    shutil.copy(SAMPLE / "run.sqlite", tmp_path)
    return tmp_path


def holds(new, stored):
    """Later versions may add keys, and give more decimals. Intervals of shares of variants are worked out afresh."""
    if isinstance(stored, dict):
        return all(
            holds(new[key], {"rate": old["rate"]} if key in _OF_VARIANTS else old) for key, old in stored.items()
        )
    if isinstance(stored, list):
        return len(new) == len(stored) and all(map(holds, new, stored))
    return new == stored or (isinstance(stored, float) and round(new, 4) == stored)


def test_a_run_of_format_1_opens_whole_and_writes_the_same_files(old):
    assert tipover.write_report(old).is_file()
    for name in ("failures.jsonl", "shortcuts.json", "summary.json"):
        texts = [(folder / name).read_text("utf-8") for folder in (old, SAMPLE)]
        documents = [map(json.loads, text.splitlines() if name.endswith("l") else [text]) for text in texts]
        assert all(holds(new, stored) for new, stored in zip(*documents, strict=True))
    run = tipover.load_run(old)
    assert len(run.failures) == run.summary["failures"] > 0 and run.shortcuts


def test_a_run_that_has_its_cheap_operators_in_one_pass_goes_on_with_nothing_lost_or_doubled(tmp_path):
    def stored():
        with open_store(tmp_path) as store:
            return {case.seed.row: case for case in store.cases(Rows.SEARCHED)}

    shutil.copy(SAMPLE.with_name("run-1-unfinished") / "run.sqlite", tmp_path)
    before = stored()
    for _ in range(2):
        summary = scan(Reviewer(), reviews(16), tmp_path, operator=["format", "typo", Shout()]).summary
    after = stored()
    assert summary["complete"] and 0 < len(before) < len(after) == summary["seeds"]
    assert all(
        sorted(tally.operator for tally in case.tallies) == ["format", "shout", "typo"] for case in after.values()
    )
    assert all(after[row].flips[: len(case.flips)] == case.flips for row, case in before.items())


def test_a_newer_format_is_refused_and_left_as_it_is(old, cli):
    with closing(sqlite3.connect(old / "run.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before, result = (old / "run.sqlite").read_bytes(), cli("report", old)
    assert result.status == 2 and f"has format {FORMAT_VERSION + 1}" in result.err
    with pytest.raises(tipover.TipoverError, match="Upgrade tipover"):
        scan(Reviewer(), reviews(5), old)
    assert (old / "run.sqlite").read_bytes() == before


@pytest.mark.parametrize("damage", [lambda whole: b"notes" * 500, lambda whole: whole[:5000], lambda whole: b""])
def test_a_file_that_is_no_run_is_refused(old, cli, damage):
    (old / "run.sqlite").write_bytes(damage((old / "run.sqlite").read_bytes()))
    result = cli("report", old)
    assert result.status == 2 and "Choose another folder" in result.err


def test_the_manual_names_every_key_and_column(tmp_path):
    scan(Reviewer(), reviews(5), tmp_path)
    summary, failure = summary_of(tmp_path), json.loads((tmp_path / "failures.jsonl").read_text().splitlines()[0])
    columns = "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c UNION SELECT key FROM meta"
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as connection:
        stored = [name for (name,) in connection.execute(columns)]
    manual = (Path(__file__).parents[3] / "docs/files.md").read_text("utf-8")
    names = {*summary, *summary["operators"]["typo"], *summary["shortcuts"], *failure, *stored}
    assert not names - set(re.findall(r"`(\w+)`", manual))
