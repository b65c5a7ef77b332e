"""Signals, a full disk and a second process, with real processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tipover
from tests.features.scan.toys import Reviewer, assert_whole, outcome, reviews, save, scan, summary_of

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")

HERE = Path(__file__).parent
WAITING_MODEL = """
import os, runpy, sys

reviewer = runpy.run_path({toys!r})["reviewer"]

def classify(texts):
    if len(reviewer.asked) > int(os.environ.get("WAIT_AFTER", 10**9)):
        print("waiting", flush=True)
        sys.stdin.read()
    return reviewer(texts)
"""


def test_a_scan_that_is_killed_or_fills_the_disk_at_any_moment_resumes(tmp_path, unbroken):
    (tmp_path / "rows.json").write_text(json.dumps(unbroken.rows))
    command = [sys.executable, HERE / "accidents.py", tmp_path, tmp_path / "rows.json"]
    environment = os.environ | {"PYTHONHASHSEED": "1", "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == 0, done.stderr
    assert outcome(tmp_path / "unbroken") == unbroken.outcome
    assert done.stderr.count("the disk has room") == 2
    asked = {}
    for name, status in json.loads(done.stdout).items():
        assert status == (2 if name.startswith("full") else -signal.SIGKILL)
        assert_whole(tmp_path / name)
        scan(model := Reviewer(), unbroken.rows, tmp_path / name)
        assert outcome(tmp_path / name) == unbroken.outcome
        assert not list((tmp_path / name).glob(".*.partial"))
        asked[name] = len(model.asked)
    *left, first_page, later_page = asked.values()
    # A finished scan is only asked a sample of its stored texts again.
    assert left[0] == max(left) and len(set(left)) > 4 and left[-2] == left[-1] < 0.11 * unbroken.queries
    assert later_page < first_page == unbroken.queries


def test_a_second_process_is_refused_and_ctrl_c_keeps_what_was_found(cli, tmp_path):
    (tmp_path / "model.py").write_text(WAITING_MODEL.format(toys=str(HERE / "toys.py")))
    data, folder = save(reviews(60), tmp_path / "rows.jsonl"), tmp_path / "run"
    arguments = ["scan", f"py:{tmp_path / 'model.py'}:classify", data, "--operator", "typo", "--operator", "format"]
    assert cli(*arguments, "--out", tmp_path / "whole").status == 0
    whole = summary_of(tmp_path / "whole")
    searched = whole["queries"] - whole["shortcuts"]["queries"]
    with subprocess.Popen(
        [sys.executable, "-m", "tipover", *arguments, "--out", folder],
        env=os.environ | {"WAIT_AFTER": str(searched * 2 // 3), "PYTHONHASHSEED": "2"},
        text=True,
        # A job that a shell starts in the background ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    ) as first:
        assert first.stdout.readline() == "waiting\n"
        for second in (cli(*arguments, "--out", folder), cli("report", folder)):
            assert second.status == 2 and "Another tipover is working" in second.err
        found = tipover.load_run(folder).failures
        first.send_signal(signal.SIGINT)
        out, err = first.communicate(timeout=120)
    assert first.returncode == 130 and "Interrupted" in err and "Traceback" not in err and "cut short" in out
    assert summary_of(folder)["failures"] == len(found) > 0
    assert cli(*arguments, "--out", folder).status == 0
    assert outcome(folder) == outcome(tmp_path / "whole")
