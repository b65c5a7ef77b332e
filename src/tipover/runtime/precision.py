"""Faster copies of a model in reduced precision, chosen by the hardware and checked against the original."""

import copy
from collections.abc import Callable
from typing import Any, Literal

import torch

from tipover.core.events import log
from tipover.runtime.devices import processor_flags
from tipover.runtime.encoding import input_device
from tipover.runtime.int8 import Int8Linear

Arithmetic = Literal["bfloat16", "int8", "exact"]

#: Varied text on which a fast copy is calibrated and then compared with the original.
PROBE_TEXTS = (
    "The kettle boils quickly, looks lovely and was worth every penny.",
    "Error 502: the app crashes when I click `Save` on Windows 11. How do I fix it?",
    "PARIS (Oct. 3) - Shares fell 4% after the coach and the minister resigned.",
    "a dull , clumsy film that never finds its feet",
)

# Small layers gain nothing, and the layer that gives the labels should stay exact.
_SMALLEST_WIDTH = 128
_LARGEST_RELATIVE_ERROR = 0.15


def fastest_arithmetic(device: torch.device) -> Arithmetic:
    if device.type == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "exact"
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return "exact"
    flags = processor_flags()
    if flags & {"avx512_bf16", "amx_bf16"}:
        return "bfloat16"
    return "int8" if "avx2" in flags else "exact"


def fast_copy(
    model: Any, probe: Callable[[Any], torch.Tensor], arithmetic: Arithmetic | None = None
) -> tuple[Any, Arithmetic]:
    """A faster twin of `model`, which stays as it is; or `model` itself where no twin is faster and close enough.

    `probe` runs a model on a few texts and returns its logits.
    """
    arithmetic = arithmetic or fastest_arithmetic(input_device(model))
    layers = {name: layer for name, layer in model.named_modules() if is_wide_linear(layer)}
    if arithmetic == "exact" or not layers or (arithmetic == "bfloat16" and model.dtype != torch.float32):
        return model, "exact"
    try:
        with torch.no_grad():
            expected, peaks = _observe(model, layers, probe)
            twin = _to_int8(model, layers, peaks) if arithmetic == "int8" else sharing_weights(model).bfloat16()
            expected, found = (
                x.float() - x.float().mean(-1, keepdim=True) * (x.shape[-1] > 1) for x in (expected, probe(twin))
            )
            error = float((found - expected).norm() / expected.norm())
    except (RuntimeError, AttributeError, TypeError, ValueError) as reason:
        # Some architectures read a layer's weight directly, and some builds of torch lack the kernel.
        log.debug("No %s copy: %s", arithmetic, reason)
        return model, "exact"
    log.debug("The %s copy of %s has a relative error of %.3f", arithmetic, type(model).__name__, error)
    return (twin, arithmetic) if error <= _LARGEST_RELATIVE_ERROR else (model, "exact")


def screening_copy(model: Any, probe: Callable[[Any], torch.Tensor]) -> tuple[Any, Arithmetic]:
    """For answers that only steer. Short of AMX, int8 takes two thirds of bfloat16's time, for thrice its error."""
    device = input_device(model)
    if device.type == "cpu" and fastest_arithmetic(device) == "bfloat16" and _prefers_int8():
        twin, arithmetic = fast_copy(model, probe, "int8")
        if arithmetic != "exact":
            return twin, arithmetic
    return fast_copy(model, probe)


def _prefers_int8() -> bool:
    return processor_flags() & {"avx512_vnni", "amx_bf16"} == {"avx512_vnni"}


def is_wide_linear(layer: Any) -> bool:
    is_linear = type(layer) is torch.nn.Linear or type(layer).__name__ == "Conv1D"
    return is_linear and min(layer.weight.shape) >= _SMALLEST_WIDTH


def _observe(
    model: Any, layers: dict[str, Any], probe: Callable[[Any], torch.Tensor]
) -> tuple[torch.Tensor, dict[Any, torch.Tensor]]:
    peaks: list[tuple[Any, torch.Tensor]] = []

    def record(layer: Any, arguments: tuple[torch.Tensor, ...]) -> None:
        peaks.append((layer, arguments[0].abs().reshape(-1, arguments[0].shape[-1]).amax(0)))

    hooks = [layer.register_forward_pre_hook(record) for layer in layers.values()]
    try:
        logits = probe(model)
    finally:
        for hook in hooks:
            hook.remove()
    # Only now, as the probe may run several batches at once.
    highest: dict[Any, torch.Tensor] = {}
    for layer, peak in peaks:
        highest[layer] = torch.maximum(highest.get(layer, peak), peak)
    return logits, highest


def sharing_weights(model: Any) -> Any:
    """New modules and parameters over the same storage."""
    shared = {id(weight): torch.nn.Parameter(weight.data, requires_grad=False) for weight in model.parameters()}
    return copy.deepcopy(model, shared)


def _to_int8(model: Any, layers: dict[str, Any], peaks: dict[Any, torch.Tensor]) -> Any:
    twin = sharing_weights(model)
    for name, layer in layers.items():
        if layer in peaks:
            weight = layer.weight if isinstance(layer, torch.nn.Linear) else layer.weight.T
            twin.set_submodule(name, Int8Linear(weight, layer.bias, peaks[layer]))
    return twin.float()
