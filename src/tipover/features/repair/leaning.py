"""What a model leans on in its training rows: which tokens, and which directions of their states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from tipover.core.events import Progress
from tipover.core.words import Span
from tipover.features.repair.layers import encode, slopes
from tipover.features.train.learners import Learner

_TOKENS_A_BATCH = 1200
#: Against a state's whole error, its error in the directions that the logits depend on.
_FOCUS = 20.0


@dataclass(frozen=True)
class Leanings:
    """`tokens` gives, by the number of each text that was read, how much the answer hangs on each of its spans.

    `metric` is the matrix that weighs a state's error.
    """

    tokens: dict[int, list[tuple[Span, float]]]
    metric: torch.Tensor


def find_leanings(
    learner: Learner, model: Any, texts: Sequence[str], most_tokens: int, seed: int, progress: Progress
) -> Leanings:
    """From the gradients in the first of the texts. `model` is the learner's, or a copy in another precision."""
    batches = _batches(learner, texts, most_tokens)
    generator, focus, tokens = torch.Generator().manual_seed(seed), torch.tensor(0.0), {}
    with progress("finding decisive words", len(batches)) as advance:
        for numbers in batches:
            batch, spans = encode(learner, [texts[number] for number in numbers])
            found = slopes(model, batch, generator)
            # Every text counts the same, however sure the model is of it.
            found = torch.nn.functional.normalize(found.flatten(1)).view_as(found)
            focus = focus + torch.einsum("rti,rtj->ij", found, found)
            for number, own, shares in zip(numbers, spans, found.square().sum(2).tolist(), strict=True):
                tokens[number] = list(zip(own, shares, strict=False))
            advance(1, "")
    whole = torch.eye(len(focus)).to(focus) / len(focus)
    return Leanings(tokens, whole + _FOCUS * focus / focus.trace().clamp(min=1e-9))


def _batches(learner: Learner, texts: Sequence[str], most_tokens: int) -> list[list[int]]:
    """Texts of like length need little padding."""
    lengths: list[int] = []
    while len(lengths) < len(texts) and sum(lengths) < most_tokens:
        lengths += map(len, encode(learner, [texts[len(lengths)]])[1])
    batches: list[list[int]] = [[]]
    for number in sorted(range(len(lengths)), key=lengths.__getitem__):
        if len(batches[-1]) * lengths[number] >= _TOKENS_A_BATCH:
            batches.append([])
        batches[-1].append(number)
    return batches
