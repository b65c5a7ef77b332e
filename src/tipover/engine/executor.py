"""Where the worker runs. The driver hands out batches of cases and stores what comes back."""

from collections.abc import Iterable, Iterator
from typing import Literal, Protocol

from tipover.engine.plan import Plan
from tipover.engine.results import Case, Chunk, Primer
from tipover.engine.worker import Worker

#: A method of Worker.
Step = Literal["predict", "explain", "search"]


class Executor(Protocol):
    #: The most rows that a batch to be searched should hold.
    most_rows: int

    @property
    def last_error(self) -> str:
        """Why the last row that could not be tested failed."""

    def map(self, step: Step, batches: Iterable[list[Case]], *primer: Primer) -> Iterator[tuple[list[Case], Chunk]]:
        """Each batch with its result, exactly once and in any order. Batches are drawn only as they are needed.

        All queries are charged to the meter that is in force.
        """


class LocalExecutor:
    most_rows = 96

    def __init__(self, plan: Plan) -> None:
        self._worker = Worker(plan)

    @property
    def last_error(self) -> str:
        return self._worker.last_error

    def map(self, step: Step, batches: Iterable[list[Case]], *primer: Primer) -> Iterator[tuple[list[Case], Chunk]]:
        for cases in batches:
            yield cases, getattr(self._worker, step)(cases, *primer)
