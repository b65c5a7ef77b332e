"""Whole studies on tiny models. The gate's models are random too, so only the bookkeeping means anything."""

import csv
import itertools
import json
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

import tipover
from tests.features.study.judges import make_judges
from tests.models import tiny
from tests.servers.fakes import FakeLlm
from tipover.core.errors import DataError, ModelError, OptionError, RunError
from tipover.features.study.config import read_jobs
from tipover.features.study.running import Study

CONFIGS = Path(__file__).parents[3] / "configs"
ROWS = [
    (f"{start} {thing} {verb} {word}", word)
    for start, thing, verb, word in itertools.product(
        ["The", "A", "This"], ["lamp", "chair", "lid", "price"], ["is", "was", "is now"], ["good", "bad"]
    )
]
CONFIG = """
[train]
epochs = 3
batch_size = 8
learning_rate = 0.01
precision = "exact"

[scan]
limit = 6
language = "en"
llm = "ollama:fake"
llm-url = "{llm}"
llm-cache = "off"
nli_model = "{nli_model}"
fluency_model = "{fluency_model}"

[datasets."R&D_$"]
data = "reviews.csv"

[models.encoder]
base = "{encoder}"

[models.writer]
base = "{fluency_model}"
explainers = ["occlusion", "random"]
operators = ["delete", "prefix"]
train = {{ generative = true, template = "{{text}}:" }}
"""


def keywords(texts):
    return [{"good": share, "bad": 1 - share} for share in (0.9 if "good" in text else 0.2 for text in texts)]


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    return make_judges(tmp_path_factory.mktemp("judges"))


@pytest.fixture(scope="module")
def grid(tmp_path_factory, judges):
    root = tmp_path_factory.mktemp("grid")
    (root / "reviews.csv").write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in ROWS))
    encoder = tiny.save(root / "encoder", *tiny.make("distilbert"))
    with FakeLlm() as llm:
        (root / "study.toml").write_text(CONFIG.format(llm=llm.url, encoder=encoder, **judges))
        yield tipover.study(root / "study.toml", root / "out", data=root, progress=False), root, llm


@pytest.fixture
def small(judges):
    return {
        "explainers": ["occlusion", "random"],
        "operators": ["delete"],
        "scan": {"language": "en", **judges},
        "datasets": {"reviews": {"data": ROWS}},
        "models": {"keywords": {"classifier": keywords}},
    }


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_every_cell_table_and_plot_is_written(grid):
    study, folder = grid[0], grid[0].folder
    cells = read_csv(folder / "cells.csv")

    assert study.summary["complete"]
    assert len(cells) == len(study.to_pandas()) == 4 * 5 + 2 * 2
    assert all(0 <= int(c["verified"]) <= int(c["flips"]) <= int(c["variants"]) > 0 for c in cells)
    assert all(
        float(c["asr_pre"]) == pytest.approx(100 * int(c["flips"]) / int(c["variants"]), abs=0.01) for c in cells
    )
    for name, table in study.summary["tables"].items():
        assert len(read_csv(folder / "tables" / f"{name}.csv")) == len(table["rows"]) > 0
    assert r"R\&D\_\$ & encoder" in (folder / "tables/success.tex").read_text()
    assert "too few flips" in (folder / "tables/thresholds.md").read_text()
    assert len(study.summary["plots"]) == 4
    assert all((folder / path).read_bytes().startswith(b"\x89PNG") for path in study.summary["plots"].values())


def test_the_holdout_is_what_is_scanned(grid):
    folder = grid[0].folder
    held = [
        json.loads(line)["text"]
        for line in (folder / "models/R&D_$/writer.private/holdout.jsonl").read_text().splitlines()
    ]
    with closing(sqlite3.connect(folder / "runs/R&D_$/writer/random/run.sqlite")) as run:
        assert {text for (text,) in run.execute("SELECT text FROM rows")} < set(held)


def test_the_same_command_repeats_no_work(cli, grid):
    study, root, llm = grid
    calls, cells = len(llm.chats), (study.folder / "cells.csv").read_bytes()
    result = cli("study", root / "study.toml", "--out", study.folder, "--data", root)

    assert result.status == 0, result.err
    assert result.out.startswith("Plan: 24 cells")
    assert "Training" not in result.err
    assert f"Open {study.folder / 'report.html'}." in result.out
    assert (len(llm.chats), (study.folder / "cells.csv").read_bytes()) == (calls, cells)


