"""Closed pipes and Ctrl-C, in real processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pipes and signals")

TIPOVER = [sys.executable, "-m", "tipover"]
MODEL = "py:models.py:brittle"
PRESS = "import os, signal, time\n\ndef press():\n    os.kill(os.getpid(), signal.SIGINT)\n    time.sleep(1)\n\n"
PRESS_ON_IMPORT = """
import sys

class Finder:
    def find_spec(self, name, *rest):
        if name == {module!r}:
            try:
                press()
            except KeyboardInterrupt:
                os.abort()  # As torch's native code does.

sys.meta_path.insert(0, Finder())
sys.argv[0] = "tipover"
from tipover.cli.main import main
main()
"""
MISHAPS = {
    "swallowed": "try:\n        press()\n    except BaseException:\n        pass\n    time.sleep(300)",
    "disguised": "try:\n        press()\n    except BaseException:\n        raise ImportError('no') from None",
    "in a finaliser": "type('Held', (), {'__del__': lambda self: press()})()\n    time.sleep(300)",
    "on leaving": "import atexit; atexit.register(press)",
}


def run(command, **streams):
    return subprocess.run(
        command,
        text=True,
        timeout=200,
        # A job that a shell starts in the background ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("command", "streams", "files"),
    [
        ("--help", ["stdout"], []),
        ("--version", ["stdout"], []),
        ("data rows.csv", ["stdout"], []),
        ("suite run --out new.jsonl", ["stdout"], ["new.jsonl"]),
        (f"replay {MODEL} suite.jsonl --junit a.xml --markdown a.md", ["stdout"], ["a.xml", "a.md"]),
        (f"scan {MODEL} rows.csv --out new --markdown a.md", ["stderr"], ["new/report.html", "a.md"]),
        (f"compare {MODEL} {MODEL} rows.csv --out new", ["stdout", "stderr"], ["new/comparison.json"]),
    ],
)
def test_a_closed_pipe_gives_141_with_the_files_written(project, closed_pipe, command, streams, files):
    done = run([*TIPOVER, *command.split()], **dict.fromkeys(streams, closed_pipe))
    assert done.returncode == 141, done
    assert "Broken" not in (done.stderr or "") and "Traceback" not in (done.stderr or "")
    assert all(Path(name).stat().st_size for name in files)
    assert "stdout" in streams or "report.html" in done.stdout


@pytest.mark.parametrize("command", ["report nowhere", "scan --no-such-flag"])
def test_an_error_keeps_its_status_when_nobody_reads_it(project, closed_pipe, command):
    assert run([*TIPOVER, *command.split()], stdout=closed_pipe, stderr=closed_pipe).returncode == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_finds_no_room_is_an_error():
    with Path("/dev/full").open("w") as full:
        done = run([*TIPOVER, "--version"], stdout=full)
    assert done.returncode == 2 and "No space" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("error", [BrokenPipeError(32, "Broken pipe"), EOFError()])
def test_another_pipe_or_file_that_ends_is_no_regression(cli, monkeypatch, error):
    def fail(folder):
        raise error

    monkeypatch.setattr("tipover.features.report.write_report", fail)
    result = cli("report", "run")
    assert result.status == 2 and "ended too soon" in result.err


@pytest.mark.parametrize("module", ["typer", "tipover.cli.scan", "numpy"])
def test_ctrl_c_during_an_import(project, module):
    program = PRESS + PRESS_ON_IMPORT.format(module=module)
    done = run([sys.executable, "-c", program, "scan", MODEL, "rows.csv"])
    assert (done.returncode, done.stderr) == (130, "")


def test_ctrl_c_during_an_import_in_the_search_still_writes_the_outputs(project):
    Path("late.py").write_text(PRESS + "press()\n")
    Path("lazy.py").write_text(
        "import sqlite3, time\nfrom pathlib import Path\nfrom models import brittle\n\n"
        "def classify(texts):\n"
        "    if Path('new/run.sqlite').exists():\n"
        "        if sqlite3.connect('new/run.sqlite').execute('SELECT 1 FROM rows WHERE passes > 0').fetchall():\n"
        "            import late\n"
        "            time.sleep(300)\n"
        "    return brittle(texts)\n"
    )
    done = run(
        [*TIPOVER, "scan", "py:lazy.py:classify", "rows.csv", "--out=new", "--operator=typo", "--operator=format"]
    )
    assert done.returncode == 130 and "Traceback" not in done.stderr and "Finished work is kept" in done.stderr
    assert Path("new/failures.jsonl").stat().st_size


@pytest.mark.parametrize("mishap", MISHAPS)
def test_ctrl_c_is_not_lost(project, mishap):
    body = f"def classify(texts):\n    {MISHAPS[mishap]}\n    return ['good'] * len(texts)\n"
    Path("awkward.py").write_text(PRESS + body)
    done = run([*TIPOVER, "replay", "py:awkward.py:classify", "suite.jsonl"])
    assert done.returncode == 130 and "Traceback" not in done.stderr, done
