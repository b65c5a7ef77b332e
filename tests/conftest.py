import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from tipover.cli.main import main


@pytest.fixture(scope="session")
def shared():
    """The folder of real data sets, which is not part of the project."""
    folder = Path(os.environ.get("TIPOVER_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data sets: set TIPOVER_SHARED to their folder")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps the tests out of the user's reply cache. The hub's cache follows the same variable, and must stay."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs the command in this process: cli("scan", model, data)."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def toolkit():
    """The real default helper models, loaded once."""
    from tipover.features.scan.planning import make_toolkit

    return make_toolkit({})
