import json
import shutil
from pathlib import Path

import pytest

import tipover
from tipover.engine.store import open_store
from tipover.engine.verdicts import record_verdicts

SAMPLES = Path(__file__).with_name("samples")


def lines(path):
    return [json.loads(line) for line in path.read_text().split("\n") if line]


def test_a_suite_holds_each_failure_once(cli, run, tmp_path):
    path = tmp_path / "suite.jsonl"
    assert cli("suite", run.folder, "--out", path).status == 0
    first, failures = path.read_bytes(), [case for case in lines(path) if case["relation"] != "control"]
    assert sorted((c["id"], c["original"], c["variant"], c["label"]) for c in failures) == sorted(
        (f.id, f.original, f.variant, f.label) for f in run.failures
    )
    again = cli("suite", run.folder, "--out", path)
    assert "(0 added)" in again.out
    assert path.read_bytes() == first


def test_the_file_does_not_depend_on_the_order_of_runs(run, brittle, reviews, tmp_path):
    other = tipover.scan(brittle, reviews, operator=["typo"], seed=5, progress=False)
    for name, runs in {"a": (run, other), "b": (other, run)}.items():
        changes = [tipover.make_suite(each, tmp_path / name) for each in runs]
    found = {f.id for each in runs for f in each.failures}
    assert 0 < changes[1].added < changes[1].cases - changes[1].controls == len(found)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_adding_keeps_stored_lines_as_they_are(run, tmp_path):
    path = Path(shutil.copy(SAMPLES / "suite-1.jsonl", tmp_path))
    tipover.make_suite(run, path)
    assert set((SAMPLES / "suite-1.jsonl").read_text().splitlines()) < set(path.read_text().splitlines())


def test_stored_samples_still_run(brittle):
    result = tipover.replay(brittle, SAMPLES / "suite-1.jsonl", baseline=SAMPLES / "baseline-1.json")
    assert [outcome.status for outcome in result.outcomes] == ["passed", "known"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_suite_saved_on_windows_and_merged_twice(suite, brittle, encoding):
    suite.write_bytes((suite.read_text().replace("\n", "\r\n\r\n") * 2).encode(encoding))
    assert len(tipover.replay(brittle, suite).outcomes) == 3


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"format_version": 3, "anything": 1}', "has format 3, and this tipover reads up to 2. Upgrade"),
        ('{"text": "A row of data", "label": "x"}', "this is no suite"),
        ("<<<<<<< HEAD", "merge conflict"),
        ('{"format_version": 1, "original": "a", "variant": "b"}', "no usable 'label'"),
        ('{"format_version": 1, "original": "a", "variant": [], "label": "x"}', "no usable 'variant'"),
    ],
)
def test_a_bad_line_is_named_and_the_file_is_left_alone(cli, run, suite, brittle, line, complaint):
    suite.write_text(content := suite.read_text() + line)
    for result in (cli("replay", brittle, suite), cli("suite", run.folder, "--out", suite)):
        assert result.status == 2
        assert "Line 4" in result.err and complaint in result.err
    assert suite.read_text() == content


def test_an_empty_suite_never_passes(cli, sturdy, reviews, tmp_path):
    clean = tipover.scan(sturdy, reviews, operator=["typo"], progress=False)
    assert tipover.make_suite(clean, tmp_path / "suite.jsonl").cases == 0
    result = cli("replay", sturdy, tmp_path / "suite.jsonl")
    assert result.status == 2 and "no cases" in result.err


def test_sentence_pairs_keep_their_partner_and_order(tmp_path):
    def model(pairs):
        return [
            {"yes": 0.9, "no": 0.1} if p[0] == "Is it?" and "wonderful" in p[1] else {"yes": 0.2, "no": 0.8}
            for p in pairs
        ]

    rows = [{"text": "It is wonderful\u2028indeed", "question": "Is it?", "label": "yes"}]
    run = tipover.scan(model, rows, text="text", pair="question", pair_first=True, operator=["typo"], progress=False)
    tipover.make_suite(run, tmp_path / "suite.jsonl")
    assert {outcome.wrong for outcome in tipover.replay(model, tmp_path / "suite.jsonl").outcomes} == {("variant",)}


def test_rejected_failures_stay_out_and_are_taken_out(run, tmp_path):
    copy = tipover.load_run(shutil.copytree(run.folder, tmp_path / "run"))
    rejected, total = copy.failures[0].id, tipover.make_suite(copy, tmp_path / "before").cases
    with open_store(copy.folder) as store:
        record_verdicts(store, {rejected: "rejected"})
    assert tipover.make_suite(copy, tmp_path / "after").cases == total - 1
    assert tipover.make_suite(copy, tmp_path / "before").removed == 1
    assert (tmp_path / "before").read_text() == (tmp_path / "after").read_text()
    assert rejected not in (tmp_path / "after").read_text()
