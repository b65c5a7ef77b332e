import json

import pytest


@pytest.fixture
def verdict_file(tmp_path):
    def write(verdicts, name="verdicts.json", **other):
        content = {"format": "tipover-verdicts", "format_version": 1, "verdicts": verdicts} | other
        (tmp_path / name).write_text(json.dumps(content))
        return tmp_path / name

    return write
