import pytest

import tipover

TYPOS = ("--operator", "typo")


def test_the_limit_may_change_on_resuming(cli, brittle, reviews, tmp_path):
    scan = ("scan", brittle, reviews, *TYPOS, "--out", tmp_path / "run", "--markdown", tmp_path / "scan.md")
    over = cli(*scan, "--max-failure-rate", "0.4")
    assert over.status == 1
    assert "12 of 24 seeds break" in over.out and "50.0%, is above the limit of 40%" in over.out
    assert "above the limit" in (tmp_path / "scan.md").read_text()
    assert cli(*scan, "--max-failure-rate", "0.5").status == 0
    assert cli(*scan, "--max-failure-rate", "20").status == 2


def test_python_raises_with_the_run(brittle, sturdy, reviews):
    with pytest.raises(tipover.LimitExceeded) as excess:
        tipover.scan(brittle, reviews, operator=["typo"], max_failure_rate=0, progress=False)
    assert excess.value.run.summary["seeds_failed"] == 12
    assert not tipover.scan(sturdy, reviews, operator=["typo"], max_failure_rate=0, progress=False).failures


@pytest.mark.parametrize("labels", [(), ("--no-label",)])
def test_a_constant_model_does_not_pass(cli, constant, reviews, tmp_path, labels):
    result = cli("scan", constant, reviews, *TYPOS, *labels, "--out", tmp_path, "--max-failure-rate", "1")
    assert result.status == 2 and "same answer" in result.err


@pytest.mark.parametrize("testable", [0, 1])
def test_a_run_that_tested_too_little_does_not_pass(sturdy, testable):
    rows = [("wonderful", "positive")] * testable + [(f"{number} ok", "negative") for number in range(9)]
    with pytest.raises(tipover.TipoverError, match="tested") as error:
        tipover.scan(sturdy, rows, operator=["typo"], max_failure_rate=1, progress=False)
    assert not isinstance(error.value, tipover.LimitExceeded)
