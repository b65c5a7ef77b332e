"""What a scan costs, against plain queries and the peers, on SST-2 with the hub's DistilBERT.

    python benchmarks/speed.py DATA WORK [--only PART ...]

Each finished part is kept in WORK/speed, and the same command does the others. `waiting` and `threads` go by the
clock, so they need an idle machine. Pairs that nobody has judged yet are written to WORK/speed/audit: see audit.py.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import audit
import speed_report
from outcomes import read_outcomes
from run import run_peer
from tasks import SPEED, TASKS, read_rows, write_sample

HERE = Path(__file__).parent
SECONDS_BETWEEN_PACES = 40
PEER_SLICES = 2
LONG_ROWS, LONG_TOKENS, THREAD_ROWS = 8, 512, 150


class Parts:
    """Each runs in a process of its own, from cold caches."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work, self.folder, self.model = data, work, work / SPEED.name, SPEED.hub_model
        write_sample(SPEED, data, self.folder / "rows.jsonl")
        self.rows = [json.loads(line) for line in (self.folder / "rows.jsonl").read_bytes().splitlines()]

    def queries(self) -> dict:
        return self._yardstick().compare_queries()

    def default(self) -> dict:
        return self._scan("default", self.rows)

    def paper(self) -> dict:
        return self._scan("paper", self.rows[: SPEED.scans[1].rows], preset="paper", llm_cache="off")

    def deepwordbug(self) -> dict:
        return self._peer("deepwordbug")

    def hurried(self) -> dict:
        """The default scan with `--max-minutes` at a quarter of DeepWordBug's time, so that its chunks end there."""
        whole, peer = (json.loads((self.folder / f"{part}.json").read_bytes()) for part in ("default", "deepwordbug"))
        minutes = speed_report.cost(peer) / 4 * whole["pace"] * whole["seeds"] / 60
        return self._scan("hurried", self.rows, max_minutes=minutes, shortcuts=False) | {"seeds": whole["seeds"]}

    def pwws(self) -> dict:
        return self._peer("pwws")

    def long(self) -> dict:
        """Without shortcuts, whose least number of queries would be most of so small a scan."""
        import transformers

        tokenizer, task = transformers.AutoTokenizer.from_pretrained(self.model), TASKS["github"]
        texts = [text for text, _ in read_rows(self.data / task.file, task.columns)]
        texts = [text for text in texts if len(tokenizer(text, truncation=True)["input_ids"]) == LONG_TOKENS]
        return self._scan("long", texts[:: len(texts) // LONG_ROWS][:LONG_ROWS], shortcuts=False)

    def llm(self) -> dict:
        command = [sys.executable, HERE / "llm.py", self.data / "sst2_train.csv", "--seeds", "10", "--plain-seeds", "2"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def waiting(self) -> dict:
        """From the start of the command, with its own choice of threads, until it prints a failure."""
        started = time.monotonic()
        with subprocess.Popen(self._command("waiting"), stderr=subprocess.PIPE, text=True) as scan:
            shown = any("The first failure" in line for line in scan.stderr)
            seconds = time.monotonic() - started
            scan.kill()
        return {"seconds": seconds} if shown else sys.exit("The scan ended without a failure.")

    def threads(self) -> dict:
        seconds = {}
        for count in ("1", "2"):
            flags = ["--threads", count, "--limit", str(THREAD_ROWS), "--shortcuts", "off"]
            subprocess.run([*self._command("threads"), *flags], check=True, capture_output=True)
            seconds[count] = json.loads((self.folder / "threads/summary.json").read_bytes())["seconds"]
        return seconds

    def _yardstick(self):
        from yardstick import Yardstick

        return Yardstick(self.model, [row["text"] for row in self.rows])

    def _emptied(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def _command(self, name: str) -> list:
        rows = self.folder / "rows.jsonl"
        return [sys.executable, "-m", "tipover", "scan", self.model, rows, "--out", self._emptied(name)]

    def _scan(self, name: str, rows: list, **options: object) -> dict:
        """After each batch that the scan stores, its time and failures so far are noted; now and then, the pace too."""
        import tipover
        from tipover.core.edits import apply_edits
        from tipover.engine.store import Store
        from tipover.runtime.clock import Stopwatch, loading

        yardstick, paces, timeline, steps, save, watch = self._yardstick(), [], [], {}, Store.save, Stopwatch()

        def save_and_note(store, chunk, **values):
            save(store, chunk, **values)
            with loading():
                steps.update({step: timing.cpu_seconds for step, timing in store.timings().items()})
                flips = [(case.seed.text, case.flips[i].edits) for case in chunk.cases for i in case.reported]
                timeline.append([watch.cpu_seconds, [(text, apply_edits(text, edits)) for text, edits in flips]])
            if len(paces) * SECONDS_BETWEEN_PACES <= watch.cpu_seconds:
                with loading():
                    paces.append(yardstick.pace())

        with patch.object(Store, "save", save_and_note):
            summary = tipover.scan(self.model, rows, self._emptied(name), threads=1, **options).summary
        return {
            "seconds": watch.cpu_seconds,
            "seeds": summary["seeds"],
            "seeds_failed": summary["seeds_failed"],
            "queries": summary["queries"],
            "pace": fmean(paces),
            "steps": steps,
            "timeline": timeline,
            "peak_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        }

    def _peer(self, name: str) -> dict:
        yardstick, count, out = self._yardstick(), SPEED.peer_rows[name], self.folder / f"{name}.jsonl"
        out.unlink(missing_ok=True)
        paces = [yardstick.pace()]
        for number in range(1, PEER_SLICES + 1):
            run_peer(replace(SPEED, peer_rows={name: count * number // PEER_SLICES}), name, self.work)
            paces += [yardstick.pace(), yardstick.pace()]
        seconds, seeds, timeline = 0.0, 0, []
        for row in map(json.loads, out.read_bytes().splitlines()):
            seconds, seeds = seconds + row["cpu_seconds"], seeds + (row["status"] != "misclassified")
            timeline.append([seconds, [(row["original"], row["variant"])] if row["variant"] else []])
        return {"seconds": seconds, "seeds": seeds, "pace": fmean(paces), "timeline": timeline}


PARTS = [name for name in vars(Parts) if not name.startswith("_")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where the runs, the results and the plot go")
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help=f"of {', '.join(PARTS)}; no report")
    parser.add_argument("--here", choices=PARTS, help=argparse.SUPPRESS)
    args = parser.parse_args()
    results = {part: args.work / SPEED.name / f"{part}.json" for part in PARTS}
    if args.here:
        result = getattr(Parts(args.data, args.work), args.here)()
        results[args.here].write_text(json.dumps(result), encoding="utf-8")
        return
    for part in args.only or PARTS:
        if not results[part].exists():
            environment = os.environ | {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
            if part in ("waiting", "threads"):
                del environment["OMP_NUM_THREADS"], environment["RAYON_NUM_THREADS"]
            command = [sys.executable, __file__, args.data, args.work, "--here", part]
            subprocess.run(command, check=True, stdout=sys.stderr, env=environment)
    pairs = [pair for outcome in read_outcomes(SPEED, args.work).values() for pair in outcome.pairs]
    audit.write_sheets(args.data, pairs, args.work / SPEED.name / "audit")
    if not args.only:
        found = {part: json.loads(path.read_bytes()) for part, path in results.items()}
        speed_report.plot(found, args.work / SPEED.name / "speed.png")
        print(speed_report.render(found))


if __name__ == "__main__":
    main()
