"""A dry run's queries against those of the real scan. Prints the table of docs/cost.md.

    python benchmarks/dry_run.py DATA WORK

It resumes where it stopped. WORK is that of run.py, which makes the models.
"""

import argparse
import json
from pathlib import Path

from tasks import TASKS, write_sample

import tipover


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--out", type=Path, help="where the runs go; by default WORK/dry-run")
    parser.add_argument("--tasks", nargs="+", default=["banking77-tfidf", "banking77", "sst2", "agnews"])
    parser.add_argument("--rows", type=int, default=60)
    args = parser.parse_args()
    print("| Task | Rows | Foretold | Real | Error | Seconds foretold | CPU seconds |\n|---|--:|--:|--:|--:|--:|--:|")
    for task in map(TASKS.get, args.tasks):
        folder = (args.out or args.work / "dry-run") / task.name
        write_sample(task, args.data, folder / "rows.jsonl")
        rows = [json.loads(line) for line in (folder / "rows.jsonl").read_bytes().splitlines()[: args.rows]]
        model = tipover.load_model(task.model(args.work), threads=1)
        told = tipover.scan(model, rows, dry_run=True, threads=1, progress=False)
        # A finished scan is left alone, since resuming it would add queries.
        if not (folder / "done").exists():
            tipover.scan(model, rows, folder / "run", threads=1, progress=False)
            (folder / "done").touch()
        real = tipover.load_run(folder / "run").summary
        counts = f"{told.queries:,} | {real['queries']:,} | {told.queries / real['queries'] - 1:+.0%}"
        print(f"| {task.name} | {len(rows)} | {counts} | {told.seconds:.0f} | {real['cpu_seconds']:.0f} |", flush=True)


if __name__ == "__main__":
    main()
