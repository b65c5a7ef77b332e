"""The rounds of a repair, and which of them to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean

#: How often a model that is no sturdier may seem so.
_CHANCE = 0.05
#: A shortcut that moves fewer answers than this is not worth another model.
_LEAST_EFFECT = 0.1


@dataclass(frozen=True, slots=True)
class Round:
    """A model on the dev rows. Round 0 is the source model.

    It gets `right` of all `rows`. Of the `searched` ones, `failing` are wrong or break: a model gains nothing by
    getting its fragile rows wrong outright. `fixed` rows fail only with the source, and `introduced` ones only with it.
    `shortcuts` has the share of answers that each of the source's moves.
    """

    number: int
    rows: int
    right: int
    searched: int
    failing: int
    shortcuts: dict[str, float]
    extra_rows: dict[str, int]
    steps: int
    fixed: int = 0
    introduced: int = 0

    @property
    def fragility(self) -> float:
        return self.failing / self.searched + fmean(self.shortcuts.values() or [0])

    def keeps_accuracy(self, source: "Round", tolerance: float) -> bool:
        """The tolerance is rounded up to whole rows, or few dev rows would allow no loss at all."""
        return source.right - self.right <= ceil(round(tolerance * self.rows, 6))

    def is_sturdier(self, source: "Round") -> bool:
        """Clearly fewer rows fail; or a shortcut has lost half of its effect, and no more fail than chance explains."""
        unlearnt = any(old >= max(_LEAST_EFFECT, 2 * self.shortcuts[cue]) for cue, old in source.shortcuts.items())
        return _outnumber(self.fixed, self.introduced) or (unlearnt and not _outnumber(self.introduced, self.fixed))


def best_round(rounds: Sequence[Round], tolerance: float) -> Round:
    """The least fragile of the source and the sturdier rounds that keep its accuracy. A tie goes to the earlier."""
    source = rounds[0]
    fit = (each for each in rounds if each.keeps_accuracy(source, tolerance) and each.is_sturdier(source))
    return min((source, *fit), key=lambda each: each.fragility)


def _outnumber(these: int, those: int) -> bool:
    """A one-sided sign test. Its mid-p form keeps nearest to the stated chance on few rows."""
    from scipy.stats import binom

    return bool(binom.cdf(those, these + those, 0.5) - binom.pmf(those, these + those, 0.5) / 2 < _CHANCE)
