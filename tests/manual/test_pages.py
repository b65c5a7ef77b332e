"""What the pages name must exist: files, headings, commands and flags."""

import re
import runpy
import shlex

import pytest
import typer

from tests.manual.pages import DOCS, PAGES, ROOT, prose, steps
from tipover.cli.app import app

REFERENCE = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
FLAGS = {
    name: {flag for parameter in command.params for flag in parameter.opts}
    for name, command in REFERENCE["commands"](typer.main.get_command(app))
}


def name_of(page):
    return str(page.relative_to(ROOT))


def leads_somewhere(path, anchor):
    if not (anchor and path.exists()):
        return path.exists()
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_that_of_the_code():
    assert REFERENCE["PAGE"].read_text("utf-8") == REFERENCE["render"](), "Run scripts/reference.py."


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    assert not [link for link in links if not leads_somewhere(page.parent / (link[0] or page.name), link[1])]


def test_pages_that_the_code_names_exist():
    files = [file for folder in ("src", "benchmarks", "scripts", "configs") for file in (ROOT / folder).rglob("*")]
    texts = (file.read_text("utf-8") for file in files if file.suffix in (".py", ".html", ".js", ".toml", ".sh"))
    named = {link for text in texts for link in re.findall(r"\bdocs/([\w/-]+\.md)#?([\w-]*)", text)}
    assert named and not [link for link in named if not leads_somewhere(DOCS / link[0], link[1])]


def test_the_index_lists_every_page():
    listed = re.findall(r"\]\(([\w-]+\.md)", prose(DOCS / "README.md"))
    assert {page.name for page in DOCS.glob("*.md")} == {*listed, "README.md"}


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_exist_and_take_their_flags(page):
    shown = [code for kind, code, _ in steps(page) if kind == "sh"] + re.findall(r"`([^`\n]+)`", prose(page))
    for line in (line for line in shown if re.match(r"tipover [a-z]", line)):
        takers = [flags for name, flags in FLAGS.items() if line.startswith(name) or name.startswith(line)]
        given = {word.partition("=")[0] for word in shlex.split(line, comments=True) if word.startswith("--")}
        assert any(given <= {*flags, "--help"} for flags in takers), line


@pytest.mark.parametrize("page", [page for page in PAGES if page.name != "benchmarks.md"], ids=name_of)
def test_flags_in_the_text_exist(page):
    named = set(re.findall(r"`(--(?!tipover-)[a-z][a-z-]*)", prose(page)))
    assert not named - {"--help", "--flags"}.union(*FLAGS.values())
