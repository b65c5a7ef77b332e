"""--max-queries: what a seed may spend, so that the cap lasts for all seeds and operators."""

from collections.abc import Sequence
from math import inf

from tipover.core.meter import Meter
from tipover.core.protocols import Operator
from tipover.engine.results import Ration

#: With fewer queries a row, a sample of the rows is searched.
FEWEST_A_ROW = 5
#: Explaining comes with the first pass, and gets this much beside the operators' shares.
_EXPLAINING = 0.25
#: With labels only, most seeds that break at all break in the leading pass, and then cost little more.
_LEAD_WITH_LABELS_ONLY = 2.0
#: The part of their rations that seeds are taken to use, until a pass has shown it; and the least that it is taken for.
_USUAL_USE, _LEAST_USE = 0.7, 0.2
#: Of all that is left, the most that one block is promised. Repeats come on top of a ration.
_MOST_PROMISED = 0.75


class Rationing:
    """What seeds leave of their rations goes to later ones. `kept` queries are for the work after the search."""

    def __init__(self, meter: Meter, passes: Sequence[Sequence[Operator]], kept: float) -> None:
        self._meter, self._passes, self._kept = meter, passes, kept
        self._promised = self._spent_before = 0.0

    def rows(self, usable: int) -> int:
        return int(min(usable, self._meter.cap / FEWEST_A_ROW))

    def begin_pass(self) -> None:
        self._promised, self._spent_before = 0.0, self._meter.spent

    def ration(self, number: int, *, block: int, due: int, rows: int, labels_only: bool) -> Ration:
        """For a `block` of the rows that are `due` for that pass. Later passes have about `rows` each."""
        if self._meter.cap == inf:
            return Ration()
        lead = _LEAD_WITH_LABELS_ONLY if labels_only else 1
        weights = [sum(op.share * (lead if op.leads else 1) for op in operators) for operators in self._passes]
        explaining = _EXPLAINING * sum(weights) * (not labels_only)
        own = weights[number] + explaining * (number == 0)
        use = (self._meter.spent - self._spent_before) / self._promised if self._promised else _USUAL_USE
        left = self._meter.left - self._kept
        a_share = left / (due * own + rows * sum(weights[number + 1 :]))
        total = max(0, min(a_share * own / max(use, _LEAST_USE), _MOST_PROMISED * left / block - 1))
        self._promised += total * block
        return Ration(total * weights[number] / own, int(total / own * _EXPLAINING * sum(weights)))
