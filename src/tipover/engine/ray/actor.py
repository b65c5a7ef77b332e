"""A Worker in a process on a Ray node. It writes nothing: results and notices go back to the driver."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from tipover.core.errors import ModelError
from tipover.core.events import log
from tipover.core.meter import Meter, metering
from tipover.engine.executor import Step
from tipover.engine.plan import Plan
from tipover.engine.results import Case, Chunk, Primer
from tipover.engine.worker import Worker


@dataclass(frozen=True)
class Reply:
    chunk: Chunk
    last_error: str
    warnings: list[str]
    queries: float


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


class Actor:
    def load(self, make_plan: Callable[[], Plan], fingerprint: str | None, directory: str, grant: float) -> Reply:
        """Relative paths mean what they do on the driver, where the node has its `directory`.

        This and `work` make no more queries than their `grant`.
        """
        with suppress(OSError):
            os.chdir(directory)
        self._warnings = _Warnings()
        log.addHandler(self._warnings)
        with metering(Meter(grant)) as self._meter:
            plan = make_plan()
            if fingerprint is not None and fingerprint != plan.classifier.fingerprint():
                raise ModelError(
                    f"Its {plan.classifier.name} differs from the driver's. Give every node the same files."
                )
        self._worker = Worker(plan)
        return Reply(Chunk([]), "", [], self._meter.spent)

    def work(self, step: Step, cases: list[Case], grant: float, *primer: Primer) -> Reply:
        self._warnings.messages = []
        self._meter.cap, self._meter.spent = grant, 0
        with metering(self._meter):
            chunk = getattr(self._worker, step)(cases, *primer)
        return Reply(chunk, self._worker.last_error, self._warnings.messages, self._meter.spent)
