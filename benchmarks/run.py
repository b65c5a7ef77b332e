"""Run the yield and precision benchmark, and print the tables of docs/benchmarks.md. It resumes where it stopped.

It ends by writing the pairs that nobody has judged yet to WORK/audit/, for blind readers: see audit.py.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import audit
import tables
from finetune import train
from outcomes import read_outcomes
from tasks import TASKS, Scan, Task, write_sample

HERE = Path(__file__).parent
WAITING_FOR_REPLIES = 3


def prepare(task: Task, data: Path, work: Path) -> None:
    write_sample(task, data, work / task.name / "rows.jsonl")
    model = Path(task.model(work))
    if not task.hub_model and not (model.is_file() or (model / "model.safetensors").exists()):
        train(task.name, data, model)


def run_scan(task: Task, scan: Scan, work: Path, llm: list[str]) -> None:
    folder = work / task.name
    summary, rows = folder / scan.name / "summary.json", folder / f"first-{scan.rows}.jsonl"
    if not (summary.exists() and json.loads(summary.read_text(encoding="utf-8"))["complete"]):
        rows.write_bytes(b"".join((folder / "rows.jsonl").read_bytes().splitlines(keepends=True)[: scan.rows]))
        command = ["scan", task.model(work), rows, "--out", folder / scan.name, "--threads", "1", *scan.flags]
        done = subprocess.run([sys.executable, "-m", "tipover", *command, *llm * scan.capable], stdout=sys.stderr)
        if done.returncode != WAITING_FOR_REPLIES:
            done.check_returncode()


def run_peer(task: Task, peer: str, work: Path) -> None:
    folder, rows = work / task.name, task.peer_rows[peer]
    out = folder / f"{peer}.jsonl"
    if not out.exists() or out.read_bytes().count(b"\n") < rows:
        subprocess.run([HERE / "peers-env.sh", work / "peers-env"], check=True, stdout=sys.stderr)
        arguments = [peer, task.model(work), folder / "rows.jsonl", out, "--rows", str(rows)]
        subprocess.run([work / "peers-env/bin/python", HERE / "peers.py", *arguments], check=True, stdout=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where models, runs and audit sheets go")
    parser.add_argument("--only", nargs="+", metavar="TASK/TOOL", help="run just these, such as sst2/default, and stop")
    parser.add_argument("--llm", default="batch:capable", help="a capable LLM for paraphrase")
    parser.add_argument("--llm-url", help="its address; by default WORK/llm, the folder of a batch LLM")
    args = parser.parse_args()
    llm = ["--llm", args.llm, "--llm-url", args.llm_url or str(args.work / "llm")]
    for task in TASKS.values():
        if args.only and not any(name.startswith(f"{task.name}/") for name in args.only):
            continue
        prepare(task, args.data, args.work)
        for scan in task.scans:
            if not args.only or f"{task.name}/{scan.name}" in args.only:
                run_scan(task, scan, args.work, llm)
        for peer in task.peer_rows:
            if not args.only or f"{task.name}/{peer}" in args.only:
                run_peer(task, peer, args.work)
    if args.only:
        return
    if not (scores := args.work / "gate.json").exists():
        import gate

        scores.write_text(json.dumps(gate.measure(args.data)), encoding="utf-8")
    outcomes = [item for task in TASKS.values() for item in read_outcomes(task, args.work).items()]
    audit.write_sheets(args.data, [pair for item in outcomes for pair in audit.sampled(*item)], args.work / "audit")
    print(tables.render(args.data, args.work))


if __name__ == "__main__":
    main()
