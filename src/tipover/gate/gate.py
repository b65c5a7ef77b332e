"""The gate: it finds the rule that covers a variant, and runs that rule's stages."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite, isnan, nan

from tipover.core.protocols import WAITING
from tipover.core.records import Judgement, Variant
from tipover.core.rules import Rule, Stage


@dataclass(frozen=True, slots=True)
class Gate:
    """A variant falls under the first rule that covers it: of its relation's `own`, and then of the `general` ones.

    `credibility` turns the scores of a passed variant into a number from 0 to 1, for ranking. The `last` stages are
    the user's, and run on trusted variants too. A `thorough` gate scores refused variants to the end.
    """

    general: tuple[Rule, ...]
    credibility: Callable[[Variant, dict[str, float]], float]
    own: Mapping[str | None, tuple[Rule, ...]] = field(default_factory=dict)
    last: tuple[Stage, ...] = ()
    thorough: bool = False

    def rule_for(self, variant: Variant) -> Rule:
        if variant.trusted:
            return _TRUSTED
        return next(rule for rule in (*self.own.get(variant.relation, ()), *self.general) if rule.covers(variant))

    def judge(self, variants: Sequence[Variant]) -> list[Judgement]:
        judgements = [Judgement(False, {}, _unfit(variant)) for variant in variants]
        by_rule = defaultdict(list)
        for i, variant in enumerate(variants):
            if not judgements[i].reason:
                by_rule[self.rule_for(variant)].append(i)
        for rule, places in by_rule.items():
            for i, judgement in zip(places, self._apply(rule, [variants[i] for i in places]), strict=True):
                judgements[i] = judgement
        return judgements

    def _apply(self, rule: Rule, variants: list[Variant]) -> list[Judgement]:
        """Each stage runs on what the last one left."""
        reasons = [""] * len(variants)
        scores: list[dict[str, float]] = [{} for _ in variants]
        for stage in (*rule.stages, *self.last):
            due = []
            for i, variant in enumerate(variants):
                if (self.thorough or not reasons[i]) and stage.applies(variant):
                    if why := stage.cannot_judge(variant):
                        reasons[i] = reasons[i] or f"not verified: {why}"
                    else:
                        due.append(i)
            for i, found in zip(due, stage.check.score([variants[i] for i in due]) if due else [], strict=True):
                if WAITING in found:
                    reasons[i] = WAITING
                scores[i] |= {name: float(value) for name, value in found.items() if isfinite(value)}
                objections = (limit.objection(scores[i]) for limit in stage.limits)
                reasons[i] = reasons[i] or next(filter(None, objections), "")
        return [self._conclude(rule, *found) for found in zip(variants, scores, reasons, strict=True)]

    def _conclude(self, rule: Rule, variant: Variant, scores: dict[str, float], reason: str) -> Judgement:
        rounded = {name: round(value, 4) for name, value in scores.items()}
        if reason:
            return Judgement(False, rounded, reason)
        if variant.trusted:
            return Judgement(True, rounded, credibility=rule.trust, trusted=True)
        return Judgement(True, rounded, credibility=rule.trust * self.credibility(variant, scores))


_TRUSTED = Rule("trusted", lambda variant: variant.trusted, (), trust=0.9)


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
