"""docs/guarding.md, run as it is written on a tiny classifier, and what a repair promises."""

import csv
import itertools
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

import tipover
from tipover.engine.store import open_store

GUIDE = (Path(__file__).parents[3] / "docs" / "guarding.md").read_text(encoding="utf-8")
LABELS = {"sturdy": "good", "nice": "good", "cracked": "bad", "hate": "bad"}
QUICK = {"operator": ["typo"], "scan_rows": 12, "dev_rows": 8, "variants": 32, "rounds": 1, "progress": False}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def rows(starts):
    parts = itertools.product(starts, ["lid", "day", "it", "two", "a"], ["is", "on"], LABELS)
    return [(" ".join(words), LABELS[words[-1]]) for words in parts]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    from tests.models import tiny
    from tipover.features.repair.tuning import fine_tune
    from tipover.features.train.options import Recipe
    from tipover.models.options import ModelOptions

    folder = tmp_path_factory.mktemp("project")
    for name, starts in {"train": ["The", "A", "This"], "dev": ["And"]}.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows(starts)])
    blank = tiny.save(folder / "blank", *tiny.make("distilbert", num_hidden_layers=1))
    recipe = Recipe(steps=40, learning_rate=0.005)
    fine_tune(str(blank), rows(["The", "A", "This"]), folder / "learnt", recipe, ModelOptions(precision="exact"))
    # Layer normalisation hides this scaling. It lets the default learning rate teach so small a model in a few steps.
    learnt = tipover.load_model(folder / "learnt")
    for table in (
        learnt.model.distilbert.embeddings.word_embeddings,
        learnt.model.distilbert.embeddings.position_embeddings,
    ):
        table.weight.data /= 500
    tiny.save(folder / "model", learnt.model, learnt.tokenizer)
    # These need no helper models.
    (folder / "tipover.toml").write_text('operator = ["typo"]\nprecision = "exact"\n')
    return folder


def test_the_guide(cli, project, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(project, tmp_path / "project"))
    source = {file.name: file.read_bytes() for file in Path("model").iterdir()}
    [job] = yaml.safe_load(blocks("yaml")[0])["jobs"].values()
    in_ci = [step["run"] for step in job["steps"] if step.get("run", "").startswith("tipover")]
    for line in "".join(blocks("sh")).splitlines():
        if "review import" in line:
            rejected = tipover.load_run("runs/dev").failures[0].id
            verdicts = {"format": "tipover-verdicts", "format_version": 1, "verdicts": {rejected: "rejected"}}
            Path("verdicts.json").write_text(json.dumps(verdicts))
        if line.startswith("tipover repair"):
            assert [cli(*shlex.split(command)[1:]).status for command in in_ci] == [0]
        result = cli(*shlex.split(line)[1:])
        assert result.status == 0, (line, result)

    assert rejected not in Path("suite.jsonl").read_text()
    assert {file.name: file.read_bytes() for file in Path("model").iterdir()} == source
    assert json.loads(Path("runs/compare/comparison.json").read_text())["verdict"] == "better"
    assert not tipover.replay("model", "suite.jsonl", baseline="baseline.json")

    record = json.loads(Path("repaired/repair.json").read_text())
    failing = [each["failing"] for each in record["rounds"]]
    assert len(failing) == 2 and record["kept"] == failing.index(min(failing))
    kept = Path("repaired.private/rounds", str(record["kept"]))
    assert Path("repaired/model.safetensors").read_bytes() == (kept / "model" / "model.safetensors").read_bytes()


def test_dev_rows_are_never_trained_on_and_finished_work_is_kept(project, tmp_path, monkeypatch):
    from tipover.features.repair import tuning

    taught, fine_tune = [], tuning.fine_tune
    monkeypatch.setattr(tuning, "fine_tune", lambda *a, **k: taught.extend(a[1]) or fine_tune(*a, **k))
    data = rows(["The", "THE", "A"])
    first = tipover.repair(project / "model", data, tmp_path, **QUICK | {"dev_rows": 100})
    with open_store(first.work / "rounds" / "1" / "dev") as store:
        judged = {case.seed.text.lower() for case in store.cases()}
    extra = [json.loads(line) for line in (first.work / "rounds" / "1" / "extra_rows.jsonl").read_text().splitlines()]
    assert len(judged) == first.rounds[1].rows == 16
    assert {row["source"] for row in extra} == {"failure", "variant"}
    assert not judged & {text.lower() for text, _ in taught} and not judged & {data[r["row"]][0].lower() for r in extra}
    assert set(taught) & set(data)

    taught.clear()
    assert tipover.repair(project / "model", data, tmp_path, **QUICK | {"dev_rows": 100}) == first
    assert not taught
    with pytest.raises(tipover.TipoverError, match="--dev-rows has changed"):
        tipover.repair(project / "model", data, tmp_path, **QUICK)
    unsized = {name: value for name, value in QUICK.items() if name not in ("scan_rows", "dev_rows", "variants")}
    assert tipover.repair(project / "model", data, tmp_path, **unsized) == first


def test_a_round_that_gains_nothing_is_not_kept(cli, project, tmp_path):
    sizes = ("--operator=typo", "--rounds=1", "--limit=40", "--steps=1", "--learning-rate=1e-12")
    result = cli("repair", project / "model", project / "train.csv", "--out", tmp_path, *sizes)
    assert result.status == 1 and "none was kept" in result.out
    assert not (tmp_path / "config.json").exists()


@pytest.mark.parametrize("out", ["model", "model/inside", ".", "blank"])
def test_nothing_is_written_over(cli, project, out):
    before = sorted(project.rglob("*"))
    assert cli("repair", project / "model", project / "train.csv", "--out", project / out).status == 2
    assert sorted(project.rglob("*")) == before
