"""Options for running on a Ray cluster."""

from dataclasses import dataclass

from tipover.core.errors import OptionError
from tipover.core.options import option


@dataclass(frozen=True)
class RayOptions:
    ray: str | None = option(
        None, "Search on a running Ray cluster: HOST:PORT of its head, or auto.", metavar="ADDRESS", resumable=True
    )
    ray_workers: int | None = option(
        None, "How many workers. Default: as many as the GPUs allow, or else one a node.", metavar="N", resumable=True
    )
    ray_gpus: float | None = option(
        None, "GPUs a worker, such as 1 or 0.5. Default: none.", metavar="N", resumable=True
    )

    def __post_init__(self) -> None:
        if self.ray is None and (self.ray_workers is not None or self.ray_gpus is not None):
            raise OptionError("--ray-workers and --ray-gpus need a cluster. Add --ray ADDRESS.")
        if self.ray not in (None, "auto") and not self.ray.rpartition(":")[2].isdecimal():
            raise OptionError(
                "--ray takes HOST:PORT or auto. Start a cluster with `ray start --head`, which prints it."
            )
        if self.ray_workers is not None and self.ray_workers < 1:
            raise OptionError("--ray-workers must be 1 or more.")
        if self.ray_gpus is not None and (self.ray_gpus < 0 or (self.ray_gpus > 1 and self.ray_gpus % 1)):
            raise OptionError("--ray-gpus must be a whole number, or a share of one GPU such as 0.5.")
