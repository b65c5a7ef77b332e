"""Which of a seed's failures are reported, and in what order."""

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


def choose_reported(case: Case, most: int | None) -> list[int]:
    """Distinct texts, one of each kind before a second of any. A crash is a kind of its own, and so is each relation.

    The first of each kind is kept even beyond `most`, so that one relation's rate does not depend on the others.
    """
    failed = [i for i, trial in enumerate(case.flips) if trial.failed]
    failed.sort(key=lambda i: -rank(case.prediction, case.flips[i]))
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
    return sorted([*firsts, *seconds][: most and max(most, len(firsts))])
