"""A model's folder can be published: the rows, and all that quotes them, lie beside it."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

import tipover
from tests.writing.samples.make import REPAIR, ROWS, TRAIN, study_config

MODEL_FILES = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
ONE_STEP = {"steps": 1, "precision": "exact", "progress": False}


def assert_fit_to_publish(folder, record):
    assert {path.name for path in Path(folder).rglob("*")} - {".lock"} == MODEL_FILES | {record}
    private = ["staff", "rows.csv", "dev.csv", str(Path.cwd()), *(text for text, _ in ROWS)]
    for path in Path(folder).iterdir():
        content = path.read_bytes()
        assert [text for text in private if text.encode() in content] == [], path


def forbid_training(monkeypatch):
    monkeypatch.setattr("tipover.features.repair.tuning.fine_tune", lambda *a, **k: pytest.fail("trained again"))
    monkeypatch.setattr("tipover.features.study.running.train", lambda *a, **k: pytest.fail("trained again"))


def test_train_puts_the_holdout_beside_the_model_and_says_where(cli, stored):
    Path("fresh").mkdir(0o700)
    result = cli("train", stored / "base", stored / "rows.csv", "--dev", stored / "dev.csv", "--out=fresh", "--steps=1")
    assert result.status == 0, result
    assert_fit_to_publish("fresh", "training.json")
    assert [Path(name).stat().st_mode & 0o777 for name in ("fresh", "fresh.private")] == [0o700, 0o700]
    advised = shlex.split(result.out.partition("Test it with:")[2])
    assert advised == ["tipover", "scan", "fresh", "fresh.private/holdout.jsonl"]
    held = [tuple(json.loads(line).values()) for line in Path(advised[-1]).read_text().splitlines()]
    assert held and set(held) < set(ROWS)


def test_training_again_replaces_its_own_holdout_only(stored, snapshot):
    first = tipover.train("base", ROWS, "fresh", **ONE_STEP)
    assert first.summary == json.loads(Path("fresh/training.json").read_text())
    rows = first.holdout.read_text()
    shutil.rmtree("fresh")
    with pytest.raises(tipover.TipoverError, match="command uses"):
        tipover.train("base", first.holdout, "fresh", **ONE_STEP)
    assert tipover.train("base", ROWS, "fresh", seed=1, **ONE_STEP).holdout.read_text() != rows
    shutil.rmtree("fresh")
    first.holdout.write_text('{"text": "My own row", "label": "good"}\n')
    before = snapshot()
    with pytest.raises(tipover.TipoverError, match=r"holdout\.jsonl was not written by tipover"):
        tipover.train("base", ROWS, "fresh", **ONE_STEP)
    assert snapshot() == before


def test_a_repair_keeps_its_rounds_and_cues_beside_the_model(cli, stored, snapshot):
    Path("tipover.toml").write_text('operator = ["typo"]\nprecision = "exact"\nlanguage = "en"\n')
    sizes = {name: value for name, value in REPAIR.items() if type(value) in (int, float)}
    command = [
        "repair",
        "model",
        "rows.csv",
        "--out=fresh",
        *(f"--{n.replace('_', '-')}={v}" for n, v in sizes.items()),
    ]
    result = cli(*command)
    assert result.status == 0 and "[staff]" in result.out and "fresh.private" in result.out, result
    assert_fit_to_publish("fresh", "repair.json")
    assert "[staff]" in Path("fresh.private/repair.json").read_text(encoding="utf-8")

    def refused(*more):
        before, result = snapshot(), cli(*command, *more)
        assert result.status == 2 and snapshot() == before
        return result.err

    assert "holds no rows" in refused("--export", "fresh/extra.csv")
    config = Path("fresh/config.json").read_text()
    Path("fresh/config.json").write_text(config.replace("good", "positive"))
    assert "config.json" in refused()
    Path("fresh/config.json").write_text(config)
    Path("fresh.private").rename("elsewhere")
    assert "rounds are gone" in refused()
    Path("elsewhere").rename("fresh.private")

    # The rounds outlive the model's folder, and must not be taken for those of another repair.
    weights = Path("fresh/model.safetensors").read_bytes()
    shutil.rmtree("fresh")
    assert "fresh.private holds another repair" in refused("--batch-size=4")
    assert cli(*command).status == 0 and Path("fresh/model.safetensors").read_bytes() == weights


def test_an_old_repair_resumes_whole_and_its_rows_move_out(stored, monkeypatch):
    record = json.loads(Path("repaired/repair.json").read_text(encoding="utf-8"))
    rounds = sorted(path.relative_to("repaired") for path in Path("repaired/rounds").rglob("*"))
    weights = Path("repaired/model.safetensors").read_bytes()
    Path("repaired/README.md").write_text("# Model card\n")
    with monkeypatch.context() as patch:
        forbid_training(patch)
        result = tipover.repair("model", "rows.csv", "repaired", **REPAIR)
    assert result.kept == record["kept"] == 1 and Path("repaired/model.safetensors").read_bytes() == weights
    assert [(each.right, each.shortcuts, each.extra_rows) for each in result.rounds] == [
        (each["right"], each["shortcuts"], each["extra_rows"]) for each in record["rounds"]
    ]
    assert sorted(path.relative_to(result.work) for path in result.work.glob("rounds/**/*")) == rounds
    assert len(tipover.repair("model", "rows.csv", "repaired", **REPAIR | {"rounds": 2}).rounds) == 3
    Path("repaired/README.md").unlink()
    assert_fit_to_publish("repaired", "repair.json")


def test_an_old_model_is_scanned_on_its_holdout(stored):
    run = tipover.scan("model", "model/holdout.jsonl", operator=["typo"], budget=8, shortcuts="off", progress=False)
    accuracy = json.loads(Path("model/training.json").read_text())["accuracy"]["holdout"]["rate"]
    assert run.summary["accuracy"]["rate"] == pytest.approx(accuracy, abs=1e-4)


def test_a_studys_models_hold_no_rows(stored):
    tipover.study(study_config(), "fresh", progress=False)
    assert_fit_to_publish("fresh/models/reviews/small", "training.json")
    shutil.copyfile("dev.csv", "other.csv")
    with pytest.raises(tipover.TipoverError, match="another dev"):
        tipover.study(study_config() | {"train": TRAIN | {"dev": "other.csv"}}, "fresh", progress=False)
    shutil.rmtree("fresh/models/reviews/small.private")
    with pytest.raises(tipover.TipoverError, match=r"Put .*small\.private back"):
        tipover.study(study_config(), "fresh", progress=False)


def test_an_old_study_resumes_whole_and_its_holdout_moves_out(stored, monkeypatch):
    def counts(summary):
        return [(cell["variants"], cell["flips"], cell["seconds"]) for cell in summary["cells"]]

    before, model = json.loads(Path("study/study.json").read_text()), Path("study/models/reviews/small")
    holdout = (model / "holdout.jsonl").read_bytes()
    forbid_training(monkeypatch)
    for _ in range(2):
        summary = tipover.study(study_config(), "study", progress=False).summary
        assert summary["complete"] and counts(summary) == counts(before)
    assert Path(f"{model}.private/holdout.jsonl").read_bytes() == holdout
    assert_fit_to_publish(model, "training.json")
