"""Fits the search's constants again, on tuning rows of five tasks.

    python benchmarks/fit_search.py DATA WORK [--only NAME ...]

WORK is that of run.py, whose models it reads. Each constant in turn is lowered and raised, and the searches are
replayed. A new value stays if it clearly finds more for its cost. The source is not changed: copy the last column.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from replaying import Outcome, Replayer
from tables import table

from tipover.engine.search import beliefs, glancing, search

TUNING_ROWS = {"sst2": 150, "banking77": 120, "banking77-tfidf": 120, "github": 30, "agnews": 40}
#: One more seed that one more operator breaks is worth this many queries.
QUERIES_A_FAILURE = 250
#: In failures. Any change shuffles the order of the questions, and so wins or loses about two by chance.
CLEAR_GAIN = 3
STEP = 1.5
CONSTANTS = {
    beliefs: (
        *("_GAIN", "_GAIN_BY_LEAN", "_SHIFT_BY_LEAN", "_SHIFT_SPREAD", "_SHIFT_SPREAD_BY_LEAN"),
        *("_OWN_SPREAD", "_OWN_SPREAD_BY_LEAN", "_USUAL_LOSS", "_NOISE_OF_A_MOVE"),
    ),
    glancing: ("_GLANCES_A_PLACE", "_GLANCING_WAVE", "_OPTIMISM_ALONE", "_OPTIMISM_TOGETHER", "_HEADROOM"),
    search: ("_WAVE", "_PROGRESS", "_MOST_MISSES", "_OWED_BY_A_QUERY", "_FAR_FROM_FLIPPING"),
}


def replay(tasks: list[Replayer], *, glances: bool) -> list[Outcome]:
    """Without `glances`, every model is searched as one behind an endpoint is."""
    with patch.object(glancing, "_DEAREST_GLANCE", glancing._DEAREST_GLANCE * glances):
        return [task.replay() for task in tasks]


def difference(new: list[Outcome], old: list[Outcome]) -> tuple[int, float]:
    """In failures and in queries."""
    pairs = list(zip(new, old, strict=True))
    return sum(len(a.broken) - len(b.broken) for a, b in pairs), sum(a.cost - b.cost for a, b in pairs)


def fit(tasks: list[Replayer], only: list[str] | None) -> Iterator[tuple[str, ...]]:
    for module, names in CONSTANTS.items():
        best, glances = None, module is not search
        for name in (name for name in names if not only or name in only):
            best, start = best or replay(tasks, glances=glances), getattr(module, name)
            values = [round(value, None if isinstance(start, int) else 4) for value in (start / STEP, start * STEP)]
            tries = {}
            for value in values:
                with patch.object(module, name, value):
                    tries[value] = replay(tasks, glances=glances)
            changes = {value: difference(outcomes, best) for value, outcomes in tries.items()}
            gains = {value: failures - cost / QUERIES_A_FAILURE for value, (failures, cost) in changes.items()}
            total, winner = sum(outcome.cost for outcome in best), max(gains, key=gains.__getitem__)
            if gains[winner] >= CLEAR_GAIN:
                best = tries[winner]
                setattr(module, name, winner)
            told = (f"{value:g}: {more:+} failures, {cost / total:+.1%}" for value, (more, cost) in changes.items())
            yield name, f"{start:g}", *told, f"{getattr(module, name):g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where the models are, and where answers and verdicts are kept")
    parser.add_argument("--only", nargs="+", choices=sum(CONSTANTS.values(), ()), metavar="NAME", help="constants")
    args = parser.parse_args()
    tasks = [Replayer(name, count, args.data, args.work) for name, count in TUNING_ROWS.items()]
    found = zip(tasks, replay(tasks, glances=True), strict=True)
    rows = [(task.name, task.seeds, len(own.broken), f"{own.cost / task.seeds:.0f}") for task, own in found]
    print(table(("Task", "Seeds", "Failures", "Cost a seed"), rows), end="\n\n")
    print(table(("Constant", "Was", "Lower", "Higher", "Fitted"), []))
    for row in fit(tasks, args.only):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
