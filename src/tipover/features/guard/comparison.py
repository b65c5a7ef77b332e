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
    #: Whether the cue was put in ("insertion") or taken out ("removal"), and why it is a suspect or not.
    test: str = ""
    reason: str = ""


@dataclass(frozen=True, slots=True)
class ChangedRow:
    """A row on which the models differ. `old` and `new` are their answers, spelt like the data's `label`.

    They are answers to `text` itself, unless the row has a `failure`. Then both get `text` right, and these are their
    answers to that failure's variant; None where the answer is not known.
    """

    row: int
    text: str
    partner: str | None
    label: str | None
    old: str | None
    new: str | None
    old_confidence: float | None
    new_confidence: float | None
    failure: Failure | None


@dataclass(frozen=True, repr=False)
class Comparison:
    """`accuracy` is over the labelled rows, and `failure_rate` over the seeds that both models get right.

    `lost` and `gained` are the rows behind those two, and so behind the verdict. `slices` has both figures for the
    rows of each label, language and value of a `by` column.
    `everyday` has for each relation how often one random edit changes either model's answer.
    `fixed` are the old model's failures that the new one passes; `introduced` are the new one's that the old passes.
    `disagreement` counts the `rows` with no label, and those on which the models' answers `differ`: the `disputed`.
    """

    old: str
    new: str
    data: str
    accuracy: dict[str, Any]
    failure_rate: dict[str, Any]
    lost: list[ChangedRow]
    gained: list[ChangedRow]
    disputed: list[ChangedRow]
    fixed: list[Failure]
    introduced: list[Failure]
    failures: dict[str, int]
    everyday: dict[str, dict[str, Any]]
    slices: dict[str, dict[str, dict[str, Any]]]
    shortcuts: list[ShortcutChange]
    shortcuts_sought: bool
    disagreement: dict[str, int]
    #: For "old" and "new": the data's spelling of that model's labels.
    labels: dict[str, dict[str, str]]
    notices: list[str]
    ruling: Ruling

    @property
    def verdict(self) -> Verdict:
        """A real loss on either count is "worse", whatever was won on the other."""
        if self.ruling.outcome != "passed":
            return "worse" if self.ruling.outcome == "failed" else "none"
        return "better" if any(gains(self.accuracy, self.failure_rate).values()) else "unclear"

    @property
    def changed_rows(self) -> dict[str, list[ChangedRow]]:
        """`lost` and `gained`, each parted into the rows behind the accuracy and those behind the failure rate."""
        return {
            "wrong": [row for row in self.lost if not row.failure],
            "right": [row for row in self.gained if not row.failure],
            "break": [row for row in self.lost if row.failure],
            "hold": [row for row in self.gained if row.failure],
        }

    @property
    def worse_slices(self) -> dict[str, list[str]]:
        """By column, the slices that are worse by more than chance. A column's only slice just repeats the whole."""
        columns = [(c, parts) for c, parts in self.slices.items() if len(parts) > 1 and self.verdict != "none"]
        found = {c: [name for name, own in parts.items() if min(gains(**own).values()) < 0] for c, parts in columns}
        return {column: names for column, names in found.items() if names}

    @property
    def worse_everyday(self) -> dict[str, dict[str, Any]]:
        return {name: own for name, own in self.everyday.items() if change(own) > 0 and self.verdict != "none"}

    def as_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, "verdict": self.verdict, **asdict(self)}

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict}, {len(self.lost)} rows lost, {len(self.gained)} gained>"

    def _repr_html_(self) -> str:
        from tipover.features.guard.page.comparison import comparison_page
        from tipover.report.page import framed

        return framed("".join(comparison_page(self, runs=False)), "tipover comparison")


def gains(accuracy: dict[str, Any], failure_rate: dict[str, Any]) -> dict[str, int]:
    """For both counts: 1 where the new model is better beyond chance, -1 where it is worse, or else 0."""
    counts = {"accuracy": (accuracy, 1), "failure_rate": (failure_rate, -1)}
    return {name: sign * change(paired) for name, (paired, sign) in counts.items()}


def change(paired: dict[str, Any]) -> int:
    """1 where a share has risen beyond chance, -1 where it has fallen, or else 0."""
    return int(paired["significant"] * (1 if paired["only_new"] > paired["only_old"] else -1))


def describe_gains(found: dict[str, int]) -> str:
    if findings := [_FINDINGS[name, gain] for name, gain in found.items() if gain]:
        return f"The new model {' and '.join(findings)}, by more than chance."
    return "In accuracy and in seeds that break, these rows show no difference beyond chance."
