"""From options to the place where a scan's worker runs."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from os import PathLike

from tipover.core.options import build
from tipover.data.options import DataOptions
from tipover.engine.executor import Executor, LocalExecutor
from tipover.engine.plan import Plan
from tipover.engine.ray.executor import on_ray
from tipover.engine.ray.options import RayOptions
from tipover.features.scan.planning import make_plan, make_toolkit
from tipover.runtime.options import MachineOptions


def open_executor(plan: Plan, model: object, options: Mapping[str, object]) -> AbstractContextManager[Executor]:
    """`plan` was made from `model` and `options`. Ray's workers make their own from the same."""
    cluster = build(RayOptions, options)
    if cluster.ray is None:
        return nullcontext(LocalExecutor(plan))
    # A name can mean other files on another node. An object is sent whole.
    fingerprint = plan.classifier.fingerprint() if isinstance(model, str | PathLike) else None
    return on_ray(cluster, build(MachineOptions, options).threads, partial(_plan, model, dict(options)), fingerprint)


def _plan(model: object, options: Mapping[str, object]) -> Plan:
    return make_plan(model, options, make_toolkit(options), build(DataOptions, options).seed)
