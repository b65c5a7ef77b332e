"""Linear layers in 8-bit integers: faster than floats on some processors, and smaller on all."""

import math
from collections.abc import Callable, Iterator
from functools import cache

import torch

from tipover.runtime.devices import processor_flags

_ZERO = 128
#: Weights that are widened to float32 at a time. So few stay in the processor's cache.
_BLOCK = 1 << 18
#: The same for inputs that are rounded, which takes six passes over them.
_INPUT_BLOCK = 1 << 17
_MIXED_CHANNELS = 64


class Int8Linear(torch.nn.Module):
    """Each token is scaled on its own, so a result does not depend on the batch.

    Transformers have a few input channels far larger than the rest. Half of that imbalance, known from
    `input_peaks`, is moved into the weights before either side is rounded. In a language model single tokens
    have far larger values too, which no calibration foresees. With `mixed`, both sides are rotated so that each such
    value is spread over many channels. That leaves their product as it is.
    """

    def __init__(
        self, weight: torch.Tensor, bias: torch.Tensor | None, input_peaks: torch.Tensor, *, mixed: bool = False
    ) -> None:
        super().__init__()
        self.mixed = mixed
        peaks = input_peaks.float().clamp(min=float(input_peaks.median()) / 2 + 1e-6)
        weight_peaks = torch.full_like(peaks, 1e-4)
        for block in _float_blocks(weight):
            torch.maximum(weight_peaks, block.abs_().amax(0), out=weight_peaks)
        balance = (peaks / weight_peaks).sqrt()
        self.input_scale = 1 / balance
        # Without VNNI, two products are summed in 16 bits, which leaves 7 for a weight.
        largest = 127 if processor_flags() & {"avx512_vnni", "avx_vnni"} else 63
        integers, scales = _rounded(weight, largest, lambda block: self._mix(block.mul_(balance)))
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.output_scale, self.zeros = scales / 127, torch.zeros(len(scales), dtype=torch.long)
        self.offset = torch.zeros(len(scales)) if bias is None else bias.detach().to(torch.float32, copy=True)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        integers, peaks = torch.empty(rows.shape, dtype=torch.uint8), torch.empty(len(rows), 1)
        size = max(1, _INPUT_BLOCK // rows.shape[1])
        for block, own_integers, own_peaks in zip(*(x.split(size) for x in (rows, integers, peaks)), strict=True):
            scaled = self._mix(block * self.input_scale)
            own_peaks.copy_(_row_peaks(scaled))
            # The cast cuts the fraction off, so adding a half makes it round. By way of int16 it is far quicker.
            own_integers.copy_(scaled.mul_(127 / own_peaks).add_(_ZERO + 0.5).to(torch.int16))
        outputs = self.multiply(integers)
        return torch.addcmul(self.offset, outputs, peaks, out=outputs).view(*inputs.shape[:-1], -1)

    def multiply(self, integers: torch.Tensor) -> torch.Tensor:
        weights = self.packed, self.output_scale, self.zeros
        as_floats: tuple[object, ...] = 1.0, 0, torch.float32, "none", [], ""
        return torch.as_tensor(torch.ops.onednn.qlinear_pointwise(integers, 1.0, _ZERO, *weights, None, *as_floats))

    def _mix(self, rows: torch.Tensor) -> torch.Tensor:
        if not self.mixed:
            return rows
        size = math.gcd(rows.shape[1], _MIXED_CHANNELS)
        return (rows.reshape(-1, size) @ _hadamard(size)).view(rows.shape)


class Int8Weights(torch.nn.Module):
    """Keeps its weights in 8 bits and multiplies in float32, so it needs no kernel of its own."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.integers, self.scales = _rounded(weight, 127, lambda block: block)
        self.offset = torch.zeros(len(weight)) if bias is None else bias.detach().to(torch.float32, copy=True)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.addcmul(self.offset, float_product(inputs, self.integers), self.scales)


def float_product(inputs: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """`inputs @ weight.T` in float32, with no float32 copy of the whole weight."""
    return torch.cat([inputs @ block.T for block in _float_blocks(weight)], -1)


def _float_blocks(weight: torch.Tensor) -> Iterator[torch.Tensor]:
    for block in weight.detach().split(max(128, _BLOCK // weight.shape[1])):
        yield block.to(torch.float32, memory_format=torch.contiguous_format, copy=True)


def _rounded(
    weight: torch.Tensor, largest: int, prepare: Callable[[torch.Tensor], torch.Tensor]
) -> tuple[torch.Tensor, torch.Tensor]:
    """The prepared rows of `weight` as integers up to `largest`, and each row's scale."""
    integers, scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
    start = 0
    for block in map(prepare, _float_blocks(weight)):
        rows = slice(start, start + len(block))
        scale = _row_peaks(block) / largest
        integers[rows], scales[rows] = block.div_(scale).round_().to(torch.int16), scale[:, 0]
        start = rows.stop
    return integers, scales


@cache
def _hadamard(size: int) -> torch.Tensor:
    """A rotation in which every channel has an equal share of every other. `size` is a power of two."""
    signs = [[(-1.0) ** (row & column).bit_count() for column in range(size)] for row in range(size)]
    return torch.tensor(signs) / math.sqrt(size)


def _row_peaks(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-9)
