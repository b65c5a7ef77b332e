"""Installs the oldest release that pyproject.toml allows of every dependency, and runs the tests on those.

    python scripts/test-lower-bounds.py [--env DIR] [--install-only] [PYTEST ARGUMENTS]

Use the oldest Python that tipover supports: old releases have no wheels for a new one. On Linux the oldest torch
brings its CUDA libraries, about 3 GB. The environment is kept, so a second run installs only what has changed.
"""

import argparse
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
#: Only the newest typer prints help without importing a Markdown parser. An older one works, a little slower.
NEEDS_THE_NEWEST = "tests/cli/test_help.py::test_help_and_import_load_no_heavy_library"


def oldest(requirement):
    """An exact pin, so that a bound which can't be installed beside the others is an error."""
    bound = re.fullmatch(r"([\w.\[\]-]+)>=([\w.]+)(,<[\w.]+)?", requirement)
    if bound is None:
        sys.exit(f"{requirement} has no lower bound. Write it as NAME>=VERSION in pyproject.toml.")
    return f"{bound[1]}=={bound[2]}"


def pins():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "dev"]
    requirements = [name for names in (project["dependencies"], *extras) for name in names]
    return [oldest(name) for name in requirements if not name.startswith("tipover[")]


def run(*command):
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], allow_abbrev=False)
    parser.add_argument("--env", type=Path, default=ROOT / ".venv" / "lower-bounds")
    parser.add_argument("--install-only", action="store_true")
    arguments, for_pytest = parser.parse_known_args()

    python = arguments.env.resolve() / "bin" / "python"
    if not python.exists():
        venv.create(arguments.env, with_pip=True)
    run(python, "-m", "pip", "install", "--quiet", "uv")
    run(python, "-m", "uv", "pip", "install", "--python", python, "--editable", ".[dev]", *pins())
    if not arguments.install_only:
        run(python, "-m", "pytest", "--deselect", NEEDS_THE_NEWEST, *for_pytest)


if __name__ == "__main__":
    main()
