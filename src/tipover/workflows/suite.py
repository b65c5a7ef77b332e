"""Freezing a run's failures."""

from dataclasses import dataclass
from pathlib import Path

from tipover.analysis.failures import read_failures
from tipover.analysis.suite import case_of, read_suite, write_suite
from tipover.analysis.verdicts import read_verdicts
from tipover.core.events import log
from tipover.engine import kinds
from tipover.engine.store import open_store
from tipover.workflows.outputs import PathName, check_outputs, named_file
from tipover.workflows.run import Run


@dataclass(frozen=True, slots=True)
class SuiteChange:
    """How many `cases` the suite has now, and how many were just added, or removed as rejected."""

    cases: int
    added: int
    removed: int


def make_suite(run: Run | PathName, out: PathName) -> SuiteChange:
    """Adds the failures of a run to the suite `out`, and takes out those that people rejected in that run.

    A case that is already there stays as it is, so its label and notes can be edited in the file.
    """
    # From the store, as a Run that was read before a review would still list the rejected failures.
    with open_store(run.folder if isinstance(run, Run) else Path(run).expanduser()) as store:
        found, verdicts = list(map(case_of, read_failures(store))), read_verdicts(store)
    path = Path(out).expanduser()
    # Reading comes first, since it can tell which line of a suite is damaged.
    before = {case.id: case for case in read_suite(path)} if path.is_file() else {}
    check_outputs(named_file("out", path, kinds.SUITE))
    cases = {name: case for name, case in before.items() if verdicts.get(name) != "rejected"}
    texts = {case.inputs for case in cases.values()}
    for case in found:
        if case.inputs not in texts:
            cases.setdefault(case.id, case)
    if not cases:
        log.warning("The run has no failures, so the suite is empty. `tipover replay` refuses an empty suite.")
    write_suite(path, cases.values())
    return SuiteChange(len(cases), len(cases.keys() - before.keys()), len(before.keys() - cases.keys()))
