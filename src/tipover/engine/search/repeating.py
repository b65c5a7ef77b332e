"""A failure is a flip that repeats, on its own. These queries are not charged to a seed's budget."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from tipover.core.expectations import Expectation
from tipover.core.protocols import Target
from tipover.core.records import Answer, ModelInput
from tipover.engine.results import DID_NOT_REPEAT, UNDECIDED
from tipover.engine.search.lockstep import Ask
from tipover.engine.steadiness import agree

# A noisy model is asked each text 12 times, and the variant must be wrong 8 times more often than the original.
# If the edit makes no difference, that happens less than once in a thousand, however strong the noise.
_ROUNDS, _LEAD = 12, 8
#: A text that is wrong this often without standing out might well be a failure of the same model without its noise.
_WRONG_TOO_OFTEN = 4

Asking = Generator[Ask, list[Any], Answer | None]


@dataclass(slots=True)
class Noise:
    """What a worker knows of its model. Any of its searches may find that the model is `noisy`."""

    drifts: bool = False
    noisy: bool = False


class Repeater:
    """Asks about one seed's flips again. A steady model is asked each flip once more, and the original once."""

    def __init__(self, target: Target, expect: Expectation, noise: Noise) -> None:
        self._target, self._expect, self._noise = target, expect, noise
        self._original: list[Answer] = []
        #: How many of those answers were off, as a variant's would have to be.
        self._slips = 0
        self.problems: Counter[str] = Counter()

    @property
    def gave_up(self) -> bool:
        """The unedited text does not hold its answer, so no flip of it can show anything."""
        return UNDECIDED in self.problems and self._slips >= min(_WRONG_TOO_OFTEN, len(self._original))

    def confirm(self, variant: ModelInput, before: Answer, first: Answer) -> Asking:
        """The variant's own answer if the flip is real, or else None. `first` is what it got in a batch."""
        if not self._noise.noisy:
            # Where a batch sways the model, only answers to the text alone can be held against each other.
            times = 2 if self._noise.drifts else 1
            again = yield from self._ask(variant, times)
            yield from self._ask_original(before, times)
            if self._noise.drifts:
                self._noise.noisy |= not (agree(again) and agree(self._original))
            else:
                self._noise.noisy |= not agree([first, *again]) or self._slips > 0
            if not self._noise.noisy:
                wrong = self._wrong(before, again)
                return self._conclude(wrong, len(again), real=bool(wrong) and not self._slips)
        return (yield from self._stand_out(variant, before))

    def _stand_out(self, variant: ModelInput, before: Answer) -> Asking:
        yield from self._ask_original(before, _ROUNDS)
        needed, wrong, asked = _LEAD + self._slips, list[Answer](), 0
        # Until it is wrong often enough, or no longer can be.
        while 0 < needed - len(wrong) <= _ROUNDS - asked:
            wrong += self._wrong(before, (yield from self._ask(variant, 1)))
            asked += 1
        return self._conclude(wrong, asked, real=len(wrong) >= needed)

    def _conclude(self, wrong: list[Answer], asked: int, *, real: bool) -> Answer | None:
        if real:
            return max(wrong, key=lambda answer: sum(other.label == answer.label for other in wrong))
        counts = ((len(wrong), asked), (self._slips, len(self._original)))
        shaky = any(off >= min(_WRONG_TOO_OFTEN, total) > 0 for off, total in counts)
        self.problems[UNDECIDED if shaky else DID_NOT_REPEAT] += 1
        return None

    def _wrong(self, before: Answer, answers: list[Answer]) -> list[Answer]:
        return [answer for answer in answers if self._expect.is_violated(before, answer)]

    def _is_off(self, before: Answer, again: Answer) -> bool:
        """An expectation of change is violated by the unedited text itself, which says nothing of noise."""
        violated = self._expect.is_violated(before, again) and not self._expect.is_violated(before, before)
        return violated or again.label != before.label

    def _ask_original(self, before: Answer, times: int) -> Generator[Ask, list[Any], None]:
        if missing := max(0, times - len(self._original)):
            self._original += yield from self._ask(self._target.seed.model_input(), missing)
            self._slips = sum(self._is_off(before, again) for again in self._original)

    def _ask(self, text: ModelInput, times: int) -> Generator[Ask, list[Any], list[Answer]]:
        return (yield Ask(self._target, [text] * times, "alone"))
