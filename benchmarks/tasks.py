"""The benchmark tasks and the rows they are measured on. Needs only the standard library."""

import csv
import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

ROWS = 300


@dataclass(frozen=True)
class Scan:
    """A tipover scan of a task's first `rows` held-out rows. With `capable`, it needs a capable LLM."""

    name: str
    rows: int = ROWS
    flags: tuple[str, ...] = ()
    capable: bool = False


_WRITERS = Path(__file__).with_name("writers.py")


def _paraphrases(rows: int) -> tuple[Scan, ...]:
    alone = ("--shortcuts", "off", "--operator")
    return (
        Scan("paraphrase", rows, (*alone, "paraphrase"), capable=True),
        Scan("one-round", rows, (*alone, f"py:{_WRITERS}:OneRound"), capable=True),
        Scan("unguided", rows, (*alone, f"py:{_WRITERS}:Unguided", "--explainer", "random"), capable=True),
    )


def _in_process(name: str, rows: int) -> Scan:
    flags = ("--shortcuts", "off", "--operator", f"py:{_WRITERS}:Untried", "--llm-cache", "off")
    return Scan(name, rows, (*flags, "--llm", f"HuggingFaceTB/{name}"))


_SITES = ("--operator", "typo", "--operator", "reword", "--budget", "40", "--shortcuts", "off", "--explainer")
_SHORT_TEXTS = (
    Scan("default"),
    Scan("paper", flags=("--preset", "paper")),
    Scan("guided", 150, (*_SITES, "occlusion")),
    Scan("random", 150, (*_SITES, "random")),
    *_paraphrases(150),
)
# The slow tools get fewer of the long texts.
_LONG_TEXTS = (Scan("default", 200), Scan("paper", 40, ("--preset", "paper")))
_BANKING = "wild/banking77_test.csv"
_SMALL_LLMS = (_in_process("SmolLM3-3B", 24), _in_process("SmolLM2-1.7B-Instruct", 24))


@dataclass(frozen=True)
class Task:
    name: str
    file: str
    columns: tuple[str, ...]
    scans: tuple[Scan, ...]
    peer_rows: dict[str, int]
    hub_model: str | None = None
    suffix: str = ""

    def model(self, work: Path) -> str:
        return self.hub_model or str(work / "models" / (self.name + self.suffix))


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
        Task(
            "github",
            "github_issues_test.csv",
            ("title", "body"),
            (*_LONG_TEXTS, *_paraphrases(150)),
            {"deepwordbug": 20, "pwws": 6},
        ),
        Task(
            "banking77",
            _BANKING,
            ("text",),
            (Scan("default", 200), *_paraphrases(150), *_SMALL_LLMS),
            {"deepwordbug": 150},
        ),
        Task(
            "banking77-tfidf",
            _BANKING,
            ("text",),
            (Scan("default", 200), *_paraphrases(150)[:1]),
            {"deepwordbug": 150},
            suffix=".joblib",
        ),
    )
}
#: The same rows as sst2, in a folder of their own.
SPEED = replace(TASKS["sst2"], name="speed")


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
