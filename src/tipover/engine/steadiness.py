"""Whether a model gives the same answer twice, and alone as in a batch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tipover.core.answers import ask, ask_alone
from tipover.core.classifier import Classifier
from tipover.core.records import Answer, ModelInput

#: Margins that differ by less are taken for the same: float32's last digits change with the batch and the device.
ROUNDING = 0.05
# Beyond this a margin says only that the model is sure, and a probability's last digit moves it a long way.
_SUREST = 7.0


@dataclass(frozen=True, slots=True)
class Steadiness:
    """Each of `texts` was asked in a batch, and then alone several times, for `repeats` answers in all.

    `changed` of those differ from their text's commonest answer, and so do `changed_in_batch` of the batch's.
    `drift` is the widest gap between two margins of one text.
    """

    texts: int = 0
    repeats: int = 0
    changed: int = 0
    changed_in_batch: int = 0
    drift: float = 0.0
    #: Whether a text has got two answers where the batch was not the cause, here or in the search.
    noisy: bool = False

    @property
    def drifts(self) -> bool:
        return self.drift > ROUNDING

    @property
    def steady(self) -> bool:
        return not (self.noisy or self.drifts)


def measure_steadiness(classifier: Classifier, inputs: Sequence[ModelInput], times: int) -> Steadiness:
    """`inputs` are texts that the model has answered."""
    texts = repeats = changed = changed_in_batch = 0
    drift = 0.0
    for text, first in zip(inputs, ask(classifier, inputs, exact=True), strict=True):
        asked = [] if first.error else ask_alone(classifier, [text] * times, [first.label] * times)
        # A fault that passes is no noise.
        if again := [answer for answer in asked if not answer.error]:
            [(usual, count)] = Counter(answer.label for answer in again).most_common(1)
            texts, repeats = texts + 1, repeats + len(again)
            changed += len(again) - count
            changed_in_batch += first.label != usual
            drift = max(drift, *(gap(first.margin, answer.margin) for answer in again))
    return Steadiness(texts, repeats, changed, changed_in_batch, round(drift, 2), noisy=changed > 0)


def gap(first: float, second: float) -> float:
    """How far apart two margins are."""
    return abs(max(-_SUREST, min(_SUREST, first)) - max(-_SUREST, min(_SUREST, second)))


def agree(answers: Sequence[Answer]) -> bool:
    return len({answer.label for answer in answers}) == 1
