"""The gate: checks give scores, and it holds the limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isfinite, isnan, nan

from tipover.core.protocols import Check
from tipover.core.records import Judgement, Variant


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
    check: Check
    limits: tuple[Limit, ...]
    applies: Callable[[Variant], bool] = lambda variant: True


@dataclass(frozen=True, slots=True)
class Gate:
    """Stages run in order, each on what the last one left. A `thorough` gate scores refused variants too.

    `credibility` turns the scores of a passed variant into a number from 0 to 1, for ranking.
    """

    stages: tuple[Stage, ...]
    credibility: Callable[[Variant, dict[str, float]], float]
    thorough: bool = False

    def judge(self, variants: Sequence[Variant]) -> list[Judgement]:
        reasons = [_unfit(variant) for variant in variants]
        fit = [i for i, reason in enumerate(reasons) if not reason]
        scores: list[dict[str, float]] = [{} for _ in variants]
        for stage in self.stages:
            if due := [i for i in fit if (self.thorough or not reasons[i]) and stage.applies(variants[i])]:
                for i, found in zip(due, stage.check.score([variants[i] for i in due]), strict=True):
                    scores[i] |= {name: float(value) for name, value in found.items() if isfinite(value)}
                    objections = (limit.objection(scores[i]) for limit in stage.limits)
                    reasons[i] = reasons[i] or next(filter(None, objections), "")
        return [
            Judgement(not reason, _rounded(own), reason, 0.0 if reason else self.credibility(variant, own))
            for variant, own, reason in zip(variants, scores, reasons, strict=True)
        ]


def worst(values: Sequence[float], pick: Callable[[Sequence[float]], float], *, default: float) -> float:
    """One score for several places. `min` and `max` alone may pass over a NaN, which must end in a refusal."""
    if any(map(isnan, values)):
        return nan
    return pick(values) if values else default


def _unfit(variant: Variant) -> str:
    text = variant.text
    if not text.strip() or not variant.original.strip():
        return "a text is empty"
    return "nothing changed" if text == variant.original else ""


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in scores.items()}
