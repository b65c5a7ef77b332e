import html
import re

import pytest


@pytest.fixture
def tickets(tmp_path):
    from tests.features.scan.judging.toys import TICKETS, save

    return save(TICKETS, tmp_path / "tickets.jsonl")


@pytest.fixture
def scan_everywhere(cli, tmp_path):
    """Scans through the command, and gives its status with what the terminal, the Markdown and the report's top say."""
    from tests.features.scan.judging.toys import FLAGS

    def run(model, data, *flags, usual=FLAGS):
        result = cli("scan", model, data, *usual, *flags, "--out", tmp_path / "run", "--markdown", tmp_path / "pr.md")
        page = (tmp_path / "run/report.html").read_text("utf-8")
        top = html.unescape(re.sub("<[^>]+>", "", re.search(r'(?s)<section id="verdict".*?<aside', page)[0]))
        return result.status, [result.out + result.err, (tmp_path / "pr.md").read_text("utf-8"), top]

    return run
