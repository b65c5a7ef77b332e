"""What changed from one model to another."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from tipover.core.records import Failure
from tipover.features.scan.evidence import Ruling

FORMAT_VERSION = 1

Verdict = Literal["better", "worse", "unclear", "none"]

_FINDINGS = {
    ("accuracy", 1): "is more accurate",
    ("accuracy", -1): "is less accurate",
    ("failure_rate", 1): "breaks on fewer seeds",
    ("failure_rate", -1): "breaks on more seeds",
}


@dataclass(frozen=True, slots=True)
class ShortcutChange:
    """A cue that was confirmed for either model, with the share of answers that it moves in each."""

    cue: str
    label: str
    suspect: bool
    old_effect: float
    new_effect: float
    change: Literal["gained", "lost", "kept"]


@dataclass(frozen=True, repr=False)
class Comparison:
    """`accuracy` is over the labelled rows, and `failure_rate` over the seeds that both models get right.

    `fixed` are the old model's failures that the new one passes; `introduced` are the new one's that the old passes.
    `disagreement` counts the `rows` with no label, and those on which the models' answers `differ`.
    """

    old: str
    new: str
    accuracy: dict[str, Any]
    failure_rate: dict[str, Any]
    fixed: list[Failure]
    introduced: list[Failure]
    failures: dict[str, int]
    shortcuts: list[ShortcutChange]
    disagreement: dict[str, int]
    notices: list[str]
    ruling: Ruling

    @property
    def verdict(self) -> Verdict:
        """A real loss on either count is "worse", whatever was won on the other."""
        if self.ruling.outcome != "passed":
            return "worse" if self.ruling.outcome == "failed" else "none"
        return "better" if any(gains(self.accuracy, self.failure_rate).values()) else "unclear"

    def as_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "verdict": self.verdict, **asdict(self)}

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}, {len(self.fixed)} failures fixed, {len(self.introduced)} introduced>"


def gains(accuracy: dict[str, Any], failure_rate: dict[str, Any]) -> dict[str, int]:
    """For both counts: 1 where the new model is better beyond chance, -1 where it is worse, or else 0."""
    counts = {"accuracy": (accuracy, 1), "failure_rate": (failure_rate, -1)}
    return {
        name: sign * paired["significant"] * (1 if paired["only_new"] > paired["only_old"] else -1)
        for name, (paired, sign) in counts.items()
    }


def describe_gains(found: dict[str, int]) -> str:
    if findings := [_FINDINGS[name, gain] for name, gain in found.items() if gain]:
        return f"The new model {' and '.join(findings)}, by more than chance."
    return "In accuracy and in seeds that break, these rows show no difference beyond chance."
