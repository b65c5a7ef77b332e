"""What a model made of a suite."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from tipover.core.expectations import Expectation
from tipover.core.records import NO_ANSWER, SAME, Answer
from tipover.features.guard.baseline import SIDES
from tipover.features.guard.suite import SuiteCase
from tipover.features.scan.evidence import Ruling

Status = Literal["passed", "fixed", "known", "failed", "unsteady"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`expected` is the case's label as this model spells it. `known` names the texts that the baseline excuses.

    A prediction is None where the model's answers never settled. `error` says why one is NO_ANSWER.
    """

    case: SuiteCase
    expected: str
    prediction: str | None
    variant_prediction: str | None
    #: Whether the variant's answer goes against the case's expectation.
    violated: bool
    known: tuple[str, ...] = ()
    error: str = ""

    @property
    def wrong(self) -> tuple[str, ...]:
        """No answer is a wrong answer."""
        original, variant = SIDES
        lenient = self.case.any_answer and self.variant_prediction != NO_ANSWER
        wrong = {original: self.prediction not in (None, self.expected), variant: self.violated and not lenient}
        return tuple(side for side in SIDES if wrong[side])

    @property
    def unsettled(self) -> tuple[str, ...]:
        answers = (self.prediction, self.variant_prediction)
        return tuple(side for side, answer in zip(SIDES, answers, strict=True) if answer is None)

    @property
    def status(self) -> Status:
        if not set(self.wrong) <= set(self.known):
            return "failed"
        if not set(self.unsettled) <= set(self.known):
            return "unsteady"
        return "known" if self.wrong or self.unsettled else "fixed" if self.known else "passed"

    @property
    def message(self) -> str:
        if self.error:
            return f"the model gave no answer ({self.error})"
        if self.unsettled:
            return f"expected {self.expected}; the model's answer changes from one try to the next"
        wanted = self.expected if self.case.expect == SAME else f"{self.expected}, then {self.case.expect}"
        return f"expected {wanted}; the original got {self.prediction} and the variant {self.variant_prediction}"


def violates(
    expect: Expectation, spelling: Mapping[str, str], label: str, original: Answer | None, variant: Answer | None
) -> bool:
    """The variant is held against `label`, whatever the original got. `spelling` gives this model's label names."""
    if variant is None:
        return False
    before = replace(original, label=label) if original else Answer(label, None, 0.0)
    own = replace(expect, label=spelling.get(expect.label, expect.label)) if expect.label else expect
    return own.is_violated(before, variant)


@dataclass(frozen=True, slots=True, repr=False)
class Replay:
    """True in an `assert` only if it `passed`. It has not while there are `doubts`, even with no failures."""

    model: str
    suite: str
    outcomes: tuple[Outcome, ...]
    seconds: float
    ruling: Ruling

    @property
    def failures(self) -> list[Outcome]:
        """The cases that fail and that the baseline does not excuse, with those whose answers never settled."""
        return [outcome for outcome in self.outcomes if outcome.status in ("failed", "unsteady")]

    @property
    def passed(self) -> bool:
        return self.ruling.outcome == "passed"

    @property
    def doubts(self) -> tuple[str, ...]:
        return self.ruling.doubts

    @property
    def counts(self) -> Counter[Status]:
        return Counter(outcome.status for outcome in self.outcomes)

    @property
    def verdict(self) -> str:
        if self.ruling.outcome == "none":
            return self.ruling.text
        counts = self.counts
        figures = {
            "New failures" if counts["known"] or counts["fixed"] else "Failures": counts["failed"],
            "Known": counts["known"],
            "Newly fixed": counts["fixed"],
            "No answer": sum(bool(outcome.error) for outcome in self.outcomes),
            "Unsteady": counts["unsteady"],
        }
        rest = "".join(f" {title}: {count}." for title, count in figures.items() if count)
        return f"{counts['passed'] + counts['fixed']} of {len(self.outcomes)} cases pass.{rest}"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Replay: {self.verdict}>"
