"""What a study is about to do, and about how long that takes."""

from collections.abc import Sequence

from tipover.features.study.checking import Checked
from tipover.features.study.estimate import estimate
from tipover.features.study.formats import StudyTable, Value


def plan_table(jobs: Sequence[Checked]) -> StudyTable:
    estimates = [estimate(checked) for checked in jobs]
    rows: list[list[Value]] = []
    for checked, guess in zip(jobs, estimates, strict=True):
        grid = f"{len(checked.left)} x {len(checked.operators)}"
        training = (
            _duration(guess.training) if checked.must_train else "none" if checked.job.training is None else "done"
        )
        scanning = _duration(guess.scanning) if any(checked.left.values()) else "done"
        rows.append([checked.job.dataset, checked.job.model, grid, guess.scanned_rows, training, scanning])
    cells = sum(len(checked.left) * len(checked.operators) for checked in jobs)
    total = _duration(sum(guess.training + guess.scanning for guess in estimates))
    note = (
        "A rough guess from the models' sizes and this machine's speed, for one worker and with no early stopping."
        + " It leaves out the time of a model whose size is not known." * any(not guess.known for guess in estimates)
    )
    columns = ["dataset", "model", "explainers x operators", "rows", "training", "scanning"]
    return StudyTable("plan", f"Plan: {cells} cells. Time left: about {total}.", note, columns, rows)


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} h" if seconds >= 3600 else f"{max(1, round(seconds / 60))} min"
