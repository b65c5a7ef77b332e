"""Searching a task's tuning rows again and again, at the price of only the questions that are new.

Every answer, proposal and verdict of the gate is kept on disk. Delete WORK/fit when more than constants change.
"""

import copy
import pickle
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from tasks import ROWS, TASKS, read_rows

import tipover
from tipover.core.records import Seed
from tipover.engine.results import Case, Primer
from tipover.engine.search.search import Search
from tipover.engine.triggers import choose_sources, mine_triggers
from tipover.engine.worker import Worker
from tipover.features.scan.planning import make_plan, make_toolkit

EXAMPLES, EXAMPLE_CHARACTERS, CHUNK_ROWS = 256, 1000, 50
OPTIONS = {"language": "en", "threads": 1}
#: One of the helper models reads a variant for about this many queries.
HELPER_PRICE = 2.5


@dataclass
class Outcome:
    """`broken` holds a row's number and an operator's name for each pair with a failure."""

    broken: set[tuple[int, str]] = field(default_factory=set)
    cost: float = 0.0
    searches: list[Search] = field(default_factory=list)


class Memory(dict):
    def recall(self, keys: Sequence, things: Sequence, compute: Callable[[list], Sequence]) -> list:
        if new := {key: thing for key, thing in zip(keys, things, strict=True) if key not in self}:
            self.update(zip(new, compute(list(new.values())), strict=True))
        return [self[key] for key in keys]


class RememberedModel(tipover.Classifier):
    """Its screening answers stand for the exact ones too, which are still counted."""

    approximate = True

    def __init__(self, model: tipover.Classifier, memory: Memory) -> None:
        self.name, self.labels, self._model, self._memory = model.name, model.labels, model, memory

    def logits(self, inputs, *, exact=False):
        return np.array(self._memory.recall(inputs, inputs, self._model.logits))

    def token_counts(self, seeds):
        return self._memory.recall([("tokens", seed.text) for seed in seeds], seeds, self._model.token_counts)


class RememberedGate:
    def __init__(self, gate, memory: Memory) -> None:
        self._gate, self._memory, self.readings = gate, memory, 0

    def judge(self, variants):
        keys = [(v.original, v.edits, v.relation, v.evidence, v.moves) for v in variants]
        judgements = self._memory.recall(keys, variants, self._gate.judge)
        self.readings += sum(len(j.scores.keys() & {"surprise", "contradiction", "entailment"}) for j in judgements)
        return judgements


class Replayer:
    """Its rows are held out from the model's training, and are none of those that the benchmarks measure."""

    def __init__(self, name: str, count: int, data: Path, work: Path) -> None:
        self.name, task, self._file = name, TASKS[name], work / "fit" / f"{name}-{count}.pickle"
        self._memory = pickle.loads(self._file.read_bytes()) if self._file.exists() else Memory()
        rows = read_rows(data / task.file, task.columns)
        measured = set(random.Random(0).sample(rows, ROWS))
        self._rows, self._count = [row for row in rows if row not in measured], count
        random.Random(1).shuffle(self._rows)
        # The witness is the task's own, but the models behind it and the gate are loaded once.
        toolkit = make_toolkit(OPTIONS)
        toolkit.load = _load_helper
        self._plain = make_plan(task.model(work), OPTIONS, toolkit, run_seed=0)
        self._gate = RememberedGate(self._plain.gate, self._memory)
        # An operator that measures asks the same whatever the search does.
        operators = tuple(self._remembering(own) for own in self._plain.operators if not own.measures)
        model = RememberedModel(self._plain.classifier, self._memory)
        self.plan = replace(self._plain, classifier=model, gate=self._gate, operators=operators, everyday=False)

    def replay(self) -> Outcome:
        worker, outcome, (primer, cases) = Worker(self.plan), Outcome(), self._start
        run_operator, self._gate.readings = worker._run_operator, 0

        def run_and_keep(operator, pairs):
            outcome.searches += (searches := run_operator(operator, pairs))
            return searches

        worker._run_operator = run_and_keep
        for start in range(0, len(cases), CHUNK_ROWS):
            chunk = cases[start : start + CHUNK_ROWS]
            for _ in self.plan.passes:
                chunk = worker.search(chunk, primer).cases
            outcome.broken |= {(case.seed.row, flip.operator) for case in chunk for flip in case.flips if flip.failed}
            outcome.cost += sum(case.queries for case in chunk)
        if worker.last_error:
            raise RuntimeError(worker.last_error)
        outcome.cost += HELPER_PRICE * self._gate.readings
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.with_suffix(".part").write_bytes(pickle.dumps(self._memory))
        self._file.with_suffix(".part").replace(self._file)
        return outcome

    @property
    def seeds(self) -> int:
        return len(self._start[1])

    @cached_property
    def _start(self) -> tuple[Primer, list[Case]]:
        return self._memory.recall([("start",)], [None], lambda _: [self._explain()])[0]

    def _explain(self) -> tuple[Primer, list[Case]]:
        """The rows that the model gets right, with their attributions."""
        spelling = {label.casefold(): label for label in self._plain.classifier.labels}
        labels = {label: spelling[label.casefold()] for _, label in self._rows}
        examples = tuple((text[:EXAMPLE_CHARACTERS], labels[label]) for text, label in self._rows[:EXAMPLES])
        worker, primer = Worker(self._plain), Primer(labels, (), examples)
        cases = [Case(Seed(number, *row)) for number, row in enumerate(self._rows[: self._count])]
        cases = worker.explain(worker.predict(cases).cases, primer).cases
        right = [case for case in cases if case.prediction.label == labels[case.seed.label]]
        triggers = mine_triggers(choose_sources([case for case in cases if case not in right], right))
        return replace(primer, triggers=tuple(triggers)), right

    def _remembering(self, operator):
        def propose(targets):
            return self._memory.recall([(operator.name, t.seed.row) for t in targets], targets, operator.propose)

        twin = copy.copy(operator)
        twin.propose = propose
        return twin


_load_helper = cache(make_toolkit(OPTIONS).load)
