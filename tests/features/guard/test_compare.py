import json
import re
import shlex
from pathlib import Path

import pytest

import tipover

TYPOS = {"operator": ["typo"], "progress": False}


def test_a_sturdier_model_is_better(cli, run, brittle, sturdy, reviews, tmp_path):
    command = ("compare", brittle, sturdy, reviews, "--operator", "typo", "--out", tmp_path)
    result = cli(*command)
    assert result.status == 0 and "breaks on fewer seeds" in result.out
    stored = json.loads((tmp_path / "comparison.json").read_text())
    rates = stored["failure_rate"]
    assert (stored["verdict"], rates["rows"], rates["only_old"], rates["only_new"]) == ("better", 24, 12, 0)
    assert rates["p"] == pytest.approx(2 / 2**12, rel=0.01)
    assert [failure["id"] for failure in stored["fixed"]] == [failure.id for failure in run.failures]
    assert stored["introduced"] == [] and stored["accuracy"]["new"]["rate"] == 1
    assert [row["row"] for row in stored["gained"]] == list(dict.fromkeys(failure.row for failure in run.failures))
    assert f"are in {tmp_path / 'report.html'}" in result.out
    assert "Resuming" in cli(*command).err


def test_a_regression_gives_status_1(cli, brittle, sturdy, reviews, tmp_path):
    result = cli("compare", sturdy, brittle, reviews, "--operator", "typo", "--markdown", tmp_path / "pr.md")
    assert result.status == 1 and "breaks on more seeds" in result.out
    text = (tmp_path / "pr.md").read_text()
    assert "| Seeds that break | 24 | 0.0% | 50.0% | 12 | 0 | +50.0" in text
    for view in (result.out, text):
        assert "Seeds that now break (3 of 12)" in view and "give --out a folder" in view
        assert "by kind of edit: typo (12)." in view and "one random edit changes: typo 0% → " in view
        assert "labelled positive, typo: old says positive (90%), new says negative (60%)" in view


def test_a_model_equals_itself_on_data_that_can_be_read_once(brittle, reviews):
    same = tipover.compare(brittle, brittle, map(json.loads, reviews.read_text().splitlines()), **TYPOS)
    assert (same.verdict, same.fixed, same.introduced, same.failure_rate["both"]) == ("unclear", [], [], 12)
    assert same.lost == same.gained == []


def test_few_differences_prove_nothing(brittle, sturdy, reviews):
    few = tipover.compare(brittle, sturdy, reviews, limit=8, **TYPOS)
    assert few.fixed and few.verdict == "unclear"


def test_the_second_model_is_loaded_before_any_scan(cli, brittle, reviews, tmp_path):
    assert cli("compare", brittle, brittle + "_absent", reviews, "--out", tmp_path / "out").status == 2
    assert not (tmp_path / "out").exists()


def test_seeds_whose_search_was_cut_short_are_not_compared(brittle, reviews):
    class Slow(tipover.Operator):
        name, relation, costly = "slow", "format", True

        def propose(self, targets):
            return [tipover.Proposal() for _ in targets]

    with pytest.raises(tipover.TipoverError, match="cut short, and slow never ran"):
        tipover.compare(brittle, brittle, reviews, operator=["typo", Slow], max_minutes=1e-9, progress=False)


def test_the_manual_s_page_runs_as_it_is_written(cli, brittle, sturdy, reviews, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs" / "comparing.md").read_text("utf-8")
    page = page.replace("./model", sturdy).replace("./candidate", brittle)
    monkeypatch.chdir(tmp_path)
    rows = map(json.loads, reviews.read_text().splitlines())
    Path("dev.csv").write_text("text,label,channel\n" + "".join(f"{row['text']},{row['label']},web\n" for row in rows))
    Path("tipover.toml").write_text('operator = ["typo"]\nshortcuts = false\n')
    commands = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
    assert [cli(*shlex.split(command)[1:]).status for command in commands] == [1, 1]
    stored = json.loads(Path("runs/compare/comparison.json").read_text())
    assert stored["slices"]["channel"]["web"]["failure_rate"]["only_new"] == 12
    attributes = re.findall(r"`(\w+)`", "".join(re.findall(r"(?m)^\| (.*?) \|", page.partition("| Attribute")[2])))
    assert len(attributes) > 10 and set(attributes) <= set(stored)

    compare = tipover.compare
    monkeypatch.setattr(tipover, "compare", lambda *given, **named: compare(*given, **named | TYPOS))
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert capsys.readouterr().out.count("positive negative") == 12
