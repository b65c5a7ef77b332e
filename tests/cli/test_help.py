import json
import subprocess
import sys

import pytest

from tipover.cli.app import app

HEAVY = {"torch", "transformers", "numpy", "pandas", "scipy", "sklearn", "pyarrow", "httpx", "huggingface_hub", "ray"}
MEASURE = """
import contextlib, json, sys, time

def state():
    return sorted({name.partition(".")[0] for name in sys.modules}), time.process_time()

import tipover
states = [state()]
from tipover.cli.main import main
for arguments in (["--help"], ["scan", "--help"]):
    with contextlib.suppress(SystemExit):
        main(arguments)
    states.append(state())
print(json.dumps(states), file=sys.stderr)
"""


def test_help_and_import_load_no_heavy_library():
    done = subprocess.run([sys.executable, "-c", MEASURE], capture_output=True, text=True, check=True)
    (imported, _), (helped, seconds), (scan_helped, _) = json.loads(done.stderr)
    assert not HEAVY & set(scan_helped) and "markdown_it" not in scan_helped
    assert not {"rich", "pydantic", "regex"} & set(helped) and "typer" not in imported
    # Half a second, on a machine three times slower than a laptop.
    assert seconds < 1.5


@pytest.mark.parametrize("command", [*(c.callback.__name__ for c in app.registered_commands), "review export"])
def test_help_shows_no_python_type(cli, command):
    result = cli(*command.split(), "--help")
    assert result.status == 0 and not any(f"<{kind}>" in result.out for kind in ("bool", "str", "path"))


def test_options_stand_under_their_groups(cli):
    shown = cli("scan", "--help").out
    places = [shown.index(part) for part in ("Arguments:", "--out", "Search:", "--budget", "Data:", "--no-label")]
    assert places == sorted(places)
