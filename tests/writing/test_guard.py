"""tipover replaces only what it wrote."""

import json
import shutil
from pathlib import Path

import pytest

import tipover
from tests.features.study.judges import make_judges
from tests.writing.samples.make import study_config

MODEL = "py:models.py:brittle"
SCAN, REPLAY = f"scan {MODEL} rows.csv", f"replay {MODEL} suite.jsonl"
COMMANDS = [
    f"{SCAN} --out new --markdown new/scan.md",
    f"{REPLAY} --junit new/a.xml --markdown new/a.md --baseline new/a.json --update-baseline",
    f"compare {MODEL} {MODEL} rows.csv --out new --markdown new/a.md",
    "suite run --out new/a.jsonl",
    *(f"repair {MODEL} rows.csv --out work --variants 4 --export new/a.{end}" for end in ("csv", "jsonl", "parquet")),
]
USERS_OWN = {
    ".json": '{"format_version": 1, "seeds": [1, 2], "accuracy": 0.9}\n',
    ".jsonl": '{"text": "My own row", "label": "good"}\n',
    ".csv": "text,label,source,row\nMy own row,good,survey,1\n",
    ".html": "<!doctype html>\n<title>Notes on tipover</title>\n",
    ".md": "# Notes\n\n## tipover scan: what we saw\n",
    ".xml": '<?xml version="1.0"?>\n<testsuites name="pytest"><testsuite name="tipover"/></testsuites>\n',
}


def files_under(folder):
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def assert_each_is_spared(files, command, snapshot):
    assert files
    for path in files:
        ours = path.read_bytes()
        path.write_text(USERS_OWN.get(path.suffix, "My own notes\n"))
        before = snapshot()
        assert path.name in command(), path
        assert snapshot() == before, path
        path.write_bytes(ours)


def refusal(function, *arguments, **options):
    with pytest.raises(tipover.TipoverError) as error:
        function(*arguments, **options)
    return str(error.value)


@pytest.fixture
def refused(cli, snapshot):
    def run(command):
        before, result = snapshot(), cli(*command.split())
        assert result.status == 2, result
        assert snapshot() == before
        return result.err

    return run


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_replaces_its_own_files_and_none_of_the_users(cli, refused, project, snapshot, command):
    Path("new").mkdir()
    Path("new/notes.txt").write_text("unrelated")
    status = cli(*command.split()).status
    assert status == 0 and Path("new/notes.txt").read_text() == "unrelated"
    written = [path for path in files_under("new") if path.name != "notes.txt"]
    assert_each_is_spared(written, lambda: refused(command), snapshot)
    # As git checks them out on Windows.
    for path in written:
        if path.suffix in USERS_OWN:
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert cli(*command.split()).status == status
    # As mktemp leaves them.
    for path in written:
        path.write_bytes(b"")
    assert cli(*command.split()).status == status
    assert all(path.stat().st_size for path in written if path.name != ".lock")


@pytest.mark.parametrize("name", ["summary.json", "report.html", "failures.jsonl", "shortcuts.json"])
@pytest.mark.parametrize("command", [f"{SCAN} --out mine", "demo --out mine", "report mine", f"{SCAN} --out run"])
def test_the_users_file_in_a_new_folder_or_in_a_runs(refused, project, command, name):
    shutil.copytree("run", "mine") if command.startswith("report") else Path("mine").mkdir()
    Path(command.split()[-1], name).write_text(USERS_OWN[Path(name).suffix])
    assert "was not written by tipover" in refused(command)


def test_the_refusal_comes_before_the_model_is_loaded(refused, project):
    Path("README.md").write_text("# Ours\n")
    for command in ("scan py:no.py:f rows.csv", "replay py:no.py:f suite.jsonl", "compare no/a no/b rows.csv"):
        assert "Move or delete it, or choose another --markdown" in refused(f"{command} --markdown README.md")


@pytest.mark.parametrize("way", ["name", "symbolic link", "hard link", "linked folder"])
@pytest.mark.parametrize("target", ["models.py", "rows.csv", "suite.jsonl", "run/run.sqlite", "run/report.html"])
def test_no_input_and_no_other_kind_of_file_by_any_name(refused, project, target, way):
    if way == "linked folder":
        Path("alias").symlink_to(project / "run")
    elif way != "name":
        (Path.symlink_to if way == "symbolic link" else Path.hardlink_to)(Path("alias"), project / target)
    name = {"name": target, "linked folder": f"alias/../{target}"}.get(way, "alias")
    refused(f"{SCAN} --out new --markdown {name}")
    refused(f"{REPLAY} --junit {name}")
    refused(f"{REPLAY} --baseline {name} --update-baseline")
    refused(f"verify suite.jsonl --out {name}")


def test_an_input_of_the_same_kind_is_spared(refused, project):
    Path("alias.jsonl").hardlink_to("run/failures.jsonl")
    for data in ("run/failures.jsonl", "alias.jsonl"):
        assert "a file that this command uses" in refused(f"scan {MODEL} {data} --text original --out run")


