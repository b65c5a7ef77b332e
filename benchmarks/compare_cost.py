"""What `compare` costs against one default scan of the same rows, in CPU time on one thread.

    python benchmarks/compare_cost.py DATA WORK [--rows N]

The old model is the hub's DistilBERT for SST-2. The new one is a DistilBERT that this script trains on other rows.
A shared machine's pace drifts, so a fixed matrix product is timed all along, and the ratios are corrected by it.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import harmonic_mean

from tasks import SPEED, write_sample

ROWS = 60
RIVAL = {"limit": 1500, "holdout": 200, "epochs": 1, "learning_rate": 5e-5, "max_tokens": 48}


def compare_cost(data: Path, work: Path, rows: int = ROWS) -> dict:
    """The `scan` and the `compare`, each in a process of its own, and their `ratio` without and with loading."""
    folder, rival = work / "compare-cost", work / "models" / "sst2-rival"
    write_sample(SPEED, data, folder / "rows.jsonl")
    if not (rival / "config.json").is_file():
        import tipover

        tipover.train("distilbert/distilbert-base-uncased", data / "sst2_train.csv", rival, **RIVAL)
    return measure(SPEED.hub_model, str(rival), folder / "rows.jsonl", rows)


def measure(old: str, new: str, file: Path, rows: int) -> dict:
    scan, compare = (_apart(file, rows, *models) for models in ([old], [old, new]))
    ratios = {"ratio": "seconds", "ratio_with_loading": "seconds_with_loading"}
    drift = compare["pace"] / scan["pace"]
    return {"scan": scan, "compare": compare} | {name: compare[key] / scan[key] / drift for name, key in ratios.items()}


def _apart(file: Path, rows: int, *models: str) -> dict:
    command = [sys.executable, __file__, file, "-", "--rows", str(rows), "--here", *models]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, env=environment).stdout)


def _timed(file: Path, rows: int, models: list[str]) -> dict:
    """A scan of one model, or a comparison of two."""
    import tipover
    from tipover.runtime.clock import Stopwatch

    command = tipover.compare if models[1:] else tipover.scan
    sample = [json.loads(line) for line in file.read_bytes().splitlines()[:rows]]
    loaded = [tipover.load_model(model, threads=1) for model in models]
    with tempfile.TemporaryDirectory() as out, _pacing() as paces:
        watch = Stopwatch()
        result = command(*loaded, sample, out, threads=1, progress=False)
        times = {"seconds": watch.cpu_seconds, "seconds_with_loading": time.process_time() - sum(paces)}
        runs = [tipover.load_run(store.parent).summary for store in sorted(Path(out).rglob("run.sqlite"), reverse=True)]
    figures = {key: [run[key] for run in runs] for key in ("seeds", "seeds_failed", "queries")}
    if models[1:]:
        figures |= {"verdict": result.verdict, "lost": len(result.lost), "gained": len(result.gained)}
    return times | {"pace": harmonic_mean(paces)} | figures


@contextmanager
def _pacing() -> Iterator[list[float]]:
    """The times of the product, which is taken twice in every CPU second and left out of the stopwatches."""
    import torch

    from tipover.runtime.clock import loading

    paces, rows, weight = [], torch.ones(128, 768), torch.ones(3072, 768)

    def probe(*_: object) -> None:
        with loading():
            started = time.thread_time()
            torch.nn.functional.linear(rows, weight)
            paces.append(time.thread_time() - started)

    signal.signal(signal.SIGPROF, probe)
    signal.setitimer(signal.ITIMER_PROF, 0.5, 0.5)
    yield paces
    signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where the rows and the new model go")
    parser.add_argument("--rows", type=int, default=ROWS)
    parser.add_argument("--here", nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    found = _timed(args.data, args.rows, args.here) if args.here else compare_cost(args.data, args.work, args.rows)
    print(json.dumps(found, indent=2))
