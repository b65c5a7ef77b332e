"""A stored answer is trusted only after the model has given it again.

A fingerprint can't see what a function imports or what stands behind an address. So before a scan goes on, a sample
of all kinds of stored texts is asked again: unedited rows, flips, and each operator's variants that did not flip.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from math import inf

from tipover.core.abilities import HasGradients
from tipover.core.answers import ask, ask_alone
from tipover.core.classifier import Classifier
from tipover.core.edits import apply_edits
from tipover.core.errors import ModelError
from tipover.core.meter import Meter
from tipover.core.records import Answer, ModelInput
from tipover.engine.primer import read_steadiness
from tipover.engine.results import UNDECIDED, Case
from tipover.engine.steadiness import ROUNDING, Steadiness, gap
from tipover.engine.store import Reader, Rows

_SHARE_OF_QUERIES = 0.1
_FEWEST_TEXTS, _MOST_TEXTS = 32, 400
#: How far reduced precision may have moved a margin.
_SCREENING_ERROR = 5.0
#: For an unsteady model: the share of stored answers that may be off, and how unlikely more must be to count.
_LEAST_NOISE, _ALPHA = 0.03, 0.001
_TRIES = 3


@dataclass(frozen=True, slots=True)
class _Stored:
    """`margin` is that of `label`, the answer to the unedited text."""

    kind: str
    text: ModelInput
    label: str
    margin: float
    exact: bool = True
    answered: bool = True


def shows_its_weights(classifier: Classifier) -> bool:
    """Then its fingerprint changes whenever its answers do."""
    return isinstance(classifier, HasGradients)


def changed_answers(store: Reader, classifier: Classifier, meter: Meter) -> tuple[int, int]:
    """How many answers show that the model has changed, which is 0 if it has not; and how many were asked again."""
    steadiness = read_steadiness(store)
    share = 0 if shows_its_weights(classifier) or meter.cap < inf else int(store.search_queries() * _SHARE_OF_QUERIES)
    # It takes many texts to tell a change from noise.
    sample = _draw(store, _MOST_TEXTS if steadiness.noisy else max(_FEWEST_TEXTS, min(_MOST_TEXTS, share)))
    answers = ask(classifier, [stored.text for stored in sample], [stored.label for stored in sample], exact=True)
    if answers and all(answer.error for answer in answers):
        raise ModelError(f"The model now answers no stored text ({answers[0].error}). Mend it, then run this again.")
    asked, changed = defaultdict[str, int](int), defaultdict[str, int](int)
    for stored, answer in zip(sample, answers, strict=True):
        asked[stored.kind] += 1
        # An error may pass, and an unsteady model may just have slipped.
        tries = _TRIES if answer.error or not steadiness.steady else 0
        again = (ask_alone(classifier, [stored.text], [stored.label])[0] for _ in range(tries))
        changed[stored.kind] += all(_differs(stored, fresh, steadiness) for fresh in chain([answer], again))
    explained = not steadiness.steady and all(_within_noise(changed[kind], asked[kind], steadiness) for kind in asked)
    return 0 if explained else sum(changed.values()), len(sample)


def _draw(store: Reader, size: int) -> list[_Stored]:
    """The kinds take turns, and the rows are in the run's shuffled order."""
    by_kind = defaultdict(list)
    for case in store.cases(Rows.ANSWERED, limit=size):
        if not any(UNDECIDED in tally.problems for tally in case.tallies):
            for stored in _stored_answers(case):
                by_kind[stored.kind].append(stored)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*by_kind.values()))), size))


def _stored_answers(case: Case) -> Iterator[_Stored]:
    seed, label = case.seed, case.prediction.label
    for sample in case.samples:
        text = seed.model_input(apply_edits(seed.text, sample.edits))
        yield _Stored(f"held {sample.operator}", text, label, sample.margin, sample.exact)
    for trial in case.flips:
        text = seed.model_input(apply_edits(seed.text, trial.edits))
        yield _Stored("flipped", text, label, trial.answer.margin, answered=not trial.answer.error)
    yield _Stored("unedited", seed.model_input(), label, case.prediction.margin)


def _differs(stored: _Stored, fresh: Answer, steadiness: Steadiness) -> bool:
    if fresh.error or not stored.answered:
        return stored.answered == bool(fresh.error)
    slack = ROUNDING if stored.exact else _SCREENING_ERROR
    if steadiness.noisy:
        return (stored.margin > 0) != (fresh.margin > 0) and gap(stored.margin, fresh.margin) > slack
    return gap(stored.margin, fresh.margin) > slack + 2 * steadiness.drift


def _within_noise(changed: int, asked: int, steadiness: Steadiness) -> bool:
    from scipy.special import bdtrc

    noise = max(_LEAST_NOISE, steadiness.changed / max(1, steadiness.repeats))
    return not changed or float(bdtrc(changed - 1, asked, noise)) > _ALPHA
