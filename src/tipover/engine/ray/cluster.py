"""Joining a Ray cluster that is already running, and sharing out its processors and GPUs."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from typing import Any

from tipover.core.errors import OptionError, RunError, first_line
from tipover.engine.ray.options import RayOptions
from tipover.models.extras import import_extra

_SECONDS_TO_CONNECT = 10


@dataclass(frozen=True)
class Allotment:
    """How many workers there are, and what each one gets."""

    workers: int
    cpus: int
    gpus: float


@contextmanager
def joined(address: str) -> Iterator[Any]:
    """Gives the ray module. A connection that the caller has made already is used, and left open."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray = import_extra("ray", "ray", "--ray")
    if ray.is_initialized():
        yield ray
        return
    try:
        if address != "auto":
            # Ray itself would retry a wrong address for many minutes.
            host, _, port = address.removeprefix("ray://").rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), _SECONDS_TO_CONNECT).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, OverflowError, RuntimeError, ValueError) as error:
        raise RunError(
            f"No Ray cluster answers at {address} ({first_line(error, 120)}). "
            "Give the address that `ray start --head` printed, and use the same Ray and Python on every node."
        ) from None
    try:
        yield ray
    finally:
        ray.shutdown()


def allot(nodes: list[dict[str, Any]], options: RayOptions, threads: int | None) -> Allotment:
    """`nodes` is `ray.nodes()`. Ray would wait for ever for what the cluster does not have, so that is refused."""
    gpus, cpus = options.ray_gpus or 0, threads or 1
    sizes = [(node["Resources"].get("CPU", 0), node["Resources"].get("GPU", 0)) for node in nodes if node["Alive"]]
    places = [int(min(own_cpus / cpus, own_gpus / gpus if gpus else own_cpus)) for own_cpus, own_gpus in sizes]
    usable = [own_cpus for (own_cpus, _), room in zip(sizes, places, strict=True) if room]
    workers = options.ray_workers or (sum(places) if gpus else len(usable))
    if not 0 < workers <= sum(places):
        raise OptionError(
            f"The Ray cluster has room for {sum(places)} workers with {cpus} CPUs and {gpus:g} GPUs each. "
            "Add nodes, or lower --ray-workers, --ray-gpus or --threads."
        )
    on_one_node = max(places) if gpus else ceil(workers / len(usable))
    return Allotment(workers, threads or max(1, int(min(usable) // on_one_node)), gpus)
