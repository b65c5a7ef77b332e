"""A linear layer in 8-bit integers, for processors that multiply those fast and bfloat16 slowly."""

import torch

from tipover.runtime.devices import processor_flags

_ZERO = 128


class Int8Linear(torch.nn.Module):
    """Each token is scaled on its own, so a result does not depend on the batch.

    Transformers have a few input channels far larger than the rest. Half of that imbalance, known from
    `input_peaks`, is moved into the weights before either side is rounded.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None, input_peaks: torch.Tensor) -> None:
        super().__init__()
        weight = weight.detach().to(torch.float32, memory_format=torch.contiguous_format, copy=True)
        peaks = input_peaks.float().clamp(min=float(input_peaks.median()) / 2 + 1e-6)
        balance = (peaks / _row_peaks(weight.T)[:, 0].clamp(min=1e-4)).sqrt()
        weight *= balance
        self.input_scale = 1 / balance
        # Without VNNI, two products are summed in 16 bits, which leaves 7 for a weight.
        largest = 127 if processor_flags() & {"avx512_vnni", "avx_vnni"} else 63
        scales = _row_peaks(weight) / largest
        self.packed = torch.ops.onednn.qlinear_prepack(weight.div_(scales).round_().to(torch.int8), None)
        self.output_scale, self.zeros = scales[:, 0] / 127, torch.zeros(len(scales), dtype=torch.long)
        self.offset = torch.zeros(len(scales)) if bias is None else bias.detach().to(torch.float32, copy=True)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]) * self.input_scale
        peaks = _row_peaks(rows)
        # The cast cuts the fraction off, so adding a half makes it round. It is four times as quick by way of int16.
        integers = rows.mul_(127 / peaks).add_(_ZERO + 0.5).to(torch.int16).to(torch.uint8)
        outputs = self.multiply(integers)
        return torch.addcmul(self.offset, outputs, peaks, out=outputs).view(*inputs.shape[:-1], -1)

    def multiply(self, integers: torch.Tensor) -> torch.Tensor:
        weights = self.packed, self.output_scale, self.zeros
        as_floats: tuple[object, ...] = 1.0, 0, torch.float32, "none", [], ""
        return torch.as_tensor(torch.ops.onednn.qlinear_pointwise(integers, 1.0, _ZERO, *weights, None, *as_floats))


def _row_peaks(rows: torch.Tensor) -> torch.Tensor:
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-9)
