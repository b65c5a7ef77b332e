"""The tutorial and the task pages, followed as they are written."""

import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

import tipover
from tests.manual.pages import DOCS, steps

#: Operators that need no large helper model stand in for the default ones.
QUICK = 'operator = ["typo"]\nlimit = 24\nbudget = 30\nshortcuts = "off"\n'


def wording(text):
    """Numbers move with the hardware, and line breaks with the terminal."""
    return " ".join(re.sub(r"[\d.,]*\d", "0", text).split())


@pytest.fixture
def follow(cli, monkeypatch):
    def run(page):
        for kind, code, shown in steps(DOCS / page):
            if kind == "python" and (name := re.match(r"# (\w+\.py)\n", code)):
                Path(name[1]).write_text(code)
            elif kind == "python":
                exec(code, {})
            else:
                run_command(code, shown)

    def run_command(line, shown):
        match shlex.split(line, comments=True):
            case ["tipover", *arguments]:
                result = cli(*arguments)
                status = re.search(r"# exits with status (\d)", line)
                assert result.status == (int(status[1]) if status else 0), (line, result)
                printed = wording(result.out)
                # Which failures are shown as examples depends on the search.
                told = [wording(own) for own in shown.splitlines() if not re.search(r"→|\[-|: expected ", own)]
                assert not [own for own in told if own not in printed], (line, result.out)
            case ["python", script]:
                runpy.run_path(script)
            case ["cd", folder]:
                monkeypatch.chdir(folder)
                Path("tipover.toml").write_text('operator = ["rephrase"]\n')
            case ["cp", *_] as words:
                subprocess.run(words, check=True)
            case words:
                assert words[:2] == ["pip", "install"], line

    return run


@pytest.fixture(scope="module")
def tickets(tmp_path_factory):
    folder = shutil.copytree(DOCS / "tutorial", tmp_path_factory.mktemp("manual") / "tickets")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        runpy.run_path("train.py")
    (folder / "tipover.toml").write_text(QUICK)
    return folder


def test_the_tutorial(follow, tmp_path, monkeypatch):
    shutil.copytree(DOCS / "tutorial", tmp_path / "clone" / "docs" / "tutorial")
    monkeypatch.chdir(tmp_path / "clone")
    follow("tutorial.md")
    assert Path("runs/typos/report.html").exists() and Path("replay.xml").exists()
    assert "rephrase" in Path("suite.jsonl").read_text()


@pytest.mark.parametrize(
    ("page", "out", "holds"),
    [
        ("operators.md", "protected", lambda run: run.failures and all("refund" not in f.words for f in run.failures)),
        ("slices.md", "slices", lambda run: set(run.summary["slices"]["channel"]) == {"chat", "email"}),
        ("bias.md", "bias", lambda run: len(run.summary["groups"]) > 50),
        ("cost.md", "capped", lambda run: 0 < run.summary["queries"] <= 1000),
        ("shortcuts.md", "shortcuts", lambda run: any(shortcut.confirmed for shortcut in run.shortcuts)),
    ],
    ids=lambda value: value if str(value).endswith(".md") else "",
)
def test_a_task_page(follow, tickets, monkeypatch, page, out, holds):
    monkeypatch.chdir(tickets)
    follow(page)
    assert holds(tipover.load_run(f"runs/{out}"))


def test_the_page_on_data(follow, tickets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tickets / "dev.csv", tmp_path)
    follow("data.md")


def example(page, holding):
    [code] = (code for _, code, _ in steps(DOCS / page) if holding in code)
    return code


def test_the_reports_remedy_mends_most_failures(follow, tickets, monkeypatch):
    monkeypatch.chdir(tickets)
    bare = tipover.scan("model.skops", "dev.csv", "runs/dev", **tomllib.loads(QUICK))
    follow("report.md")
    assert tipover.load_run("runs/mended").summary["seeds_failed"] < bare.summary["seeds_failed"] / 2


def test_a_function_and_an_object_are_models(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dev.csv").write_text("text,label\nThe lamp is good,positive\nThe lamp is broken,negative\n")
    Path("tipover.toml").write_text(QUICK)
    Path("model.py").write_text(example("models.md", "# model.py"))
    assert "1 of 2 seeds break" in cli(*example("models.md", "py:model.py").split()[1:]).out
    names = {"tipover": SimpleNamespace(scan=partial(tipover.scan, operator="typo", progress=False))}
    exec(example("models.md", "class Rules"), names)
    assert names["run"].summary["seeds_failed"] == 1


def test_an_operator_that_sees_the_model():
    exec(example("extending.md", "class Stretch"), names := {"tipover": tipover})
    seen = []

    def model(texts):
        seen.extend(texts)
        return [{"yes": (share := 0.9 if "good" in text else 0.6), "no": 1 - share} for text in texts]

    tipover.scan(model, ["The lamp is good"], operator=names["Stretch"], shortcuts=False, progress=False)
    assert "The lamp is so good" in seen


def test_normalising_closes_some_of_the_holes_that_evasion_finds(follow, tickets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Billing tickets play the spam.
    for source, name in (("train.csv", "train.csv"), ("dev.csv", "messages.csv")):
        rows = (tickets / source).read_text().replace(",billing", ",spam")
        Path(name).write_text(re.sub(",(account|delivery)", ",ham", rows))
    runpy.run_path(str(tickets / "train.py"))
    Path("model.skops").rename("filter.skops")
    Path("tipover.toml").write_text(QUICK)
    follow("evasion.md")
    bare, guarded = (tipover.load_run(f"runs/{name}").summary["normalising"] for name in ("spam", "guarded"))
    closed = [sum(trick["closed"] for trick in run["tricks"].values()) for run in (bare, guarded)]
    assert closed[0] > closed[1] == 0
