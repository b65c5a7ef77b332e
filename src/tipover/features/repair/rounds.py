"""The rounds of a repair, and which of them to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import fmean


@dataclass(frozen=True, slots=True)
class Round:
    """A model on the dev rows. Round 0 is the source model.

    It gets `right` of all `rows`. Of the `searched` ones, `failing` are wrong or break: a model gains nothing by
    getting its fragile rows wrong outright. `shortcuts` has the share of answers that each of the source's moves.
    """

    number: int
    rows: int
    right: int
    searched: int
    failing: int
    shortcuts: dict[str, float]
    extra_rows: dict[str, int]
    steps: int

    @property
    def fragility(self) -> float:
        return self.failing / self.searched + fmean(self.shortcuts.values() or [0])

    def keeps_accuracy(self, source: "Round", tolerance: float) -> bool:
        """The tolerance is rounded up to whole rows, or few dev rows would allow no loss at all."""
        return source.right - self.right <= ceil(round(tolerance * self.rows, 6))


def best_round(rounds: Sequence[Round], tolerance: float) -> Round:
    """The least fragile of those that keep their accuracy. A tie goes to the earlier."""
    return min((each for each in rounds if each.keeps_accuracy(rounds[0], tolerance)), key=lambda each: each.fragility)
