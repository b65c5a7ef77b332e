"""What a scan learns from a sample of its rows: the label map, the witness's examples, and the triggers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import islice
from typing import Protocol

from tipover.core.errors import ModelError, TipoverError
from tipover.core.events import Progress
from tipover.core.records import Trigger
from tipover.engine.deadline import Deadline
from tipover.engine.direction import Direction
from tipover.engine.executor import Executor, Step
from tipover.engine.results import MISCLASSIFIED, OTHER_LABEL, UNPAIRED, Case, Primer
from tipover.engine.steadiness import Steadiness
from tipover.engine.store import Reader, Rows, Store
from tipover.engine.triggers import FEWEST_MISTAKES, choose_sources, mine_triggers

#: How often each label of the data got each answer.
Confusion = Mapping[tuple[str, str], int]

_SAMPLE_ROWS = 256
# The first failure waits for the label map, so these rows settle it if they leave no doubt about any label.
_FIRST_ROWS = 48
_ROWS_A_LABEL = 6
_CLEAR_AGREEMENT = 0.6
_EXAMPLE_CHARACTERS = 1000
_CHUNK_ROWS = 96
_SOUND = (None, MISCLASSIFIED, OTHER_LABEL, UNPAIRED)


class LabelMatcher(Protocol):
    def match(self, confusion: Confusion) -> dict[str, str]:
        """The model's name for each label of the data."""

    def settle(self, confusion: Confusion) -> dict[str, str]:
        """The same, told to the user, and refused if the answers show it to be wrong."""


def read_steadiness(store: Reader) -> Steadiness:
    return Steadiness(**store.get("steadiness", {}))


def read_primer(store: Reader) -> Primer:
    triggers = tuple(Trigger(*trigger) for trigger in store.get("triggers", []))
    examples, direction = tuple(map(tuple, store.get("examples"))), Direction(**store.get("direction", {}))
    return Primer(store.get("labels"), triggers, examples, read_steadiness(store), direction)


class Priming:
    """Each step says whether it got to its end in time. It is stored as it goes, and a stop changes no result."""

    def __init__(self, executor: Executor, store: Store, progress: Progress, deadline: Deadline, rows: int) -> None:
        """Only the first `rows` are asked about."""
        self._executor, self._store, self._progress, self._deadline = executor, store, progress, deadline
        self._rows = rows

    def learn_labels(self, matcher: LabelMatcher) -> bool:
        if self._store.get("labels") is not None:
            return True
        if not self._answer(_FIRST_ROWS):
            return False
        asked = _FIRST_ROWS if _leaves_no_doubt(self._sample(), matcher) else _SAMPLE_ROWS
        if not self._answer(asked):
            return False
        sample = self._sample()
        if not any(case.answer for case in sample):
            error = self._executor.last_error
            raise ModelError(f"The model answered no row ({error}). Check that it takes a list of texts.")
        labels = matcher.settle(_confusion(sample[:asked]))
        examples = [
            (c.seed.text[:_EXAMPLE_CHARACTERS], c.prediction.label if c.seed.label is None else labels[c.seed.label])
            for c in sample
            if c.answer or (c.seed.label is not None and not c.skipped)
        ]
        self._store.put(labels=labels, examples=examples)
        return True

    def learn_triggers(self, primer: Callable[[int], Primer]) -> bool:
        """They are mined again if rows of the sample had erred, since those may have been answered since.

        `primer` gives that for explaining so many rows.
        """
        if self._store.get("triggers") is not None and not self._store.get("triggers_lack_rows"):
            return True
        if not self._answer(_SAMPLE_ROWS):
            return False
        labels, answered = self._store.get("labels"), [case for case in self._sample() if case.answer]
        mistaken = [c for c in answered if c.seed.label is not None and labels[c.seed.label] != c.prediction.label]
        source = "misclassified" if len(mistaken) >= FEWEST_MISTAKES else "other_classes"
        sources = choose_sources(mistaken, [case for case in answered if case not in mistaken])
        due = [case for case in sources if not case.attribution and case.skipped in _SOUND]
        if due and not self._in_chunks("triggers", due, "explain", primer(len(due))):
            return False
        triggers = mine_triggers([self._store.case(case.seed.row) for case in sources])
        lacking = any(case.skipped not in _SOUND for case in self._sample())
        self._store.put(triggers=list(map(astuple, triggers)), trigger_source=source, triggers_lack_rows=lacking)
        return True

    def _sample(self) -> list[Case]:
        return list(self._store.cases(Rows.USABLE, limit=_SAMPLE_ROWS))

    def _answer(self, rows: int) -> bool:
        """Rows that erred are tried again only while the model has answered none."""
        sample = self._sample()
        if not any(case.answer for case in sample):
            sample = [replace(case, skipped=None) for case in sample]
        due = [case for case in sample[: min(rows, self._rows)] if not (case.answer or case.skipped)]
        return self._in_chunks("first answers", due, "predict")

    def _in_chunks(self, title: str, cases: list[Case], step: Step, *primer: Primer) -> bool:
        """With nothing to do there is always time left, so that every call of a scan gets further."""
        if not cases:
            return True
        self._deadline.begin_stage()
        waiting = iter(cases)
        batches = iter(lambda: list(islice(waiting, self._deadline.rows_that_fit(_CHUNK_ROWS))), [])
        with self._progress(title, len(cases)) as advance:
            for _, chunk in self._executor.map(step, batches, *primer):
                self._store.save(chunk)
                advance(len(chunk.cases), "")
                self._deadline.count(len(chunk.cases))
                if self._deadline.passed:
                    return False
        return True


def _confusion(cases: Sequence[Case]) -> Counter[tuple[str, str]]:
    return Counter((c.seed.label, c.answer.label) for c in cases if c.answer and c.seed.label is not None)


def _leaves_no_doubt(sample: Sequence[Case], matcher: LabelMatcher) -> bool:
    """A row without a label needs the model's answer to be an example."""
    confusion = _confusion(sample[:_FIRST_ROWS])
    rows = Counter(label for label, _ in confusion.elements())
    with suppress(TipoverError):
        return all(case.seed.label is not None for case in sample) and all(
            rows[label] >= _ROWS_A_LABEL and confusion[label, name] >= _CLEAR_AGREEMENT * rows[label]
            for label, name in matcher.match(confusion).items()
        )
    return False
