"""Running the worker as Ray actors. A batch whose actor dies goes to another, and only one result is ever kept."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path
from typing import Any

from tipover.core.errors import RunError, TipoverError, first_line
from tipover.core.events import log
from tipover.core.meter import Meter, metering
from tipover.engine.executor import Step
from tipover.engine.plan import Plan
from tipover.engine.ray.actor import Actor
from tipover.engine.ray.cluster import Allotment, allot, joined
from tipover.engine.ray.options import RayOptions
from tipover.engine.results import Case, Chunk, Primer

_MOST_DEATHS = 3
_SECONDS_BETWEEN_CHECKS = 5
_SECONDS_BEFORE_NOTICE = 120
#: Under a cap: the queries that loading a model and a row's first answer may take, and that repeats may add.
_QUERIES_TO_LOAD, _QUERIES_TO_PREDICT, _QUERIES_TO_REPEAT = 10, 2, 30


@contextmanager
def on_ray(
    options: RayOptions, threads: int | None, make_plan: Callable[[], Plan], fingerprint: str | None
) -> Iterator["RayExecutor"]:
    """Each actor calls `make_plan` for itself. With a `fingerprint`, its model must be the driver's."""
    with joined(str(options.ray)) as ray, metering() as meter:
        allotment = allot(ray.nodes(), options, threads)
        try:
            recipe = ray.put(make_plan)
        except Exception as error:  # Pickling runs the object's own code.
            raise RunError(
                f"The model or an operator can't be sent to Ray ({first_line(error, 90)}). "
                "Name it by a folder or as py:FILE.py:NAME, so that each worker loads its own."
            ) from None
        executor = RayExecutor(ray, allotment, (recipe, fingerprint, str(Path.cwd())), meter)
        try:
            yield executor
        finally:
            executor.close()


class RayExecutor:
    """Ray's own restarts are off: they would hold a batch for ever on an actor whose node is gone.

    Under a cap, a call is charged ahead for all that it may ask. If its actor dies, that stays charged.
    """

    # Few, so that every actor gets some.
    most_rows = 24

    def __init__(self, ray: Any, allotment: Allotment, loading: tuple[object, ...], meter: Meter) -> None:
        self.last_error, self._meter = "", meter
        self._ray, self._allotment, self._loading = ray, allotment, loading
        self._actor_class = ray.remote(num_cpus=allotment.cpus, num_gpus=allotment.gpus, scheduling_strategy="SPREAD")(
            Actor
        )
        self._idle: deque[Any] = deque()
        #: The actor of each call under way, its batch and its grant. An actor that is loading has none.
        self._calls: dict[Any, tuple[Any, list[Case] | None, float]] = {}
        self._deaths: Counter[int | None] = Counter()
        self._told: set[str] = set()

    def map(self, step: Step, batches: Iterable[list[Case]], *primer: Primer) -> Iterator[tuple[list[Case], Chunk]]:
        fresh = iter(batches)
        waiting: deque[list[Case]] = deque()
        rations = (own.ration.searching + own.ration.explaining for own in primer)
        a_row = sum(2 * ration + _QUERIES_TO_REPEAT for ration in rations) or _QUERIES_TO_PREDICT
        while True:
            if not waiting and (batch := next(fresh, None)):
                waiting.append(batch)
            # What other calls leave of their grants comes back, and is worth waiting for.
            if waiting and self._idle and (a_row * len(waiting[0]) <= self._meter.left or not self._working):
                actor, batch = self._idle.popleft(), waiting.popleft()
                grant = self._grant(a_row * len(batch))
                self._calls[actor.work.remote(step, batch, grant, *primer)] = (actor, batch, grant)
                continue
            if not waiting and not self._working:
                return
            if self._meter.left >= _QUERIES_TO_LOAD or not self._calls:
                self._top_up()
            call = self._next_finished()
            actor, batch, grant = self._calls.pop(call)
            try:
                reply = self._ray.get(call)
            except self._ray.exceptions.RayError as error:
                self._ray.kill(actor)
                self._lose(error, batch)
                waiting.extendleft([batch] if batch else [])
                continue
            self._idle.append(actor)
            self._meter.charge(reply.queries - (0 if grant == inf else grant))
            if batch:
                self.last_error = reply.last_error or self.last_error
                for message in reply.warnings:
                    self._warn(message)
                yield batch, reply.chunk

    def close(self) -> None:
        for actor in (*self._idle, *(actor for actor, *_ in self._calls.values())):
            self._ray.kill(actor)

    @property
    def _working(self) -> bool:
        return any(batch for _, batch, _ in self._calls.values())

    def _top_up(self) -> None:
        for _ in range(self._allotment.workers - len(self._idle) - len(self._calls)):
            actor, grant = self._actor_class.remote(), self._grant(_QUERIES_TO_LOAD)
            self._calls[actor.load.remote(*self._loading, grant)] = (actor, None, grant)

    def _grant(self, wanted: float) -> float:
        if self._meter.cap == inf:
            return inf
        grant = int(max(0, min(wanted, self._meter.left)))
        self._meter.charge(grant)
        return grant

    def _next_finished(self) -> Any:
        started = time.monotonic()
        while not (finished := self._ray.wait(list(self._calls), timeout=_SECONDS_BETWEEN_CHECKS)[0]):
            if self._working:
                continue
            total = self._ray.cluster_resources()
            if total.get("CPU", 0) < self._allotment.cpus or total.get("GPU", 0) < self._allotment.gpus:
                raise RunError("The Ray cluster has lost every node that could hold a worker. Add one and run again.")
            if time.monotonic() - started > _SECONDS_BEFORE_NOTICE:
                self._warn("No Ray worker is ready yet. They may be loading, or `ray status` may show a full cluster.")
        return finished[0]

    def _lose(self, error: Exception, batch: list[Case] | None) -> None:
        """Returns if the actor died and its work is worth another try."""
        if isinstance(error, self._ray.exceptions.RayTaskError):
            if not isinstance(error.cause, TipoverError):
                raise RunError(
                    f"A Ray worker failed ({type(error.cause).__name__}: {first_line(error.cause)}). "
                    "Every node needs this tipover, and the modules that the model imports."
                ) from error
            raise type(error.cause)(f"On a Ray worker: {error.cause}") from None
        row = batch[0].seed.row if batch else None
        self._deaths[row] += 1
        if self._deaths[row] >= _MOST_DEATHS * (1 if batch else self._allotment.workers):
            doing = f"on the rows from row {row}" if batch else "while loading"
            raise RunError(
                f"Ray workers keep dying {doing} ({first_line(error, 90)}). Finished work is kept. "
                "Check that each node has tipover and enough memory, or lower --ray-workers."
            )
        log.warning("A Ray worker died. Another takes over its work.")

    def _warn(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            log.warning("%s", message)
