"""What a scan of a labels-only model finds for its calls. Prints its table for docs/benchmarks.md, and plots it.

    python benchmarks/calls.py DATA WORK

It resumes where it stopped. WORK is that of run.py, whose models and DeepWordBug results it reads. Pairs that nobody
has judged yet go to OUT/audit/: see audit.py.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from typing import Any

import audit
import numpy as np
from outcomes import Outcome, Pair, read_outcomes
from tasks import TASKS, Task, write_sample

import tipover
from tipover.helpers.embeddings import Embeddings

PLOT = Path(__file__).parents[1] / "docs" / "calls.png"
ROWS, CAPS = 150, (20, 8)
PLAIN, DEFAULT = "plain search", "default"
#: A fast answer with a wider margin than this is taken for the model's own.
_SURE = 2.0
_PEER_CALLS = (5, 10, 15, 20, 30, 50, 1000)


class Labels:
    """A model's labels and nothing else. They are kept on disk, which spares time and changes no count."""

    def __init__(self, name: str, file: Path) -> None:
        self.model, self._file = tipover.load_model(name, threads=1), file
        self._known = dict(map(json.loads, file.read_bytes().splitlines())) if file.exists() else {}

    def __call__(self, texts: list[str]) -> list[str]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        answers = dict(zip(new, self.model.answer(new), strict=True))
        close = [text for text in new if answers[text].margin < _SURE]
        answers |= dict(zip(close, self.model.answer(close, exact=True), strict=True))
        self._known |= {text: answer.label for text, answer in answers.items()}
        with self._file.open("a", encoding="utf-8") as lines:
            lines.write("".join(json.dumps([text, answer.label]) + "\n" for text, answer in answers.items()))
        return [self._known[text] for text in texts]

    def as_certainties(self, texts: list[str]) -> list[dict[str, float]]:
        """The same labels as probabilities of 1 and 0. They get occlusion and the plain search, with flat margins."""
        return [{name: float(name == label) for name in self.model.labels} for label in self(texts)]


def share_vectors() -> None:
    """The scans of one process encode mostly the same texts."""
    embed, known = Embeddings.embed, dict[str, Any]()

    def remembered(self: Embeddings, texts: list[str]) -> Any:
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, embed(self, new), strict=True))
        return np.array([known[text] for text in texts]) if texts else embed(self, texts)

    Embeddings.embed = remembered


def scan_all(task: Task, data: Path, work: Path, out: Path, only: list[str] | None) -> dict[str, Outcome]:
    write_sample(task, data, out / "rows.jsonl")
    rows = [json.loads(line) for line in (out / "rows.jsonl").read_bytes().splitlines()[:ROWS]]
    scans = {PLAIN: {}, **{f"{cap} a row": {"max_queries": cap * ROWS} for cap in CAPS}, DEFAULT: {}}
    outcomes, labels = {}, None
    for name, options in scans.items():
        folder = out / name.replace(" ", "-")
        if not (folder / "done").exists():
            if only is not None and folder.name not in only:
                continue
            labels = labels or Labels(task.model(work), out / "labels.jsonl")
            model = labels.as_certainties if name == PLAIN else labels
            tipover.scan(model, rows, folder, labels=labels.model.labels, threads=1, **options)
            (folder / "done").touch()
        run = tipover.load_run(folder)
        # A seed's first failure is its most convincing one, and is the one that is judged.
        best = {f.row: Pair(f.original, f.variant, f.label.lower(), f.row) for f in reversed(run.failures)}
        outcomes[name] = Outcome(run.summary["seeds"], run.summary["queries"], 0.0, list(best.values()))
    return outcomes


def peer_curve(task: Task, work: Path, verdicts: dict[str, list[bool]]) -> list[tuple[float, float, float]]:
    """Calls a row, seeds flipped and seeds with a valid flip, had DeepWordBug been stopped at so many calls a seed."""
    if not (peer := read_outcomes(task, work).get("deepwordbug")):
        return []
    rows = [json.loads(line) for line in (work / task.name / "deepwordbug.jsonl").read_bytes().splitlines()[:ROWS]]
    seeds, curve = sum(row["status"] != "misclassified" for row in rows), []
    for most in _PEER_CALLS:
        found = {row["row"] for row in rows if row["variant"] and row["queries"] <= most}
        pairs = [pair for pair in peer.pairs if pair.row in found]
        calls = fmean(min(row["queries"], most) for row in rows)
        curve.append((calls, len(pairs) / seeds, len(pairs) * validity(pairs, verdicts)[0] / seeds))
    return curve


def validity(pairs: list[Pair], verdicts: dict[str, list[bool]]) -> tuple[float, int]:
    """Among those that were judged; and how many those are."""
    judged = [fmean(verdicts[pair.id]) for pair in pairs if pair.id in verdicts]
    return fmean(judged or [0.0]), len(judged)


def report(results: dict[str, dict[str, Outcome]], work: Path) -> None:
    from matplotlib.figure import Figure

    verdicts, figure = audit.read_verdicts(), Figure(figsize=(9, 3.6), layout="constrained")
    print(
        "| Task | Search | Calls a row | Seeds | Broken | Judged | With a valid failure |",
        "|---|---|--:|--:|--:|--:|--:|",
        sep="\n",
    )
    for (task, outcomes), [axes] in zip(
        results.items(), figure.subplots(1, len(results), squeeze=False).T, strict=True
    ):
        points = {}
        for name, outcome in outcomes.items():
            share, judged = validity(outcome.pairs, verdicts)
            points[name] = calls, valid = outcome.queries / ROWS, len(outcome.pairs) * share / outcome.seeds
            print(
                f"| {task} | {name} | {calls:.1f} | {outcome.seeds} | {len(outcome.pairs)} | {judged} | {valid:.0%} |"
            )
        plain = points.pop(PLAIN, None)
        axes.plot(*zip(*sorted(points.values()), strict=True), "o-", label="tipover, labels only")
        if plain:
            axes.plot(*plain, "s", label="The plain search, labels only")
        if curve := peer_curve(TASKS[task], work, verdicts):
            calls, flipped, valid = curve[-1]
            print(f"| {task} | DeepWordBug, with probabilities | {calls:.1f} | | {flipped:.0%} | | {valid:.0%} |")
            axes.plot([point[0] for point in curve], [point[2] for point in curve], "^-", label="DeepWordBug")
        axes.set(title=task, xlabel="Calls a row", ylabel="Seeds with a valid failure", xlim=(0, None), ylim=(0, 0.8))
        axes.yaxis.set_major_formatter("{x:.0%}")
    figure.axes[-1].legend()
    figure.savefig(PLOT, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--out", type=Path, help="where the runs go; by default WORK/calls")
    parser.add_argument("--tasks", nargs="+", default=["banking77", "sst2"])
    parser.add_argument("--only", nargs="*", metavar="SCAN", help="run just these, such as 20-a-row")
    args = parser.parse_args()
    out = args.out or args.work / "calls"
    share_vectors()
    results = {name: scan_all(TASKS[name], args.data, args.work, out / name, args.only) for name in args.tasks}
    pairs = [pair for outcomes in results.values() for outcome in outcomes.values() for pair in outcome.pairs]
    peers = (read_outcomes(TASKS[name], args.work).get("deepwordbug") for name in results)
    pairs += [pair for peer in peers if peer for pair in audit.sampled("deepwordbug", peer) if pair.row <= ROWS]
    audit.write_sheets(args.data, pairs, out / "audit")
    report(results, args.work)


if __name__ == "__main__":
    main()
