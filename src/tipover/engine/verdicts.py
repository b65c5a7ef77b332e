"""What people have said of a run's failures. A verdict belongs to a pair of texts, so it outlasts resuming."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from tipover.core.edits import apply_edits
from tipover.core.hashing import stable_hash
from tipover.core.records import Seed, Trial
from tipover.engine.results import Case
from tipover.engine.store import Reader, Rows, Store

Verdict = Literal["confirmed", "rejected"]

_KEY = "verdicts"


def failure_id(seed: Seed, variant: str) -> str:
    """It depends on the texts alone, so it is the same in every run that finds the failure."""
    return stable_hash(seed.model_input(), seed.model_input(variant))


def trial_id(case: Case, trial: Trial) -> str:
    return failure_id(case.seed, apply_edits(case.seed.text, trial.edits))


def read_verdicts(store: Reader) -> dict[str, Verdict]:
    return dict(store.get(_KEY, {}))


def record_verdicts(store: Store, verdicts: Mapping[str, Verdict | None]) -> int:
    """None takes a verdict back. Returns how many were about this run's failures; the others are not stored."""
    known = {key for key in _reported(store) if key in verdicts}
    merged = {**read_verdicts(store), **{key: verdicts[key] for key in known}}
    store.put(**{_KEY: {key: verdict for key, verdict in sorted(merged.items()) if verdict}})
    return len(known)


def count_verdicts(store: Reader) -> dict[str, int]:
    verdicts = read_verdicts(store)
    counts = Counter(map(verdicts.get, _reported(store) if verdicts else ()))
    return {"confirmed": counts["confirmed"], "rejected": counts["rejected"]}


def standing_failures(case: Case, verdicts: Mapping[str, Verdict]) -> list[Trial]:
    """The flips that count as failures: reported, and not rejected by a person."""
    reported = [case.flips[number] for number in case.reported]
    return [trial for trial in reported if not verdicts or verdicts.get(trial_id(case, trial)) != "rejected"]


def _reported(store: Reader) -> Iterator[str]:
    return (trial_id(case, case.flips[number]) for case in store.cases(Rows.BROKEN) for number in case.reported)
