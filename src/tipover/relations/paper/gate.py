"""The study's gate: entailment both ways, and the shift in a language model's mean loss."""

from collections.abc import Callable, Sequence
from math import nan

from tipover.core.edits import windows
from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate.gate import Gate, worst
from tipover.gate.routing import ByLanguage
from tipover.helpers.toolkit import Judges, Toolkit

MIN_ENTAILMENT = 0.08
MAX_LOSS_SHIFT = 0.3


def paper_gate(toolkit: Toolkit) -> Gate:
    meaning = Stage(
        ByLanguage(toolkit, WholeEntailment), (Limit("entailment", "the meaning changed", above=MIN_ENTAILMENT),)
    )
    fluency = Stage(
        ByLanguage(toolkit, MeanLossShift), (Limit("loss_shift", "it reads worse", at_most=MAX_LOSS_SHIFT),)
    )
    rule = Rule("paper", lambda variant: True, (meaning, fluency), trust=1.0)
    # Calibrating the thresholds needs both scores of every flip.
    return Gate((rule,), lambda _, scores: scores["entailment"], thorough=True)


class WholeEntailment:
    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        model = self._judges.entailment
        views = [_views(variant, model.fits) for variant in variants]
        found = iter(model.entails([way for own in views for pair in own for way in (pair, pair[::-1])]))
        both_ways = [[next(found) for _ in range(2 * len(own))] for own in views]
        return [{"entailment": worst(own, min, default=nan)} for own in both_ways]


class MeanLossShift:
    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        model = self._judges.fluency
        views = [_views(variant, lambda *texts: all(map(model.fits, texts))) for variant in variants]
        losses = iter(loss.mean for loss in model.losses([text for own in views for pair in own for text in pair]))
        return [{"loss_shift": worst([-next(losses) + next(losses) for _ in own], max, default=nan)} for own in views]


def _views(variant: Variant, fits: Callable[[str, str], bool]) -> list[tuple[str, str]]:
    """The whole texts where the model can read them. Cut, they would hide a late edit and let it pass."""
    whole = (variant.original, variant.text)
    return [whole] if fits(*whole) else windows(variant.original, variant.edits)
