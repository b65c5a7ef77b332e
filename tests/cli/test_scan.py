import re
from pathlib import Path

import pytest

from tests.features.scan import toys
from tipover.report import console

MODEL = f"py:{toys.__file__}:reviewer"


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toys.save(toys.reviews(12), Path("rows.jsonl"))


def settings(folder):
    return toys.summary_of(Path(folder))["settings"]


def test_results_go_to_standard_output_and_the_same_command_resumes(cli):
    first, second = (cli("scan", MODEL, "rows.jsonl", "--operator", "typo") for _ in range(2))
    # The second asks a sample again before it trusts the store, and counts those queries too.
    first_said, second_said = (re.sub(r"\d+ queries", "", result.out) for result in (first, second))
    assert (first.status, second.status) == (0, 0) and first_said == second_said
    assert "12 rows: 11 seeds, 1 misclassified" in first.out and "{+" in first.out
    assert "Resuming" in second.err and "Resuming" not in first.err
    assert all(Path("runs/rows", name).is_file() for name in ("run.sqlite", *toys.OUTPUTS))


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ([MODEL, "rows.csv"], r"rows\.csv"),
        ([MODEL, "rows.jsonl", "--text", "body"], r"no column 'body'.*text, label.*--text"),
        (["./models/gone", "rows.jsonl"], r"no model folder \./models/gone\. Check the path"),
        (["py:gone.py:classify", "rows.jsonl"], r"no file gone\.py\. Check the path"),
        ([MODEL, "strange.jsonl"], r"cat.*--label-map"),
        ([MODEL, "rows.jsonl", "--label-map", "good=great"], r"great.*bad"),
        ([MODEL, "rows.jsonl", "--budget", "2"], r"--budget 2 is too small.*8 or more"),
        ([MODEL, "rows.jsonl", "--max-minutes", "soon"], r"--max-minutes can't be 'soon'"),
        ([MODEL, "rows.jsonl", "--operator", "typos"], r"no operator 'typos'.*typo"),
        ([MODEL, "rows.jsonl", "--out", "rows.jsonl"], r"is no writable folder.*Choose another"),
        ([MODEL, "rows.jsonl", "--protect", "re:.+"], r"Nothing was tested.*--protect"),
    ],
)
def test_a_mistake_is_a_short_error_with_status_2(cli, arguments, told):
    toys.save([("A lovely pet", "cat"), ("A flimsy pet", "dog"), ("A pet", "eel")], Path("strange.jsonl"))
    result = cli("scan", *arguments, "--operator", "typo")
    error = result.err[result.err.index("Error: ") :]
    assert (result.status, result.out) == (2, "")
    assert re.search(told, error, re.DOTALL) and len(error.splitlines()) <= 2 and "Traceback" not in result.err


def test_a_fault_of_our_own_is_not_taken_for_a_regression(cli, monkeypatch):
    monkeypatch.setattr("tipover.features.scan.scan.write_outputs", None)
    result = cli("scan", MODEL, "rows.jsonl", "--operator", "typo")
    assert result.status == 2 and "fault in tipover" in result.err


@pytest.mark.parametrize("heading", ["", "\ufeff[scan]\n"])
def test_options_stand_in_tipover_toml_and_flags_win(cli, heading):
    saved = 'operator = ["typo", "format"]\nbudget = 30\nno-label = true\nmax_minutes = 5\n'
    Path("tipover.toml").write_text(heading + saved, "utf-8")
    assert cli("scan", MODEL, "rows.jsonl", "--out", "saved").status == 0
    assert cli("scan", MODEL, "rows.jsonl", "--out", "typed", "--budget", "40", "--operator", "typo").status == 0
    found = [[settings(name)[key] for key in ("budget", "operators", "no_label")] for name in ("saved", "typed")]
    assert found == [[30, ["typo", "format"], True], [40, ["typo"], True]]


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"budgit = 30", "Did you mean 'budget'"),
        (b"budget = ", "tipover.toml can't be used"),
        (b"scan = 3", "tipover.toml can't be used"),
        (b"text = 'caf\xe9'", "tipover.toml can't be used"),
        (b"budget = 'many'", "--budget can't be 'many'"),
    ],
)
def test_a_wrong_tipover_toml_is_explained(cli, content, told):
    Path("tipover.toml").write_bytes(content)
    result = cli("scan", MODEL, "rows.jsonl")
    assert result.status == 2 and told in result.err and "Traceback" not in result.err


NOISE = "[/bold][red]:smile: \x1b[2J\x1b]0;title\x07\x9b\r\u202e"
NOISY_MODEL = f"""
def classify(texts):
    if any("teapot" in text for text in texts):
        raise ValueError({NOISE!r})
    return [("good" if "lovely" in text else "bad") + {NOISE!r} + "." for text in texts]
"""


def test_texts_labels_names_and_errors_stay_text_in_a_terminal(cli, monkeypatch):
    for stream in (console.out, console.err):
        monkeypatch.setattr(stream, "_force_terminal", True)
    assert console.out.is_terminal
    Path("model.py").write_text(NOISY_MODEL, "utf-8")
    rows = [(f"A lovely {thing} {NOISE}.", None) for thing in (*toys.THINGS, "teapot")]
    data = toys.save(rows, Path("[red]\x1b[2J.jsonl"))
    result = cli("scan", "py:model.py:classify", data, "--operator", "typo")
    missing = cli("scan", MODEL, data, "--text", NOISE)
    assert (result.status, missing.status) == (0, 2)
    for shown in (result.out, result.err, missing.err):
        assert "[/bold][red]:smile:" in shown and r"\x1b[2J" in shown
        assert not any(code in shown for code in ("\x1b[2J", "\x1b]", "\x07", "\x9b", "\u202e"))
