import json

import pytest

import tipover
from tipover.core.errors import DataError


def table(ours, theirs):
    sides = {"llm-ablate": ours, "delete": theirs}
    return [
        {"dataset": f"d{i}", "model": "m", "explainer": "occlusion", "operator": operator, "asr_post": rate}
        for operator, rates in sides.items()
        for i, rate in enumerate(rates)
    ]


def compared(ours, theirs):
    [comparison] = tipover.stats(table(ours, theirs)).comparisons
    return comparison


def test_table_4_follows_from_table_3(cli, shared):
    printed = [
        (24, 4.27, 1.48, [1.51, 4.31], 0.0, 0.79, "medium"),
        (24, 2.72, 1.15, [0.61, 2.66], 0.029, 0.60, "medium"),
        (24, 2.72, 2.20, [-0.45, 1.56], 0.634, 0.20, "small"),
        (12, 4.63, 3.91, [0.30, 1.17], 0.005, 0.89, "large"),
        (12, 2.76, 2.67, [-0.22, 0.40], 0.252, 0.16, "negligible"),
    ]
    found = json.loads(cli("stats", shared / "study/table3.csv", "--json").out)
    for own, (n, ours, theirs, ci, p, d_z, size) in zip(found[:5], printed, strict=True):
        assert (own["n"], round(own["p"], 3), round(own["d_z"], 2), own["size"]) == (n, p, d_z, size)
        assert [own["method_mean"], own["baseline_mean"]] == pytest.approx([ours, theirs], abs=0.0051)
        assert [round(end, 2) for end in own["ci"]] == pytest.approx(ci, abs=0.0201)
    ratios = tipover.stats(shared / "study/table3.csv").ratios
    assert [round(ratios[i].ratio, 2) for i in (0, 2)] == [2.30, 1.18]


def test_a_case_worked_by_hand():
    found = compared([2, 4, 6, 8, 10], [1, 2, 3, 4, 5])
    assert (found.difference, found.p, found.size) == (3, 1 / 32, "large")
    assert found.d_z == pytest.approx(3 / 2.5**0.5)
    assert 1 < found.ci[0] < 3 < found.ci[1] < 5
    assert compared([1, 2, 3, 4, 5], [2, 4, 6, 8, 10]).p == 1


@pytest.mark.parametrize(
    ("column", "lower", "higher"), [("operator", "delete", "prefix"), ("explainer", "attention", "occlusion")]
)
def test_two_that_the_paper_does_not_compare_are_tested_both_ways(column, lower, higher):
    names = {"llm-ablate": lower, "delete": higher}
    rows = [
        row | {"operator": "delete", column: names[row["operator"]]} for row in table([1, 2, 3, 4, 5], [2, 4, 6, 8, 10])
    ]
    [found] = tipover.stats(rows).comparisons
    assert (found.method, found.baseline, found.difference, found.p) == (higher, lower, 3, 2 / 32)


def test_ties_do_not_make_four_wins_significant():
    assert compared([1] * 4 + [0] * 20, [0] * 24).p == pytest.approx(1 / 16)


@pytest.mark.parametrize("count", [1, 5, 20])
def test_no_difference_gives_no_nan(count):
    found = compared([0.3] * count, [0.1 + 0.2] * count)
    assert (found.p, found.d_z, found.ci) == (1, None, (0, 0) if count > 1 else None)


def test_a_blank_cell_drops_its_pair_and_is_no_zero(caplog):
    found = compared([5, 7, 9], [1, None, 3])
    assert (found.n, found.method_mean) == (2, 7)
    assert "1 cell with no asr_post" in caplog.text


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (table([1, 2], []), "No two cells"),
        (table([1], [2]) * 2, "twice"),
        (table([1], ["high"]), "Row 2 .* 'high'"),
        (table([1], ["inf"]), "Row 2"),
        ([{"dataset": "d", "model": "m", "explainer": "e", "operator": "o"}], "no column 'asr_post'"),
    ],
)
def test_a_bad_table_is_told(rows, words):
    with pytest.raises(DataError, match=words):
        tipover.stats(rows)