def test_a_changed_recipe_is_refused(grid):
    study, root, _ = grid
    config = tomllib.loads((root / "study.toml").read_text())
    config["train"]["epochs"] = 4
    with pytest.raises(RunError, match="another epochs"):
        tipover.study(config, study.folder, data=root)


def test_stats_and_calibrate_read_the_folder(cli, grid, tmp_path):
    study = grid[0]
    found = json.loads(cli("stats", study.folder, "--json").out)
    assert [[c["method"], c["n"]] for c in found] == [r[:3:2] for r in study.summary["tables"]["comparisons"]["rows"]]

    result = cli("calibrate", study.folder, "--out", tmp_path)
    assert "the default 0.08 is kept" in result.out
    assert (tmp_path / "retained.csv").read_bytes() == (study.folder / "tables/retained.csv").read_bytes()
    assert "holds no run" in cli("calibrate", tmp_path).err


@pytest.mark.parametrize(
    ("rows", "told"), [(6, "Highest success: llm-ablate with occlusion. On average 22.9%"), (2, "too few failures")]
)
def test_the_command_names_the_winner_if_there_is_one(cli, runs, monkeypatch, rows, told):
    folder = runs.study(["one", "two"], rows=rows)
    finished = Study(folder, json.loads((folder / "study.json").read_text()))
    monkeypatch.setattr("tipover.features.study.running.study", lambda *given, **options: finished)
    assert told in cli("study", "study.toml", "--out", folder).out


def test_a_study_that_is_cut_short_goes_on_to_known_answers(small, tmp_path):
    first = tipover.study(small, tmp_path, max_minutes=1e-6, progress=False)
    assert not first.summary
    rows = read_csv(tipover.study(small, tmp_path, progress=False).folder / "tables/explainers.csv")

    # Deleting "good" flips every good row, and no other deletion flips anything.
    rates = {row["word"]: float(row["asr_pre"]) for row in rows}
    assert (rates["positive"], rates["negative"]) == (50, 0)
    assert 0 < rates["random"] < 25


def test_a_failing_job_leaves_the_others_and_is_told(small, tmp_path):
    small["explainers"] = ["integrated-gradients", "random"]
    with pytest.raises(RunError, match="keywords on reviews with integrated-gradients failed") as error:
        tipover.study(small, tmp_path, progress=False)

    summary = json.loads((tmp_path / "study.json").read_text())
    assert (summary["complete"], len(summary["cells"])) == (False, 1)
    assert "Only 1 of 2 scans" in summary["notices"][0]
    assert "it gives no gradients. Under [models.keywords] in the config, set `explainers`" in str(error.value)
    assert not any(advice in str(error.value) for advice in ("same command", "--explainer"))


def test_the_default_gate_cannot_be_calibrated(tmp_path):
    tipover.scan(keywords, ROWS[:4], tmp_path, operator=["typo"], language="en", progress=False)
    with pytest.raises(RunError, match="--preset paper"):
        tipover.calibrate(tmp_path)


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"explainer": ["random"]}, OptionError, "at explainer"),
        ({"explainers": ["oclusion"]}, OptionError, "no explainer 'oclusion'"),
        ({"operators": ["remove"]}, OptionError, "no operator 'remove'"),
        ({"scan": {"limt": 3}}, OptionError, "Did you mean 'limit'"),
        ({"scan": {"preset": "default"}}, OptionError, "scan.preset"),
        ({"format": 2}, OptionError, "at format"),
        ({"models": {"m": {}}}, OptionError, "either a base"),
        ({"models": {"../m": {"classifier": keywords}}}, OptionError, "can't name a folder"),
        ({"models": {"m": {"classifier": keywords, "datasets": ["x"]}}}, OptionError, "no data set 'x'"),
        ({"models": {"m": {"base": "./no/such/folder"}}}, ModelError, "can't be found"),
        ({"datasets": {"d": {"data": "missing.csv"}}}, DataError, "--data"),
    ],
)
def test_a_bad_config_is_told_before_anything_is_written(small, tmp_path, change, error, words):
    with pytest.raises(error, match=words):
        tipover.study(small | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("name", "cells"), [("paper", 240), ("cpu", 90)])
def test_the_shipped_configs_hold_their_grids(name, cells):
    jobs = read_jobs(CONFIGS / f"{name}.toml", Path(), {})
    assert sum(len(job.explainers) * len(job.scanning["operator"]) for job in jobs) == cells
