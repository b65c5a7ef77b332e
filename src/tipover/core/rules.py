"""Rules of validity: which checks an edit of some kind must pass. Checks give scores, and limits judge them."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from tipover.core.protocols import Check
from tipover.core.records import Variant


@dataclass(frozen=True, slots=True)
class Limit:
    """The score passes when `above < score <= at_most`. `reason` says what a miss means."""

    score: str
    reason: str
    above: float = -inf
    at_most: float = inf

    def objection(self, scores: dict[str, float]) -> str:
        if self.score not in scores:
            return f"not verified: there is no {self.score} score"
        value = scores[self.score]
        if self.above < value <= self.at_most:
            return ""
        if (self.above, self.at_most) in ((0, inf), (-inf, 0)):
            return self.reason
        bound = f"not above {self.above:g}" if value <= self.above else f"above {self.at_most:g}"
        return f"{self.reason} ({self.score} {value:.2f}, {bound})"


@dataclass(frozen=True, slots=True)
class Stage:
    """`cannot_judge` says why the check is blind to a variant, such as for its language. That is a refusal."""

    check: Check
    limits: tuple[Limit, ...]
    applies: Callable[[Variant], bool] = lambda variant: True
    cannot_judge: Callable[[Variant], str] = lambda variant: ""


@dataclass(frozen=True, slots=True)
class Rule:
    """A kind of edit. `covers` tells it by the edits themselves and by the evidence that comes with them.

    `trust` is how readily a reader accepts that kind, from 0 to 1, before its scores are known. An `evident` kind
    is told even in a pair that claims no relation.
    """

    name: str
    covers: Callable[[Variant], bool]
    stages: tuple[Stage, ...]
    trust: float
    evident: bool = False
