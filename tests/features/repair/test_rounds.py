from math import comb

import pytest

from tipover.features.repair.rounds import Round, best_round


def kept(*rounds, effect=0.0):
    """Each round is how many of 200 rows it gets right, the rows fixed and introduced, and a shortcut's effect."""
    figures = [(180, 0, 0, effect), *rounds]
    judged = [
        Round(number, 200, right, 100, 50 - fixed + new, {"cue": moved}, {}, 0, fixed, new)
        for number, (right, fixed, new, moved) in enumerate(figures)
    ]
    return best_round(judged, 0.01).number


def test_the_sturdiest_round_that_keeps_its_accuracy_is_kept():
    assert kept((178, 20, 2, 0), (177, 40, 0, 0), (180, 12, 2, 0)) == 1


@pytest.mark.parametrize(("fixed", "introduced", "number"), [(0, 0, 0), (2, 0, 0), (9, 6, 0), (4, 0, 1), (14, 5, 1)])
def test_a_gain_must_be_more_than_chance(fixed, introduced, number):
    assert kept((185, fixed, introduced, 0)) == number


@pytest.mark.parametrize("changed", [6, 12, 25, 40])
def test_a_model_that_is_no_sturdier_is_seldom_kept(changed):
    chance = sum(comb(changed, n) * kept((180, n, changed - n, 0)) for n in range(changed + 1)) / 2**changed
    assert 0.01 < chance < 0.08


def test_unlearning_a_shortcut_counts_unless_more_rows_fail():
    assert kept((180, 3, 5, 0.05), effect=0.8) == 1
    assert kept((180, 0, 12, 0.05), effect=0.8) == 0
    assert kept((180, 3, 3, 0.6), effect=0.8) == kept((180, 3, 3, 0), effect=0.04) == 0
