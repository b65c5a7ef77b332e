"""Converting a model to int8 one layer at a time, so that the original is never in memory as a whole."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open

from tipover.runtime.int8 import Int8Linear, Int8Weights, float_product
from tipover.runtime.precision import is_wide_linear

Read = Callable[[], torch.Tensor]


class StreamedLinear(torch.nn.Module):
    """The original layer in float32. It reads its weight for each pass, and notes the largest inputs."""

    def __init__(self, read: Read, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.read, self.offset = read, None if bias is None else bias.detach().float()
        self.size, self.input_peaks = read().numel(), torch.zeros(read().shape[1])

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        # A text's first token is where idle attention goes, and its values can be a thousand times any other's.
        if len(rows := inputs.reshape(-1, inputs.shape[-1])[1:]):
            self.input_peaks = torch.maximum(self.input_peaks, rows.abs().amax(0))
        outputs = float_product(inputs, self.read())
        return outputs if self.offset is None else outputs + self.offset


class StreamedEmbedding(torch.nn.Module):
    """Gives float32 rows of a table that stays as it is stored. The pages of unused rows are never read."""

    def __init__(self, table: torch.Tensor) -> None:
        super().__init__()
        # transformers takes the first parameter's type for the model's, so the table must not be one.
        self.weight, self.float_type = table, torch.nn.Parameter(torch.empty(0), requires_grad=False)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.weight[tokens].float()


def stream(model: Any, folder: Path) -> dict[str, StreamedLinear]:
    """Makes `model` compute in float32 with its large weights left in their files, and gives those layers by name.

    It must be loaded in its stored type, in which transformers maps the files and reads nothing.
    """
    readers = _readers(model, folder)
    layers = {}
    for name, layer in list(model.named_modules()):
        if is_wide_linear(layer):
            read = readers[id(layer.weight)]
            layers[name] = StreamedLinear(read if isinstance(layer, torch.nn.Linear) else _turned(read), layer.bias)
            model.set_submodule(name, layers[name])
        elif type(layer) is torch.nn.Embedding:
            model.set_submodule(name, StreamedEmbedding(readers[id(layer.weight)]()))
    model.float()
    return layers


def convert(model: Any, layers: dict[str, StreamedLinear], *, integer_products: bool) -> None:
    """Puts int8 layers in the place of the streamed ones, or of those from an earlier call."""
    # The largest first, while there is most room for the copies that converting takes.
    for name, layer in sorted(layers.items(), key=lambda item: -item[1].size):
        if integer_products:
            model.set_submodule(name, Int8Linear(layer.read(), layer.offset, layer.input_peaks, mixed=True))
        else:
            model.set_submodule(name, Int8Weights(layer.read(), layer.offset))


def _turned(read: Read) -> Read:
    return lambda: read().T


def _readers(model: Any, folder: Path) -> dict[int, Read]:
    """By the id of each parameter. A mapped page counts as memory until its file is closed, so each read opens anew."""
    files: dict[str, Path] = {}
    for file in folder.glob("model*.safetensors"):
        with safe_open(file, "pt") as tensors:
            files |= dict.fromkeys(tensors.keys(), file)

    def reader(name: str) -> Read:
        def read() -> torch.Tensor:
            with safe_open(files[name], "pt") as tensors:
                return torch.as_tensor(tensors.get_tensor(name))

        return read

    # A weight that is stored under another name, or in a pickle, is taken as it was loaded.
    readers: dict[int, Read] = {id(weight): weight.detach for weight in model.parameters()}
    for name, weight in model.named_parameters(remove_duplicate=False):
        if name in files:
            readers[id(weight)] = reader(name)
    return readers
