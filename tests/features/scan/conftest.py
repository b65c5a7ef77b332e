from dataclasses import dataclass

import pytest


@dataclass
class Unbroken:
    rows: list
    outcome: list
    queries: int


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """A scan that nothing interrupted, with several chunks, two passes and rows that are skipped."""
    from tests.features.scan import toys

    rows, model = [*toys.reviews(50), (" ", "good"), ("?!", "bad")], toys.Reviewer()
    run = toys.scan(model, rows, tmp_path_factory.mktemp("unbroken"))
    assert {failure.operator for failure in run.failures} == {"typo", "shout"}
    assert run.summary["triggers"]["words"]
    return Unbroken(rows, toys.outcome(run.folder), len(model.asked))
