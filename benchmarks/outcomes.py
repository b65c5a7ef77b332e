"""Every tool's results on a task, in one shape."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tasks import Task

from tipover.core.hashing import stable_hash


@dataclass(frozen=True)
class Pair:
    original: str
    variant: str
    label: str
    row: int = -1
    relation: str = ""

    @property
    def id(self) -> str:
        return stable_hash(self.original, self.variant)[:10]


@dataclass(frozen=True)
class Outcome:
    seeds: int
    queries: int
    cpu_seconds: float
    pairs: list[Pair]


def read_outcomes(task: Task, work: Path) -> dict[str, Outcome]:
    """Of the tools that have run."""
    outcomes = {}
    for scan in task.scans:
        if (folder := work / task.name / scan.name).joinpath("summary.json").exists():
            summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
            if not summary["complete"]:
                continue
            failures = _lines(folder / "failures.jsonl")
            pairs = [Pair(f["original"], f["variant"], f["label"].lower(), f["row"], f["relation"]) for f in failures]
            outcomes[scan.name] = Outcome(summary["seeds"], summary["queries"], summary["cpu_seconds"], pairs)
    for peer in task.peer_rows:
        if (path := work / task.name / f"{peer}.jsonl").exists():
            rows = _lines(path)[: task.peer_rows[peer]]
            pairs = [Pair(r["original"], r["variant"], r["label"].lower(), r["row"]) for r in rows if r["variant"]]
            seeds = sum(row["status"] != "misclassified" for row in rows)
            outcomes[peer] = Outcome(seeds, sum(r["queries"] for r in rows), sum(r["cpu_seconds"] for r in rows), pairs)
    return outcomes


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]
