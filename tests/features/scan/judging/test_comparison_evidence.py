import json

import pytest

import tipover
from tests.features.scan.judging.toys import FLAGS, KEYWORDS, QUICK, TICKETS, Router, named


def renamed(model, billing, shipping):
    return lambda texts: [{billing: reply["billing"], shipping: reply["shipping"]} for reply in model(texts)]


@pytest.fixture
def compare(cli, tickets, tmp_path):
    def run(old, new, *flags):
        files = ("--markdown", tmp_path / "pr.md", "--out", tmp_path / "out")
        result = cli("compare", named(old), named(new), tickets, *FLAGS, *flags, *files)
        return result.status, result.out + result.err, (tmp_path / "pr.md").read_text("utf-8")

    return run


def test_a_model_that_crashes_on_some_rows_is_less_accurate(compare):
    status, *views = compare("sturdy", "crashing")
    assert status == 1 and all("is less accurate" in view for view in views)


def test_each_side_has_its_own_label_map():
    old, new = renamed(Router(), "A", "B"), renamed(Router(KEYWORDS), "B", "A")
    maps = {"old_label_map": "billing=A,shipping=B", "new_label_map": {"billing": "B", "shipping": "A"}}
    assert tipover.compare(old, new, TICKETS, **maps, **QUICK).verdict == "worse"


def test_one_map_that_inverts_a_side_gives_no_verdict(tmp_path):
    old, new = renamed(Router(), "A", "B"), renamed(Router(KEYWORDS), "B", "A")
    with pytest.raises(tipover.TipoverError, match=r"Old: The model is right on 0 of 30.*--old-label-map") as error:
        tipover.compare(old, new, TICKETS, label_map="billing=B,shipping=A", markdown=tmp_path / "pr.md", **QUICK)
    assert error.value.result.verdict == "none"
    assert (tmp_path / "pr.md").read_text("utf-8").startswith("## tipover compare: no verdict")


@pytest.mark.parametrize("sides", [("constant", "brittle"), ("brittle", "constant"), ("inverted", "brittle")])
@pytest.mark.parametrize("labels", [(), ("--no-label",)])
def test_a_constant_side_or_one_under_chance_gives_no_verdict(compare, sides, labels):
    status, terminal, markdown = compare(*sides, *labels)
    assert status == 2 and markdown.startswith("## tipover compare: no verdict")
    assert "more than chance" not in terminal + markdown


def test_models_that_disagree_on_unlabelled_rows_do_not_pass(compare, tmp_path):
    status, *views = compare("sturdy", "inverted", "--no-label")
    assert status == 2 and all("disagree on 30 of 30" in view and "no difference" not in view for view in views)
    assert json.loads((tmp_path / "out/comparison.json").read_text())["verdict"] == "none"


def test_models_that_agree_under_other_names_are_compared():
    new = renamed(Router(KEYWORDS), "LABEL_0", "LABEL_1")
    comparison = tipover.compare(Router(), new, TICKETS, no_label=True, **QUICK)
    assert (comparison.verdict, comparison.disagreement) == ("worse", {"rows": 30, "differ": 0})


def test_a_comparison_that_could_not_have_failed_does_not_pass():
    with pytest.raises(tipover.TipoverError, match="Only 5 seeds were tested on both"):
        tipover.compare(Router(), Router(KEYWORDS), TICKETS[:5], **QUICK)
