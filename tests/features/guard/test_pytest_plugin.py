import os
import shutil
import subprocess
import sys

import pytest

import tipover


@pytest.fixture
def run_pytest(tmp_path, home):
    shutil.copy(home / "models.py", tmp_path)
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "test_own.py").write_text(
        "import sys\ndef test_own():\n    print('loaded:', sorted(m for m in sys.modules if m.startswith('tipover')))"
    )

    def run(*arguments, ini="", folder="."):
        (tmp_path / "pytest.ini").write_text(f"[pytest]\n{ini}")
        # Other installed plugins would only slow this down. The name is that of the entry point.
        command = [sys.executable, "-m", "pytest", "-q", "-p", "tipover", *map(str, arguments)]
        environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=tmp_path / folder, env=environment, capture_output=True, text=True)

    return run


def test_unrelated_runs_import_nothing_more(run_pytest, suite):
    output = run_pytest("-s").stdout
    assert "loaded: ['tipover', 'tipover.pytest_plugin']" in output and "1 passed" in output


def test_a_case_is_a_test(run_pytest, suite, brittle):
    result = run_pytest(suite, "--tipover-model", brittle)
    assert result.returncode == 1
    assert "1 failed, 2 passed" in result.stdout and "[-wonderful-]{+wondreful+}" in result.stdout


def test_settings_in_the_configuration_file(run_pytest, suite, brittle, tmp_path):
    tipover.replay(brittle, suite, baseline=tmp_path / "known.json", update_baseline=True)
    ini = "tipover_model = py:models.py:brittle\ntipover_suite = suite.jsonl\ntipover_baseline = known.json"
    assert "3 passed, 1 xfailed" in run_pytest(ini=ini).stdout
    assert "3 passed, 1 xfailed" in run_pytest("-p", "xdist", "-n", "1", ini=ini, folder="tests").stdout
    assert "1 passed in" in run_pytest("tests", ini=ini).stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--tipover-suite=suite.jsonl"], "needs a model"),
        (["--tipover-suite=absent.jsonl"], "not found"),
        (["--tipover-suite=suite.jsonl", "--tipover-model=py:models.py:absent"], "has no 'absent'"),
    ],
)
def test_a_suite_that_cannot_run_fails(run_pytest, suite, arguments, complaint):
    result = run_pytest(*arguments)
    assert result.returncode and complaint in result.stdout + result.stderr
