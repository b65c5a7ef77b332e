from pathlib import Path
from xml.etree import ElementTree

import pytest

import tipover
from tests.features.scan.judging.toys import KEYWORDS, Router, always, named, scan, slips_now_and_then

ONE_LABEL = Path(__file__).with_name("samples") / "suite-1.jsonl"


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    run, path = scan(Router(KEYWORDS)), tmp_path_factory.mktemp("suite") / "suite.jsonl"
    assert {failure.label for failure in run.failures} == {"billing"}
    tipover.make_suite(run, path)
    return path


@pytest.mark.parametrize("fault", [always(2), always(-2), lambda text, margin, batch: len(text) / 10])
def test_a_model_with_one_answer_fails_a_suite_whose_failures_have_one_label(suite, tmp_path, fault):
    baseline = tmp_path / "baseline.json"
    assert tipover.replay(Router(KEYWORDS), suite, baseline=baseline, update_baseline=True)
    assert tipover.replay(Router(), suite)
    assert tipover.replay(Router(fault=fault), suite).failures
    assert tipover.replay(Router(fault=fault), suite, baseline=baseline).failures


def test_a_suite_that_cannot_tell_gives_no_verdict_anywhere(cli, tmp_path):
    files = ("--junit", tmp_path / "junit.xml", "--markdown", tmp_path / "pr.md")
    result = cli("replay", named("constant"), ONE_LABEL, *files)
    [error] = ElementTree.parse(tmp_path / "junit.xml").findall(".//error")
    markdown = (tmp_path / "pr.md").read_text()
    assert result.status == 2 and markdown.startswith("## tipover replay: no verdict")
    assert all("Add a case of another label" in view for view in (result.err, error.get("message"), markdown))
    assert not tipover.replay(named("constant"), ONE_LABEL)
    assert cli("replay", named("sturdy"), ONE_LABEL, *files).status == 0


def test_answers_that_never_settle_do_not_pass(suite):
    def toss(text, margin, batch, coin=slips_now_and_then(0.5)):  # noqa: B008
        return coin(text, margin, batch) if "Monday" in text else margin

    result = tipover.replay(Router(fault=toss), suite)
    assert not result.passed and "change from one try to the next" in result.doubts[0]


def test_a_model_that_goes_down_is_an_error_and_leaves_no_verdict(suite, tmp_path):
    def down(text, margin, batch):
        if len(model.asked) > 20:
            raise ConnectionError("refused")
        return margin

    model, junit = Router(fault=down), tmp_path / "junit.xml"
    assert tipover.replay(Router(), suite, junit=junit)
    with pytest.raises(tipover.TipoverError, match="refused"):
        tipover.replay(model, suite, junit=junit)
    assert ElementTree.parse(junit).getroot().get("errors") == "1"
