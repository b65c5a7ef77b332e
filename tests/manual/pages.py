"""Reading the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
_BLOCK = re.compile(r"(?ms)^```(\w*)\n(.*?)^```")


def prose(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def steps(page):
    """In order: ("python", code, "") and ("sh", command, the output that the page shows for it)."""
    for language, block in _BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            yield language, block, ""
        elif language == "console" and block.startswith("$ "):
            command, _, output = block.removeprefix("$ ").partition("\n")
            yield "sh", command, output
        elif language in ("sh", "console"):
            yield from (("sh", line, "") for line in block.replace("\\\n", "").splitlines() if line)
