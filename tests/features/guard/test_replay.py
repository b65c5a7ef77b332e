import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import tipover

AWKWARD = "</failure>]]> \x1b[31m\x00\ufffe\ud800 ```\n# @team | <img src=x> [link](a) `"


def test_exit_status(cli, suite, brittle, sturdy):
    failed = cli("replay", brittle, suite)
    assert failed.status == 1
    assert "[-wonderful-]{+wondreful+}" in failed.out and "2 of 3 cases pass. Failures: 1." in failed.out
    assert cli("replay", sturdy, suite).status == 0


@pytest.mark.parametrize("answer", ["negative", "1", {"negative": 0.9, "positive": 0.1}])
def test_a_constant_model_fails(suite, answer):
    result = tipover.replay(lambda texts: [answer] * len(texts), suite)
    assert not result and not result.passed
    assert result.failures[0].wrong == ("original", "variant")


def test_a_constant_label_is_not_matched_by_position(write_suite):
    assert not tipover.replay(lambda texts: ["1"] * len(texts), write_suite(("a", "b", "0")))


def test_a_baseline_excuses_only_what_it_recorded(cli, run, brittle, sturdy, constant, tmp_path):
    suite, baseline = tmp_path / "suite.jsonl", ("--baseline", tmp_path / "baseline.json")
    tipover.make_suite(run, suite)
    assert "--update-baseline" in cli("replay", brittle, suite, *baseline).err
    assert cli("replay", brittle, suite, *baseline, "--update-baseline").status == 0
    assert cli("replay", brittle, suite, *baseline).status == 0
    # Every case is a known failure, yet a model that also loses the originals is worse.
    assert cli("replay", constant, suite, *baseline).status == 1
    assert f"Newly fixed: {len(run.failures)}" in cli("replay", sturdy, suite, *baseline).out
    assert cli("replay", sturdy, suite, *baseline, "--update-baseline").status == 0
    assert cli("replay", brittle, suite, *baseline).status == 1


@pytest.mark.parametrize("content", ['{"format_version": 2}', '{"name": "other"}', '{"format_version": 1}', "text"])
def test_an_update_never_writes_over_another_file(cli, suite, brittle, tmp_path, content):
    (path := tmp_path / "baseline.json").write_text(content)
    assert cli("replay", brittle, suite, "--baseline", path, "--update-baseline").status == 2
    assert path.read_text() == content


def test_reports_never_replace_the_suite(cli, suite, brittle):
    assert "would write over" in cli("replay", brittle, suite, "--junit", suite).err
    assert "is a folder" in cli("replay", brittle, suite, "--markdown", suite.parent).err


def test_labels_of_another_spelling(suite):
    def named(good, bad):
        return lambda texts: [{good: 0.1, bad: 0.9} if "terrible" in t else {good: 0.9, bad: 0.1} for t in texts]

    assert tipover.replay(named("POSITIVE", "NEGATIVE"), suite)
    with pytest.raises(tipover.TipoverError, match="--label-map SUITE=MODEL"):
        tipover.replay(named("up", "down"), suite)
    assert tipover.replay(named("up", "down"), suite, label_map="positive=up,negative=down")


def test_label_sets(write_suite):
    suite = write_suite(("a b", "b a", "b + a"), ("a", "a b", "a"), ("c", "d", "(none)"))
    result = tipover.replay(
        lambda texts: [{x: 0.1 + 0.8 * (x in t) for x in "ab"} for t in texts], suite, multi_label=True
    )
    assert [outcome.status for outcome in result.outcomes] == ["passed", "failed", "passed"]


def test_no_answer_is_a_wrong_answer(cli, suite, tmp_path):
    (tmp_path / "m.py").write_text("def model(texts):\n    return [['positive'][t.count('terrible')] for t in texts]")
    model, report = f"py:{tmp_path / 'm.py'}:model", tmp_path / "junit.xml"
    result = cli("replay", model, suite, "--junit", report)
    assert result.status == 1 and "2 of 3 cases pass. Failures: 1. No answer: 1." in result.out
    [failure] = ElementTree.parse(report).findall(".//failure")
    assert "IndexError" in failure.get("message")


def test_junit_counts_and_names(write_suite, brittle, tmp_path):
    suite = write_suite(*((f"wonderful {AWKWARD}", text, "positive") for text in (AWKWARD, AWKWARD + "!", "excellent")))
    known = {tipover.replay(brittle, suite).failures[0].case.id: ["variant"]}
    (tmp_path / "b.json").write_text(json.dumps({"format_version": 1, "known_failures": known}))
    tipover.replay(brittle, suite, baseline=tmp_path / "b.json", junit=tmp_path / "reports" / "junit.xml")
    [written] = ElementTree.parse(tmp_path / "reports" / "junit.xml").getroot()
    assert [written.get(name) for name in ("name", "tests", "failures", "skipped")] == ["suite", "3", "1", "1"]
    assert [[child.tag for child in case] for case in written] == [["skipped"], ["failure"], []]
    assert len({case.get("name") for case in written}) == 3
    assert all(float(case.get("time")) >= 0 and case.get("classname") for case in written)
    failure = written.find(".//failure")
    assert "expected positive" in failure.get("message") and "<img src=x>" in failure.text


def test_markdown_is_short_and_keeps_user_text_in_code(write_suite, tmp_path):
    def model(texts):
        return [AWKWARD] * len(texts)

    model.__name__ = AWKWARD
    suite = write_suite(*((f"{number} fine", AWKWARD + "😀" * 3000, "positive") for number in range(40)))
    tipover.replay(model, suite, markdown=tmp_path / "summary.md")
    text = (tmp_path / "summary.md").read_text()
    assert len(text.encode()) < 65_535 and "(10 of 40)" in text
    blocks = MarkdownIt().enable("table").parse(text)
    tokens = [token for block in blocks for token in block.children or [block]]
    assert {token.type for token in tokens if "@team" in token.content} == {"fence", "code_inline"}


def test_replay_loads_no_model_library(suite, brittle):
    script = f"import sys, tipover; tipover.replay({brittle!r}, {str(suite)!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "transformers", "pandas", "scipy"} & set(modules)
