"""A failure is a flip that repeats, on its own. These queries are not charged to a seed's budget."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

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

    def __init__(self, target: Target, noise: Noise) -> None:
        self._target, self._noise = target, noise
        self._original: list[Answer] = []
        self.queries = 0
        self.problems: Counter[str] = Counter()

    @property
    def gave_up(self) -> bool:
        """The unedited text does not hold its answer, so no flip of it can show anything."""
        return UNDECIDED in self.problems and self._wrong(self._original) >= min(_WRONG_TOO_OFTEN, len(self._original))

    def confirm(self, variant: ModelInput, first: Answer) -> Asking:
        """The variant's own answer if the flip is real, or else None. `first` is what it got in a batch."""
        if not self._noise.noisy:
            # Where a batch sways the model, only answers to the text alone can be held against each other.
            times = 2 if self._noise.drifts else 1
            again = yield from self._ask(variant, times)
            yield from self._ask_original(times)
            if self._noise.drifts:
                self._noise.noisy |= not (agree(again) and agree(self._original))
            else:
                self._noise.noisy |= not agree([first, *again]) or self._wrong(self._original) > 0
            if not self._noise.noisy:
                return self._conclude(again, real=self._wrong(again) > 0 and not self._wrong(self._original))
        return (yield from self._stand_out(variant))

    def _stand_out(self, variant: ModelInput) -> Asking:
        yield from self._ask_original(_ROUNDS)
        needed, answers = _LEAD + self._wrong(self._original), list[Answer]()
        # Until it is wrong often enough, or no longer can be.
        while 0 < needed - self._wrong(answers) <= _ROUNDS - len(answers):
            answers += yield from self._ask(variant, 1)
        return self._conclude(answers, real=self._wrong(answers) >= needed)

    def _conclude(self, answers: list[Answer], *, real: bool) -> Answer | None:
        if real:
            wrong = [answer for answer in answers if answer.label != self._target.label]
            return max(wrong, key=lambda answer: sum(other.label == answer.label for other in wrong))
        shaky = any(self._wrong(own) >= min(_WRONG_TOO_OFTEN, len(own)) > 0 for own in (answers, self._original))
        self.problems[UNDECIDED if shaky else DID_NOT_REPEAT] += 1
        return None

    def _wrong(self, answers: list[Answer]) -> int:
        return sum(answer.label != self._target.label for answer in answers)

    def _ask_original(self, times: int) -> Generator[Ask, list[Any], None]:
        if missing := max(0, times - len(self._original)):
            self._original += yield from self._ask(self._target.seed.model_input(), missing)

    def _ask(self, text: ModelInput, times: int) -> Generator[Ask, list[Any], list[Answer]]:
        self.queries += times
        return (yield Ask(self._target, [text] * times, "alone"))
