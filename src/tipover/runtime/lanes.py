"""Running batches side by side. The steps of one small batch are too short to share well between threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier
from typing import TypeVar

import torch

Job = TypeVar("Job")
Result = TypeVar("Result")

# Each lane holds a batch in memory, and they take turns at the Python between a model's steps.
_MOST_LANES = 4


def lane_count(device: torch.device) -> int:
    """Only OpenMP gives each thread its own number of helpers."""
    return min(_MOST_LANES, torch.get_num_threads()) if device.type == "cpu" and _has_openmp() else 1


def in_lanes(run: Callable[[Job], Result], jobs: Sequence[Job], lanes: int) -> list[Result]:
    """The results in the jobs' order. The lanes share torch's threads between them."""
    lanes = min(lanes, torch.get_num_threads())
    if lanes < 2 or len(jobs) < 2:
        return list(map(run, jobs))
    return list(_pool(lanes, torch.get_num_threads(), os.getpid()).map(run, jobs))


@cache
def _has_openmp() -> bool:
    return "backend: OpenMP" in torch.__config__.parallel_info()


@cache
def _pool(lanes: int, threads: int, process: int) -> ThreadPoolExecutor:
    """One for each `process`, as a forked child has none of its parent's threads."""
    pool, together = ThreadPoolExecutor(lanes, "tipover-lane"), Barrier(lanes)

    def take_share(lane: int) -> None:
        # A thread's first call into torch takes over the process's setting, and would undo its own.
        torch.get_num_threads()
        torch.set_num_threads(len(range(lane, threads, lanes)))
        together.wait()

    list(pool.map(take_share, range(lanes)))
    # The last setting is also the one that later threads start with.
    torch.set_num_threads(threads)
    return pool
