"""Loading a chat model in the precision that suits the hardware and the model's size."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from tipover.core.errors import ModelError, first_line
from tipover.core.events import log
from tipover.helpers.llm.tree import PrefixTree, Row
from tipover.runtime.checkpoints import load_checkpoint
from tipover.runtime.devices import pick_device
from tipover.runtime.encoding import input_device
from tipover.runtime.precision import PROBE_TEXTS, fastest_arithmetic
from tipover.runtime.streaming import convert, stream

#: On a processor, weights that would take more bytes than this as floats are kept in int8.
_ROOM = 4_000_000_000
#: How far int8 may move the next token's probabilities: Kullback-Leibler divergence, in nats a token.
_LARGEST_DIVERGENCE = 0.1
_UNSUPPORTED = RuntimeError, ValueError, TypeError, AttributeError, IndexError

Sample = Callable[[Any], Row]


def load_weights(folder: Path, name: str, sample: Sample, *, device: str, fast: bool) -> tuple[Any, Any]:
    """The model and its tokenizer. From that, `sample` makes the tokens on which int8 is calibrated and checked."""
    place = pick_device(device)
    arithmetic = fastest_arithmetic(place) if fast else "exact"
    # Chat models are trained in bfloat16, so it needs no float32 original to be checked against.
    dtype = torch.bfloat16 if arithmetic == "bfloat16" else torch.float32
    if fast and place.type == "cpu":
        model, tokenizer = _load(folder, name, "auto", place)
        too_large = model.num_parameters() * dtype.itemsize > _ROOM
        # Integer products are faster. Rounding the weights alone is closer, and works on any processor.
        ways = [True] if arithmetic == "int8" or (too_large and arithmetic == "bfloat16") else []
        ways += [False] if too_large else []
        if ways and _to_int8(model, folder, sample(tokenizer), _probes(tokenizer), ways):
            return model, tokenizer
        if too_large:
            log.warning("%s does not work in int8, so it takes more memory.", name)
        del model
    model, tokenizer = _load(folder, name, dtype, place)
    if cause := _why_no_tree(model, _probes(tokenizer)):
        raise ModelError(f"{name} can't run in-process ({cause}). Serve it, and use --llm ollama:NAME or openai:NAME.")
    return model, tokenizer


def _load(folder: Path, name: str, dtype: torch.dtype | str, place: torch.device) -> tuple[Any, Any]:
    from tipover.helpers.llm.attention import use_processor_attention  # transformers is slow to import.

    model, tokenizer = load_checkpoint("AutoModelForCausalLM", folder, name, dtype=dtype)
    tokenizer.clean_up_tokenization_spaces = False  # A reply keeps the spaces that the model wrote.
    model.to(place)
    if place.type == "cpu":
        use_processor_attention(model)
    return model, tokenizer


def _to_int8(model: Any, folder: Path, sample: Row, probes: list[Row], ways: list[bool]) -> bool:
    """Whether one of the ways gave a model that agrees with the original. If not, `model` is of no more use."""
    try:
        layers = stream(model, folder)
        if _why_no_tree(model, probes):
            return False
        for layer in layers.values():
            layer.input_peaks = torch.zeros_like(layer.input_peaks)
        expected = _logits(model, sample).log_softmax(-1)
    except _UNSUPPORTED as reason:  # Some designs read a layer's weight directly.
        log.debug("No int8 copy: %s", reason)
        return False
    for integer_products in ways:
        try:
            convert(model, layers, integer_products=integer_products)
            found = _logits(model, sample).log_softmax(-1)
        except _UNSUPPORTED as reason:  # Some builds of torch lack the kernel.
            log.debug("No int8 copy: %s", reason)
            continue
        divergence = float(torch.nn.functional.kl_div(found, expected, reduction="batchmean", log_target=True))
        log.debug("The int8 copy of %s diverges by %.3f nats a token", type(model).__name__, divergence)
        if divergence <= _LARGEST_DIVERGENCE:
            return True
    return False


def _probes(tokenizer: Any) -> list[Row]:
    return [tokenizer.encode(text) for text in PROBE_TEXTS]


def _logits(model: Any, row: Row) -> torch.Tensor:
    with torch.no_grad():
        tokens = torch.tensor([row], device=input_device(model))
        return torch.as_tensor(model(tokens, use_cache=False).logits[0]).float().cpu()


def _why_no_tree(model: Any, probes: list[Row]) -> str:
    """Empty if all is well. Recurrent layers ignore the mask, so the texts of a batch would run into each other."""
    try:
        tree, row = PrefixTree(model), probes[-1]
        tree.log_probabilities([row[:2], probes[0]])
        (found,) = tree.log_probabilities([row], [len(row) - 2])
        if (found.exp() - _logits(model, row)[2:].softmax(-1)).abs().sum(-1).mean() < 0.2:
            return ""
        return "texts of a batch affect each other"
    except _UNSUPPORTED as error:
        return first_line(error, 90)
