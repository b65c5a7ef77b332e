"""Paired comparisons between the cells of a study. A pair is two cells that differ only in what is compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

GUIDED, UNGUIDED = "occlusion", "random"
LLM_OPERATORS, RULE_OPERATORS = ("llm-ablate", "llm-inject"), ("delete", "prefix", "random-inject")

_OPERATOR_PAIRS = (("llm-ablate", "delete"), ("llm-inject", "random-inject"), ("llm-inject", "prefix"))
_SIZES = ((0.8, "large"), (0.5, "medium"), (0.2, "small"), (0.0, "negligible"))
#: 200,000 resamples, so that the bounds are steady in their second decimal.
_BLOCKS, _RESAMPLES_A_BLOCK = 40, 5000
_MOST_ENUMERATED = 13
#: Differences are cut to this, or floating point would keep equal ones from tying.
_DECIMALS = 9


class Place(NamedTuple):
    dataset: str
    model: str
    explainer: str
    operator: str


Rates = Mapping[Place, float]
#: A method, its baseline, and their rates in each pair of cells.
_Pairing = tuple[str, str, list[tuple[float, float]]]


@dataclass(frozen=True)
class Contrast:
    """`ci` is a 95% bootstrap interval of `difference`. `p` is Wilcoxon's, for the method being the higher.

    Where neither side was expected to win, the higher one is the method, and `p` is two-sided.
    One pair gives no interval, and differences that are all equal give no `d_z`.
    """

    method: str
    baseline: str
    n: int
    method_mean: float
    baseline_mean: float
    difference: float
    ci: tuple[float, float] | None
    p: float
    d_z: float | None
    size: str | None


@dataclass(frozen=True)
class Ratio:
    """One mean rate over another. `ci` resamples the `n` pairings of a data set and a model."""

    method: str
    baseline: str
    n: int
    method_mean: float
    baseline_mean: float
    ratio: float | None
    ci: tuple[float, float] | None


def compare_cells(rates: Rates) -> list[Contrast]:
    """The paper's five, each other explainer against random, and then the rest among each other. Each needs a pair."""
    expected = [_compare(*pairing) for pairing in _pairings(rates) if pairing[2]]
    return expected + [_compare_either_way(*pairing) for pairing in _open_pairings(rates) if pairing[2]]


def headline_ratios(rates: Rates) -> list[Ratio]:
    """The paper's headline changes the operators and the explainer at once. The others change one at a time."""
    sides = {
        (f"{GUIDED} + LLM operators", f"rule operators, {GUIDED} and {UNGUIDED}"): (
            [(GUIDED, operator) for operator in LLM_OPERATORS],
            [(explainer, operator) for explainer in (GUIDED, UNGUIDED) for operator in RULE_OPERATORS],
        ),
        (f"{GUIDED} + LLM operators", f"{GUIDED} + rule operators"): (
            [(GUIDED, operator) for operator in LLM_OPERATORS],
            [(GUIDED, operator) for operator in RULE_OPERATORS],
        ),
        (f"{GUIDED} + llm-ablate", f"{UNGUIDED} + llm-ablate"): ([(GUIDED, "llm-ablate")], [(UNGUIDED, "llm-ablate")]),
    }
    ratios = []
    for names, (upper, lower) in sides.items():
        means = [
            [np.mean([rates[Place(*block, *cell)] for cell in side]) for side in (upper, lower)]
            for block in sorted({place[:2] for place in rates})
            if all(Place(*block, *cell) in rates for cell in (*upper, *lower))
        ]
        if means:
            ratios.append(_ratio(*names, np.array(means)))
    return ratios


def _pairings(rates: Rates) -> Iterator[_Pairing]:
    for method, baseline in _OPERATOR_PAIRS:
        yield _operators(rates, method, baseline)
    guided = [(GUIDED, operator) for operator in LLM_OPERATORS]
    guided += sorted({place[2:] for place in rates if place.explainer != UNGUIDED} - set(guided))
    for explainer, operator in guided:
        own = [place for place in rates if place[2:] == (explainer, operator)]
        yield f"{explainer} + {operator}", f"{UNGUIDED} + {operator}", _paired(rates, own, explainer=UNGUIDED)


