"""A run's folder, as Python sees it."""

import json
from dataclasses import asdict
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from tipover.core.records import Failure
from tipover.engine.failures import failure_line, read_failures
from tipover.engine.store import Store, open_store
from tipover.features.scan.metrics import flatten
from tipover.features.scan.page.run import run_page
from tipover.features.scan.summary import summarise
from tipover.features.shortcuts.records import Shortcut, shortcuts_json
from tipover.features.shortcuts.stored import read_shortcuts
from tipover.report.figures import broken_seeds
from tipover.report.page import framed
from tipover.writing import kinds
from tipover.writing.whole import write_whole

#: A notebook saves its outputs in its own file.
_FAILURES_IN_A_NOTEBOOK = 200


class Run:
    """Reads run.sqlite, and only when asked. `summary` is summary.json; `failures` is failures.jsonl."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().absolute()

    @cached_property
    def summary(self) -> dict[str, Any]:
        with open_store(self.folder) as store:
            return summarise(store)

    @property
    def metrics(self) -> dict[str, float]:
        """The summary's figures under names such as `relations.typo.failure_rate`. What was not measured is absent."""
        return flatten(self.summary)

    @cached_property
    def failures(self) -> list[Failure]:
        """The most convincing first."""
        with open_store(self.folder) as store:
            return list(read_failures(store))

    @cached_property
    def shortcuts(self) -> list[Shortcut]:
        """The cues that were tested, as in shortcuts.json: confirmed suspects first."""
        with open_store(self.folder) as store:
            return read_shortcuts(store)

    def to_pandas(self) -> Any:
        """The failures as a DataFrame, one a row."""
        import pandas

        return pandas.DataFrame([asdict(failure) for failure in self.failures], columns=list(Failure.__annotations__))

    def __repr__(self) -> str:
        summary, verdict = self.summary, self.summary["verdict"]
        parts = [broken_seeds(summary), *[f"{summary['failures']} failures"] * bool(summary["seeds"])]
        parts += ["cut short"] * (not summary["complete"]) + ([f"verdict: {verdict['outcome']}"] if verdict else [])
        return f"<Run: {', '.join(parts)}>"

    def _repr_html_(self) -> str:
        with open_store(self.folder) as store:
            return framed("".join(run_page(store, summarise(store), _FAILURES_IN_A_NOTEBOOK)), "tipover report")


def load_run(folder: str | PathLike[str]) -> Run:
    """Opens the folder of an earlier scan. It needs no model."""
    run = Run(folder)
    with open_store(run.folder):
        return run


def write_outputs(store: Store, folder: Path) -> None:
    """Everything in the folder is written from the store. The caller holds the lock."""
    write_whole(folder / "failures.jsonl", map(failure_line, read_failures(store)), kinds.FAILURES)
    write_whole(folder / "shortcuts.json", [shortcuts_json(read_shortcuts(store)), "\n"])
    summary = summarise(store)
    write_whole(folder / "summary.json", [json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False), "\n"])
    write_whole(folder / "report.html", run_page(store, summary), kinds.RUN_PAGE)
