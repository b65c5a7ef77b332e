import shutil
import tarfile
from pathlib import Path

import pytest

MODELS = """
def brittle(texts):
    return [{"good": share, "bad": 1 - share} for share in (0.9 if "lovely" in text else 0.2 for text in texts)]
"""
WORDS = {"lovely": "good", "flimsy": "bad"}
THINGS = ("kettle", "ladder", "mirror", "blanket", "basket", "pillow")


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    import tipover

    folder = tmp_path_factory.mktemp("prepared")
    (folder / "models.py").write_text(MODELS)
    rows = [f"The {thing} is {word}.,{label}\n" for thing in THINGS for word, label in WORDS.items()]
    (folder / "rows.csv").write_text("text,label\n" + "".join(rows))
    (folder / "tipover.toml").write_text('operator = ["typo"]\nlanguage = "en"\nshortcuts = "off"\n')
    model, options = f"py:{folder}/models.py:brittle", {"operator": ["typo"], "language": "en", "shortcuts": "off"}
    run = tipover.scan(model, folder / "rows.csv", folder / "run", progress=False, **options)
    assert tipover.make_suite(run, folder / "suite.jsonl").cases
    return folder


@pytest.fixture
def project(prepared, tmp_path, monkeypatch):
    """The current folder, with a function's run and suite. None of it needs a helper model."""
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "project"))
    return Path.cwd()


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The current folder, with all that the first release wrote in samples/make.py."""
    with tarfile.open(Path(__file__).parent / "samples" / "written-by-b075983.tar.xz") as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    monkeypatch.chdir(tmp_path / "stored")
    return Path.cwd()


@pytest.fixture
def snapshot():
    """All that is in a folder, and when each file was written."""

    def take(folder=Path()):
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}

    return take
