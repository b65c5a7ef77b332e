"""Freezing a run's failures."""

from dataclasses import dataclass
from pathlib import Path

from tipover.core.events import log
from tipover.data.cells import label_key
from tipover.engine.failures import read_failures
from tipover.engine.store import Reader, Rows, open_store
from tipover.engine.verdicts import read_verdicts
from tipover.features.guard.suite import CONTROL, SuiteCase, case_of, control_of, read_suite, write_suite
from tipover.features.scan.run import Run
from tipover.writing import kinds
from tipover.writing.outputs import PathName, check_outputs, named_file

_CONTROLS = 3


@dataclass(frozen=True, slots=True)
class SuiteChange:
    """How many `cases` the suite has now, and how many were just added, or removed as rejected.

    `controls` of the cases are unedited rows, which are there because all the others have one label.
    """

    cases: int
    added: int
    removed: int
    controls: int = 0


def make_suite(run: Run | PathName, out: PathName) -> SuiteChange:
    """Adds the failures of a run to the suite `out`, and takes out those that people rejected in that run.

    A case that is already there stays as it is, so its label and notes can be edited in the file.
    """
    # From the store, as a Run that was read before a review would still list the rejected failures.
    with open_store(run.folder if isinstance(run, Run) else Path(run).expanduser()) as store:
        found, verdicts = list(map(case_of, read_failures(store))), read_verdicts(store)
        spare = _surest_rows(store)
    path = Path(out).expanduser()
    # Reading comes first, since it can tell which line of a suite is damaged.
    before = {case.id: case for case in read_suite(path)} if path.is_file() else {}
    check_outputs(named_file("out", path, kinds.SUITE))
    cases = {name: case for name, case in before.items() if verdicts.get(name) != "rejected"}
    texts = {case.inputs for case in cases.values()}
    for case in found:
        if case.inputs not in texts:
            cases.setdefault(case.id, case)
    cases = _with_controls(cases, spare)
    if not cases:
        log.warning("The run has no failures, so the suite is empty. `tipover replay` refuses an empty suite.")
    write_suite(path, cases.values())
    controls = sum(case.relation == CONTROL for case in cases.values())
    return SuiteChange(len(cases), len(cases.keys() - before.keys()), len(before.keys() - cases.keys()), controls)


def _surest_rows(store: Reader) -> list[SuiteCase]:
    """Rows that the model gets right, the surest first, since a later model should get those right too."""
    right = [case for case in store.cases(Rows.ANSWERED) if case.expected == case.prediction.label]
    right.sort(key=lambda case: (-round(case.prediction.margin, 1), len(case.seed.text), case.seed.text))
    return [control_of(case.seed, case.prediction.label) for case in right]


def _with_controls(cases: dict[str, SuiteCase], spare: list[SuiteCase]) -> dict[str, SuiteCase]:
    """A suite with one label would be passed by a model that always gives it."""
    if all(case.relation == CONTROL for case in cases.values()):
        return {}
    labels = {label_key(case.label) for case in cases.values()}
    others = [case for case in spare if label_key(case.label) not in labels] if len(labels) == 1 else []
    return cases | {case.id: case for case in others[:_CONTROLS]}
