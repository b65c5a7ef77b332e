"""Which of a seed's failures are reported, and in what order."""

from collections.abc import Collection

from tipover.core.edits import apply_edits
from tipover.core.records import NO_ANSWER, Answer, Trial
from tipover.engine.results import Case

_CONVINCING = 0.78


def is_convincing(trial: Trial) -> bool:
    """A failure that only just passed is reported when its seed has nothing better of its relation."""
    return trial.failed and trial.judgement.credibility >= _CONVINCING


def severity(before: Answer, after: Answer) -> float | None:
    """High when the model is sure of both its answers."""
    return None if before.confidence is None or after.confidence is None else min(before.confidence, after.confidence)


def rank(before: Answer, trial: Trial) -> float:
    return trial.judgement.credibility * (0.9 + 0.1 * (severity(before, trial.answer) or 1))


def choose_reported(case: Case, most: int | None, first: Collection[str]) -> list[int]:
    """Distinct texts, one of each kind before a second of any. A crash is a kind of its own, and so is each relation.

    A failure of the relations that come `first` always keeps its place.
    """
    failed = [i for i, trial in enumerate(case.flips) if trial.failed]
    failed.sort(key=lambda i: (case.flips[i].relation not in first, -rank(case.prediction, case.flips[i])))
    firsts: list[int] = []
    seconds: list[int] = []
    texts, kinds = set(), set()
    for i in failed:
        trial = case.flips[i]
        text = apply_edits(case.seed.text, trial.edits)
        kind = NO_ANSWER if trial.answer.error else trial.relation
        if text not in texts and (most is None or kind not in kinds or is_convincing(trial)):
            (seconds if kind in kinds else firsts).append(i)
            texts.add(text)
            kinds.add(kind)
    return sorted([*firsts, *seconds][:most])
