"""What a scan, a comparison and `tipover verify` cost, on SST-2 with the hub's DistilBERT.

    python benchmarks/speed.py DATA WORK [--only PART ...]

Each finished part is kept in WORK/speed, and the same command does the others; `--only` takes its parts again.
`waiting` and `threads` go by the clock, so they need an idle machine.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, median
from unittest.mock import patch

from compare_cost import compare_cost
from tables import table
from tasks import SPEED, write_sample

SECONDS_BETWEEN_PACES = 30
AVX2_ROWS, THREAD_ROWS, WAITS = 120, 48, 3
ONE_THREAD = {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
#: They keep torch and its two libraries of kernels from every newer instruction.
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
ENVIRONMENTS = {"avx2": ONE_THREAD | AVX2, "waiting": {}, "threads": {}}


class Parts:
    """Each runs in a process of its own."""

    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work, self.folder, self.model = data, work, work / SPEED.name, SPEED.hub_model
        write_sample(SPEED, data, self.folder / "rows.jsonl")
        self.rows = [json.loads(line) for line in (self.folder / "rows.jsonl").read_bytes().splitlines()]

    def default(self) -> dict:
        return self._scan("default", self.rows)

    def avx2(self) -> dict:
        """The first rows of that scan, as a processor with neither bfloat16 nor VNNI runs them."""
        with patch("torch.cpu.get_capabilities", lambda: {"avx2": True}):
            return self._scan("avx2", self.rows[:AVX2_ROWS])

    def compare(self) -> dict:
        return compare_cost(self.data, self.work)

    def verify(self) -> dict:
        """The whole command, with its imports and the loading of its models."""
        out = self._emptied("verify") / "verdicts.jsonl"
        command = [sys.executable, "-m", "tipover", "verify", self.data / "pairs/label_flips.csv", "--out", out]
        subprocess.run([*command, "--threads", "1"], check=True, capture_output=True)
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        passed = [json.loads(line)["passed"] for line in out.read_bytes().splitlines()]
        pace = self._yardstick().pace()
        return {"seconds": used.ru_utime + used.ru_stime, "pairs": len(passed), "passed": sum(passed), "pace": pace}

    def waiting(self) -> dict:
        return {"seconds": median(self._wait() for _ in range(WAITS))}

    def threads(self) -> dict:
        seconds = {}
        for count in ("1", "2"):
            flags = ["--threads", count, "--limit", str(THREAD_ROWS), "--shortcuts", "off"]
            subprocess.run([*self._command("threads"), *flags], check=True, capture_output=True)
            seconds[count] = json.loads((self.folder / "threads/summary.json").read_bytes())["seconds"]
        return seconds

    def _wait(self) -> float:
        """From the start of the command, with its own choice of threads, until it prints a failure."""
        started = time.monotonic()
        with subprocess.Popen(self._command("waiting"), stderr=subprocess.PIPE, text=True) as scan:
            shown = any("The first failure" in line for line in scan.stderr)
            seconds = time.monotonic() - started
            scan.kill()
        return seconds if shown else sys.exit("The scan ended without a failure.")

    def _yardstick(self):
        from yardstick import Yardstick

        return Yardstick(self.model, [row["text"] for row in self.rows])

    def _emptied(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def _command(self, name: str) -> list:
        rows = self.folder / "rows.jsonl"
        return [sys.executable, "-m", "tipover", "scan", self.model, rows, "--out", self._emptied(name)]

    def _scan(self, name: str, rows: list) -> dict:
        """Now and then, when the scan has stored a batch, the clock is stopped and the pace is taken."""
        import tipover
        from tipover.engine.store import Store
        from tipover.runtime.clock import Stopwatch, loading

        yardstick, paces, save, watch = self._yardstick(), [], Store.save, Stopwatch()

        def save_and_pace(store, chunk, **values):
            save(store, chunk, **values)
            if len(paces) * SECONDS_BETWEEN_PACES <= watch.cpu_seconds:
                with loading():
                    paces.append(yardstick.pace())

        with patch.object(Store, "save", save_and_pace):
            summary = tipover.scan(self.model, rows, self._emptied(name), threads=1).summary
        return {key: summary[key] for key in ("seeds", "seeds_failed", "queries")} | {
            "seconds": watch.cpu_seconds,
            "pace": fmean(paces),
            "arithmetic": summary["models"]["classifier"]["screening"],
            "peak_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        }


PARTS = [name for name in vars(Parts) if not name.startswith("_")]


def figures(part: str, found: dict) -> list[tuple[str, str]]:
    if part == "compare":
        return [("`compare`", f"{found['ratio']:.2f} scans")]
    if part == "verify":
        cost = found["seconds"] / found["pace"] / found["pairs"]
        passed = f"{found['passed']} of {found['pairs']} pass"
        return [("`verify`", f"{found['seconds']:.0f} s, {cost:.1f} plain queries a pair; {passed}")]
    if part == "waiting":
        return [("The first failure", f"{found['seconds']:.1f} s")]
    if part == "threads":
        return [("Two threads", f"{found['1'] / found['2']:.2f} times as fast as one")]
    name, seeds = f"{part} ({found['arithmetic']})", found["seeds"]
    return [
        (f"A plain query, {name}", f"{1000 * found['pace']:.0f} ms"),
        (f"A scan, {name}", f"{found['seconds'] / found['pace'] / seeds:.1f} plain queries a seed"),
        (f"Seeds with a failure, {name}", f"{found['seeds_failed']} of {seeds}, in {found['queries']} queries"),
        (f"Peak memory with the yardstick's model, {name}", f"{found['peak_bytes'] / 1e9:.1f} GB"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where the runs and the results go")
    parser.add_argument("--only", nargs="+", choices=PARTS, metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--here", choices=PARTS, help=argparse.SUPPRESS)
    args = parser.parse_args()
    results = {part: args.work / SPEED.name / f"{part}.json" for part in args.only or PARTS}
    if args.here:
        result = getattr(Parts(args.data, args.work), args.here)()
        results[args.here].write_text(json.dumps(result), encoding="utf-8")
        return
    inherited = {name: value for name, value in os.environ.items() if name not in ONE_THREAD}
    for part, path in results.items():
        if args.only or not path.exists():
            command = [sys.executable, __file__, args.data, args.work, "--here", part]
            subprocess.run(command, check=True, stdout=sys.stderr, env=inherited | ENVIRONMENTS.get(part, ONE_THREAD))
    rows = [row for part, path in results.items() for row in figures(part, json.loads(path.read_bytes()))]
    print(table(("What", "Measured"), rows))


if __name__ == "__main__":
    main()
