import pytest

from tipover.features.guard.paired import paired_shares


def table(both, only_old, only_new, neither):
    kinds = {(True, True): both, (True, False): only_old, (False, True): only_new, (False, False): neither}
    return paired_shares(kind for kind, count in kinds.items() for _ in range(count))


@pytest.mark.parametrize(
    ("only_old", "only_new", "p"), [(4, 0, 0.125), (0, 6, 0.0312), (9, 1, 0.0215), (0, 0, 1), (3, 3, 1)]
)
def test_p_is_exact_and_ignores_ties(only_old, only_new, p):
    found = table(20, only_old, only_new, 20)
    assert (found["p"], found["significant"]) == (p, p < 0.05)


def test_the_interval_covers_the_true_difference():
    import numpy as np

    draws = np.random.default_rng(0).multinomial(60, [0.3, 0.2, 0.05, 0.45], 600)
    bounds = [table(*map(int, draw))["difference"]["ci"] for draw in draws]
    assert 0.93 < np.mean([low <= -0.15 <= high for low, high in bounds]) < 0.98


def test_no_rows_give_no_rate():
    assert table(0, 0, 0, 0)["difference"] == {"rate": None, "ci": None}
