"""What to do about a finding, and how far that is known to help."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal

from tipover.core.records import SAME, Failure
from tipover.core.relation import COUNTS_WORDS, FINE_TUNABLE, Relation
from tipover.data.source import counted
from tipover.features.scan.remedies import Remedy, Result

Basis = Literal["tried", "benchmarked", "untested", "ruled out"]

#: A remedy is advised if it mends this share of the failures, and loses no more than this share of the rows.
_LEAST_MENDED, _MOST_LOST = 0.5, 0.01
_MOSTLY = 0.75
BY_SPREADING = (
    "Train again with such cues spread over all labels alike: take them out of each training row, "
    "and put in those of a random other row."
)
_FOR_A_PROMPT = "Put a few of these texts into the prompt with their right labels, and `tipover compare` both prompts."


@dataclass(frozen=True, slots=True)
class Advice:
    """Its `basis` is this scan, which "tried" it or "ruled out" it, a benchmark on other models, or nothing.

    In `text`, commands stand in backticks. It holds none of the user's words, which `code` may.
    """

    text: str
    basis: Basis = "untested"
    code: str = ""

    def __str__(self) -> str:
        return f"{self.text} ({self.heading}.)"

    @property
    def heading(self) -> str:
        return {
            "tried": "Tried in this scan",
            "benchmarked": "Helped on benchmarks",
            "untested": "Untested advice",
            "ruled out": "Tried, but no cure by itself",
        }[self.basis]


class Adviser:
    def __init__(self, model: Mapping[str, Any], relations: Mapping[str, Relation], results: Sequence[Result]) -> None:
        self._relations, self._results = relations, results
        self._is_prompted = model.get("kind") == "prompted"
        self._kind = COUNTS_WORDS if model.get("features") == "words" else ""
        self._kind = FINE_TUNABLE if model.get("kind") in ("transformers", "generative") else self._kind

    def on_failures(self, failures: Sequence[Failure], otherwise: str) -> tuple[Advice, ...]:
        """The best first. If they are mostly of one relation, what helps against it stands for `otherwise`."""
        [(name, count)] = Counter(failure.relation for failure in failures).most_common(1)
        relation, own = self._relations[name], None
        if count >= _MOSTLY * len(failures) and all(failure.expect == SAME for failure in failures):
            own = dict(relation.advice_for).get(self._kind)
        usual = Advice(own, "benchmarked") if own else self.untested(otherwise)
        ids = {failure.id for failure in failures}
        results = [result for result in self._results if 2 * len(ids.intersection(result.tried)) >= len(ids)]
        if not results:
            return (usual,)
        tried = min((_judged(result, ids) for result in results), key=lambda advice: advice.basis != "tried")
        return (tried, usual) if tried.basis == "tried" and not relation.adversarial else (usual, tried)

    def on_cue(self, remedy: Remedy) -> tuple[Advice, ...]:
        usual = Advice(BY_SPREADING, "benchmarked") if self._kind == COUNTS_WORDS else self.untested(BY_SPREADING)
        if not (result := next((result for result in self._results if result.remedy == remedy), None)):
            return (usual,)
        if _is_cheap(result):
            text = f"{_action(result)} before the model, so that there is nothing to lean on. {_cost(result)}"
            return Advice(text, "tried", result.remedy.code), usual
        return usual, Advice(f"{_action(result)} before the model. {_cost(result)}", "ruled out")

    def untested(self, text: str) -> Advice:
        """A prompted model is not trained."""
        return Advice(_FOR_A_PROMPT if self._is_prompted else text)


def _judged(result: Result, ids: set[str]) -> Advice:
    mended = len(ids.intersection(result.mended))
    mends = f"That mends {mended:,} of {counted(len(ids), 'failure')}."
    text = f"{_action(result)} before the model. {mends} {_cost(result)}"
    helps = mended >= _LEAST_MENDED * len(ids) and _is_cheap(result)
    return Advice(text, "tried", result.remedy.code) if helps else Advice(text, "ruled out")


def _is_cheap(result: Result) -> bool:
    """Where many answers change, the losses and gains may only happen to cancel, so a standard error is added."""
    net, allowed = result.lost - result.gained, _MOST_LOST * result.rows
    return net <= allowed and net + sqrt(result.lost + result.gained) <= 2 * allowed


def _action(result: Result) -> str:
    steps, cues = result.remedy.steps, result.remedy.remove
    if cues or set(steps) <= {"tags", "headings"}:
        return f"Strip {' and '.join([*steps, *['these cues' if cues[1:] else 'this cue'] * bool(cues)])}"
    return {
        "disguises": "Undo disguises",
        "unicode": "Use plain quotes, dashes and widths",
        "spelling": "Correct the spelling",
        "punctuation": "Strip punctuation",
        "spacing": "Tidy the spacing",
        "case": "Lower the case",
    }[steps[0]]


def _cost(result: Result) -> str:
    rows = counted(result.rows, "unedited row")
    if not result.labelled:
        return f"It changes the answer to {result.lost or 'none'} of {rows}, which have no labels."
    if not (result.lost or result.gained):
        return f"Accuracy on {rows} stays the same."
    points = 100 * (result.gained - result.lost) / result.rows
    change = f"{'rises' if points > 0 else 'falls'} by {abs(points):.1f} points" if points else "stays the same"
    return f"Accuracy on {rows} {change}: {result.lost:,} lost, {result.gained:,} gained."