@pytest.mark.parametrize(
    "command",
    [
        f"{SCAN} --out new --markdown new/run.sqlite",
        f"{SCAN} --out new --markdown NEW/Report.HTML",
        f"{SCAN} --out new --markdown new",
        f"{SCAN} --out rows.csv",
        f"{SCAN} --out new --markdown rows.csv/scan.md",
        f"{REPLAY} --junit result --markdown RESULT",
        f"{REPLAY} --markdown run/.lock",
        f"{REPLAY} --markdown run",
        f"compare {MODEL} {MODEL} rows.csv --out new --markdown new/old/summary.json",
    ],
)
def test_outputs_that_clash_or_cannot_be_written(refused, project, command):
    assert "hoose another" in refused(command)


def test_one_commands_markdown_is_not_anothers(cli, refused, project):
    cli(*REPLAY.split(), "--markdown", "summary.md")
    assert "holds a replay's Markdown" in refused(f"{SCAN} --markdown summary.md")


def test_rows_that_the_user_added_to_an_export_are_kept(cli, refused, project):
    for suffix, row in {"csv": "My own row,good,,\n", "jsonl": USERS_OWN[".jsonl"]}.items():
        command = f"repair {MODEL} rows.csv --out work --variants 4 --export extra.{suffix}"
        assert cli(*command.split()).status == 0
        with Path(f"extra.{suffix}").open("a") as file:
            file.write(row)
        assert "was changed since" in refused(command)


def test_a_file_that_appears_during_the_work_is_spared(project):
    def model(texts):
        Path("late.md").write_text("# Ours\n")
        return ["good"] * len(texts)

    assert "late.md" in refusal(tipover.replay, model, "suite.jsonl", markdown="late.md")
    assert Path("late.md").read_text() == "# Ours\n" and not list(project.glob(".*.partial"))


def test_githubs_step_summary_is_added_to(cli, refused, project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := project / "step_summary"))
    summary.write_text("# Model checks\n")
    assert cli(*SCAN.split(), "--out", "run", "--markdown", summary).status == 0
    assert cli(*REPLAY.split(), "--markdown", summary).status == 1
    headings = [line.split(":")[0] for line in summary.read_text().splitlines() if line.startswith(("# ", "## "))]
    assert headings == ["# Model checks", "## tipover scan", "## tipover replay"]
    refused(f"{REPLAY} --junit step_summary")


def test_no_file_of_a_models_folder_is_replaced(refused, stored):
    Path("model/README.md").write_text("# Model card\n")
    Path("model/__init__.py").touch()
    for path in files_under("model"):
        refused(f"replay model suite.jsonl --markdown {path}")


def test_all_that_the_first_release_wrote_is_known_for_what_it_is(stored):
    from tipover.features.study.outputs import study_files
    from tipover.writing import kinds
    from tipover.writing.contents import Content
    from tipover.writing.outputs import check_outputs, run_files

    of_models = {"config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", "holdout.jsonl"}
    theirs = {"rows.csv", "dev.csv", ".lock", *of_models}
    for path in files_under("."):
        content = Content(path)
        assert content.is_blank or (kinds.kind_of(content) is None) == (path.name in theirs), path
    check_outputs(study_files(Path("study")), *(run_files(path.parent) for path in stored.rglob("run.sqlite")))
    named = {
        "scan.md": kinds.SCAN_MARKDOWN,
        "compare.md": kinds.COMPARE_MARKDOWN,
        "comparison/comparison.json": kinds.COMPARISON,
        "extra.parquet": kinds.EXTRA_ROWS,
    }
    assert {name: kinds.kind_of(Content(Path(name))) for name in named} == named


def test_commands_write_over_the_first_releases_files(cli, stored):
    # As a formatter would leave it.
    summary = Path("run/summary.json")
    summary.write_text(json.dumps(json.loads(summary.read_text()), sort_keys=True))
    for command in (
        "report run",
        "report study",
        "calibrate study --out calibration",
        "suite run --out suite.jsonl",
        "replay model suite.jsonl --junit replay.xml --markdown replay.md --baseline baseline.json --update-baseline",
    ):
        result = cli(*command.split())
        assert result.status == 0, (command, result)


def test_a_study_its_calibration_and_verify_spare_the_users_files(stored, snapshot):
    from matplotlib.figure import Figure

    config, judges = study_config(), make_judges(Path("judges"))
    verify = [("a nice lid", "a nice lied")], "verified.jsonl"
    for _ in range(2):
        tipover.study(config, "study", progress=False)
        tipover.calibrate("study", "calibration")
        tipover.verify_pairs(*verify, preset="paper", progress=False, **judges)
    written = [path for path in files_under("study") if "models" not in path.parts]
    assert_each_is_spared(written, lambda: refusal(tipover.study, config, "study"), snapshot)
    assert_each_is_spared(
        files_under("calibration"), lambda: refusal(tipover.calibrate, "study", "calibration"), snapshot
    )
    assert_each_is_spared([Path("verified.jsonl")], lambda: refusal(tipover.verify_pairs, *verify), snapshot)
    assert "command uses" in refusal(tipover.verify_pairs, "verified.jsonl", "verified.jsonl")
    assert "holds a study's report" in refusal(tipover.scan, "model", "rows.csv", "study")
    Figure().savefig("calibration/thresholds.png")
    assert "thresholds.png" in refusal(tipover.calibrate, "study", "calibration")
