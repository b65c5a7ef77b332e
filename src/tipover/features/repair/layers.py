"""The layers that a drill trains, and the states that they give a text's tokens."""

from contextlib import suppress
from typing import Any

import torch

from tipover.core.words import Span
from tipover.features.train.learners import Learner
from tipover.runtime.encoding import Batch, collate, input_device, split_rows

_FEWEST_LAYERS, _SHARE_OF_LAYERS = 4, 1 / 3


def lowest_layers(model: Any) -> list[torch.nn.Module]:
    count = getattr(model.config.get_text_config(), "num_hidden_layers", 0)
    stacks = (part for part in model.base_model.modules() if isinstance(part, torch.nn.ModuleList))
    stack = next((list(part) for part in stacks if len(part) == count >= _FEWEST_LAYERS), [])
    return stack[: round(count * _SHARE_OF_LAYERS)]


def encode(learner: Learner, texts: list[str]) -> tuple[Batch, list[list[Span]]]:
    """The batch, and where each token lies in its text."""
    classifier, model = learner.classifier, learner.model
    encoded = classifier.tokenizer(
        texts, truncation=True, max_length=classifier.max_tokens, return_offsets_mapping=True
    )
    width, pad_id = max(map(len, encoded["input_ids"])), model.config.get_text_config().pad_token_id
    return collate(split_rows(encoded), width, pad_id, input_device(model)), encoded["offset_mapping"]


class _FarEnoughError(Exception):
    """Ends a pass above the layers that are drilled."""


def states(model: Any, batch: Batch) -> torch.Tensor:
    found = []

    def keep_and_stop(_: Any, __: Any, output: Any) -> None:
        found.append(_hidden(output))
        raise _FarEnoughError

    with lowest_layers(model)[-1].register_forward_hook(keep_and_stop), suppress(_FarEnoughError):
        model(**batch)
    return _trimmed(found[0], batch)


def slopes(model: Any, batch: Batch, generator: torch.Generator) -> torch.Tensor:
    """How a random contrast of the logits moves with each state."""
    found: list[torch.Tensor] = []

    def keep(_: Any, __: Any, output: Any) -> None:
        found.append(_hidden(output).requires_grad_())

    with lowest_layers(model)[-1].register_forward_hook(keep):
        logits = model(**batch).logits
    mix = torch.randn(logits.shape, generator=generator).to(logits)
    mix -= mix.mean(1, keepdim=True) * (logits.shape[1] > 1)
    return _trimmed(torch.autograd.grad((logits * mix).sum(), found[0])[0], batch)


def _hidden(output: Any) -> torch.Tensor:
    return output if isinstance(output, torch.Tensor) else torch.as_tensor(output[0])


def _trimmed(values: torch.Tensor, batch: Batch) -> torch.Tensor:
    """Some designs pad a batch further."""
    return values[:, : batch["input_ids"].shape[1]].float()
