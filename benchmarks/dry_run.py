"""A dry run's queries against those of run.py's default scans. Prints the table of docs/benchmarks.md.

python benchmarks/dry_run.py WORK
"""

import json
import sys
from pathlib import Path

from tasks import TASKS

import tipover


def main(work: Path) -> None:
    print("| Task | Rows | Foretold | Real | Error |\n|---|--:|--:|--:|--:|")
    for task in TASKS.values():
        summary = work / task.name / "default" / "summary.json"
        if summary.exists() and (real := json.loads(summary.read_bytes()))["complete"]:
            rows = work / task.name / f"first-{real['rows']}.jsonl"
            told = tipover.scan(task.model(work), rows, dry_run=True, threads=1, progress=False)
            counts = f"{told.queries:,} | {real['queries']:,} | {told.queries / real['queries'] - 1:+.0%}"
            print(f"| {task.name} | {real['rows']} | {counts} |", flush=True)
            print(f"{told.seconds} s foretold, and {real['seconds']} s taken.", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