def _open_pairings(rates: Rates) -> Iterator[_Pairing]:
    for pair in combinations(sorted({place.operator for place in rates}), 2):
        if pair not in _OPERATOR_PAIRS and pair[::-1] not in _OPERATOR_PAIRS:
            yield _operators(rates, *pair)
    for one, other in combinations(sorted({place.explainer for place in rates} - {UNGUIDED}), 2):
        yield one, other, _paired(rates, [place for place in rates if place.explainer == one], explainer=other)


def _operators(rates: Rates, method: str, baseline: str) -> _Pairing:
    # The paper compares operators under these two explainers. A table with neither is taken whole.
    usual = [place for place in rates if place.explainer in (GUIDED, UNGUIDED)] or list(rates)
    return method, baseline, _paired(rates, [place for place in usual if place.operator == method], operator=baseline)


def _paired(rates: Rates, places: Sequence[Place], **change: str) -> list[tuple[float, float]]:
    return [(rates[place], rates[other]) for place in sorted(places) if (other := place._replace(**change)) in rates]


def _compare_either_way(one: str, other: str, pairs: Sequence[tuple[float, float]]) -> Contrast:
    if sum(ours - theirs for ours, theirs in pairs) < 0:
        one, other, pairs = other, one, [(theirs, ours) for ours, theirs in pairs]
    found = _compare(one, other, pairs)
    # The data chose the direction, so one side's p would make chance look like a difference twice as often.
    return replace(found, p=min(1.0, 2 * found.p))


def _compare(method: str, baseline: str, pairs: Sequence[tuple[float, float]]) -> Contrast:
    ours, theirs = np.array(pairs).T
    differences = (ours - theirs).round(_DECIMALS)
    d_z = float(differences.mean() / differences.std(ddof=1)) if np.ptp(differences) else None
    return Contrast(
        method=method,
        baseline=baseline,
        n=len(pairs),
        method_mean=float(ours.mean()),
        baseline_mean=float(theirs.mean()),
        difference=float(differences.mean()),
        ci=_interval(_resampled_means(differences)) if len(pairs) > 1 else None,
        p=_wilcoxon(differences),
        d_z=d_z,
        size=None if d_z is None else next(name for least, name in _SIZES if abs(d_z) >= least),
    )


def _wilcoxon(differences: NDArray[np.float64]) -> float:
    """Zeros go first: scipy would count them as pairs, and take the normal curve for a handful of wins."""
    from scipy.stats import PermutationMethod, wilcoxon

    signed = differences[differences != 0]
    if len(signed) < 2:
        return 0.5 if (signed > 0).any() else 1.0
    tied = len(set(abs(signed))) < len(signed)
    enumerated = PermutationMethod(n_resamples=2**_MOST_ENUMERATED)
    method = "auto" if not tied else enumerated if len(signed) <= _MOST_ENUMERATED else "asymptotic"
    return float(wilcoxon(signed, alternative="greater", method=method).pvalue)


def _ratio(method: str, baseline: str, means: NDArray[np.float64]) -> Ratio:
    upper, lower = map(float, means.mean(axis=0))
    uppers, lowers = _resampled_means(means).T
    ci = _interval(uppers / lowers) if len(means) > 1 and lowers.all() else None
    return Ratio(method, baseline, len(means), upper, lower, upper / lower if lower else None, ci)


def _resampled_means(values: NDArray[np.float64]) -> NDArray[np.float64]:
    draws, shape = np.random.default_rng(0), (_RESAMPLES_A_BLOCK, len(values))
    return np.concatenate([values[draws.integers(len(values), size=shape)].mean(axis=1) for _ in range(_BLOCKS)])


def _interval(draws: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)
