from itertools import pairwise
from random import Random

import pytest
from scipy.stats import binomtest

from tipover.core.intervals import ratio, share
from tipover.features.study.cells import percent_columns
from tipover.report.page import percent


@pytest.mark.parametrize(("count", "total"), [(0, 26), (1, 26), (13, 40), (7, 7)])
def test_seeds_with_one_variant_each_get_wilsons_interval(count, total):
    wilson = binomtest(count, total).proportion_ci(method="wilson")
    assert share(count, total)["ci"] == pytest.approx(list(wilson))
    assert ratio([(1, 1, count), (0, 1, total - count)]) == share(count, total)


@pytest.mark.parametrize("sizes", [[1] * 26, [2] * 26, [8] * 5, [1, 1, 2, 3, 5, 20, 40]])
@pytest.mark.parametrize("clustered", [False, True])
def test_every_further_hit_raises_both_bounds(sizes, clustered):
    owners = [seed for seed, size in enumerate(sizes) for _ in range(size)]
    if not clustered:
        Random(0).shuffle(owners)
    found = [
        ratio([(owners[:hits].count(seed), size, 1) for seed, size in enumerate(sizes)])
        for hits in range(len(owners) + 1)
    ]
    assert all(each["ci"][0] <= each["rate"] <= each["ci"][1] for each in found)
    assert all(old["ci"][0] < new["ci"][0] and old["ci"][1] < new["ci"][1] for old, new in pairwise(found))


@pytest.mark.parametrize("truth", [0.03, 0.1, 0.5])
def test_the_interval_holds_the_truth_when_a_seeds_variants_fall_together(truth):
    chance, held = Random(1), 0
    for _ in range(400):
        sizes = [chance.randint(1, 12) for _ in range(40)]
        low, high = ratio([(size * (chance.random() < truth), size, 1) for size in sizes])["ci"]
        held += low <= truth <= high
    assert held >= 0.92 * 400


def test_no_variant_gives_no_rate():
    assert ratio([]) == ratio([(0, 0, 5)]) == {"rate": None, "ci": None}


def test_a_rate_is_rounded_once():
    for total in range(1, 120):
        for count in range(total + 1):
            # An exact half may go either way.
            if 2000 * count % total:
                shown, measured = f"{100 * count / total:.1f}%", share(count, total)
                assert percent(measured["rate"], 1) == shown
                assert percent(percent_columns("cell", measured)["cell"] / 100, 1) == shown
