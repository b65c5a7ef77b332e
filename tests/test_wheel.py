"""What a user gets who installs outside the checkout."""

import zipfile
from pathlib import Path

from hatchling.build import build_wheel

ROOT = Path(__file__).parents[1]


def test_the_wheel_has_every_file_of_the_package_and_its_entry_points(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
        [entry_points] = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("/entry_points.txt"))
    files = (path for path in (ROOT / "src" / "tipover").rglob("*") if path.is_file())
    own = [path for path in files if "__pycache__" not in path.parts and not path.name.startswith(".")]
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in own}
    assert "tipover.cli.main:main" in entry_points and "tipover.pytest_plugin" in entry_points
