"""The benchmark tasks and the rows they are measured on. Needs only the standard library."""

import csv
import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

ROWS = 300
PEERS = ("deepwordbug", "pwws")


@dataclass(frozen=True)
class Scan:
    """A tipover scan of a task's first `rows` held-out rows."""

    name: str
    rows: int = ROWS
    flags: tuple[str, ...] = ()


_SITES = ("--operator", "typo", "--operator", "reword", "--budget", "40", "--shortcuts", "off", "--explainer")
# The default operators, and structure, which suits longer texts and must be audited to earn a place among them.
_AUDITED = ("format", "typo", "aside", "structure", "swap-name", "insert-trigger", "reword")
_DEFAULT = Scan("default", flags=tuple(f"--operator={name}" for name in _AUDITED))
_SHORT_TEXTS = (
    Scan("default"),
    Scan("paper", flags=("--preset", "paper")),
    Scan("guided", 150, (*_SITES, "occlusion")),
    Scan("random", 150, (*_SITES, "random")),
)
# The slow tools get fewer of the long texts.
_LONG_TEXTS = (_DEFAULT, Scan("paper", 40, ("--preset", "paper")))


@dataclass(frozen=True)
class Task:
    name: str
    file: str
    columns: tuple[str, ...]
    scans: tuple[Scan, ...]
    peer_rows: dict[str, int]
    hub_model: str | None = None

    def model(self, work: Path) -> str:
        return self.hub_model or str(work / "models" / self.name)


TASKS = {
    task.name: task
    for task in (
        Task(
            "sst2",
            "sst2_dev.csv",
            ("text",),
            _SHORT_TEXTS,
            {"deepwordbug": 300, "pwws": 100},
            "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        ),
        Task("agnews", "agnews_test.csv", ("text",), _LONG_TEXTS, {"deepwordbug": 20, "pwws": 6}),
        Task("github", "github_issues_test.csv", ("title", "body"), _LONG_TEXTS, {"deepwordbug": 20, "pwws": 6}),
    )
}
#: The same rows as sst2. The slower tools take the first few.
SPEED = replace(
    TASKS["sst2"],
    name="speed",
    scans=(Scan("default"), Scan("paper", 48)),
    peer_rows={"deepwordbug": 100, "pwws": 16},
)


def read_rows(path: Path, columns: tuple[str, ...]) -> list[tuple[str, str]]:
    csv.field_size_limit(10**7)
    with path.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    label = "label" if "label" in rows[0] else "category"
    return [("\n\n".join(row[c] for c in columns if row[c].strip()), row[label]) for row in rows]


def write_sample(task: Task, data: Path, out: Path) -> None:
    """Held-out rows in random order, so that a slow tool can take the first few and still be compared."""
    rows = random.Random(0).sample(read_rows(data / task.file, task.columns), ROWS)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text("".join(json.dumps({"text": t, "label": label}) + "\n" for t, label in rows), encoding="utf-8")
