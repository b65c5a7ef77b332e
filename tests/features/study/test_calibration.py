import numpy as np
import pytest

from tipover.features.study.calibration import ScoredFlip, calibrate_flips

PAPER = {"entailment": 0.08, "loss_shift": 0.3}


def flips(entailments, shifts):
    return [ScoredFlip("delete", {"entailment": e, "loss_shift": s}) for e, s in zip(entailments, shifts, strict=True)]


def test_the_knees_are_where_the_curves_bend():
    # Most flips lie below 0.2 and below 0.75; the rest are spread thinly.
    entailments = [*np.linspace(0, 0.2, 400), *np.linspace(0.2, 1, 100)]
    shifts = [*np.linspace(-0.2, 0.75, 450), *np.linspace(0.75, 3, 50)]
    found = calibrate_flips(flips(entailments, shifts))

    assert found.thresholds == pytest.approx({"entailment": 0.2, "loss_shift": 0.75})
    assert all(curve.ci[0] <= curve.knee <= curve.ci[1] for curve in found.curves if curve.operator == "all")
    assert [found.passes(flip) for flip in flips([0.2, 0.21, 0.21], [0, 0.75, 0.76])] == [False, True, False]
    assert not found.passes(ScoredFlip("delete", {"entailment": 1}))


@pytest.mark.parametrize(
    ("given", "note"),
    [
        ([], "too few"),
        (flips([0.01] * 20 + [0.9], [0] * 21), "too few"),
        (flips(np.random.default_rng(0).uniform(0, 1, 300), np.random.default_rng(1).uniform(-1, 3, 300)), "no knee"),
        (flips([0] * 200, [9] * 200), "no knee"),
    ],
)
def test_without_a_knee_the_defaults_are_kept(given, note):
    found = calibrate_flips(given)
    assert found.thresholds == PAPER
    assert all(note in curve.note and curve.knee is None for curve in found.curves)
