"""What the helper models share: loading, reduced precision and batching."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import torch

from tipover.runtime.checkpoints import load_checkpoint
from tipover.runtime.encoding import (
    CHARACTERS_PER_TOKEN,
    Batch,
    Tokens,
    collate,
    is_thread_safe,
    length_limit,
    run_rows,
    split_rows,
)
from tipover.runtime.hub import locate
from tipover.runtime.packing import is_packed, packed_copy
from tipover.runtime.precision import PROBE_TEXTS, fast_copy

Result = TypeVar("Result")


class HelperModel:
    """`auto_class` names one of transformers' AutoModel classes. Only the fast copy is kept, to save memory."""

    auto_class: str

    def __init__(self, name: str, device: torch.device, *, fast: bool) -> None:
        self.name, self.device = name, device
        model, self.tokenizer = load_checkpoint(self.auto_class, locate(name), name)
        self.model: Any = model.to(device)
        self.max_tokens = length_limit(model, self.tokenizer)
        self.pad_id = self.tokenizer.pad_token_id or 0
        self._thread_safe = is_thread_safe(model)
        self._streamline()
        if fast:
            self.model = fast_copy(self.model, self._probe)[0]
            _leave_checkpoint(self.model, model)

    def fits(self, *texts: str) -> bool:
        """Whether the model can read the text, or the pair, without cutting it."""
        if sum(map(len, texts)) > self.max_tokens * CHARACTERS_PER_TOKEN:
            return False
        return len(self.tokenizer(*texts, verbose=False)["input_ids"]) < self.max_tokens

    def run(self, step: Callable[[Batch, list[int]], Iterable[Result]], rows: Sequence[Tokens]) -> list[Result]:
        return run_rows(
            step,
            rows,
            pad_id=self.pad_id,
            limit=self.max_tokens,
            device=self.device,
            thread_safe=self._thread_safe,
            packed=is_packed(self.model),
        )

    def _streamline(self) -> None:
        """Leaves out work that the results don't depend on."""
        rows = split_rows(self.tokenizer(["A sturdy chair", "It has four legs and a back."]))
        shorter, longer = (len(row["input_ids"]) for row in rows)
        batch = collate(rows, longer, self.pad_id, self.device)
        self.model = packed_copy(self.model, lambda model: model(**batch)[0][:, :shorter])

    def _probe(self, model: Any) -> torch.Tensor:
        rows = split_rows(self.tokenizer(list(PROBE_TEXTS)))
        outputs = self.run(lambda batch, _: model(**batch)[0], rows)
        return torch.cat([output.reshape(-1, output.shape[-1])[:8] for output in outputs])


def _leave_checkpoint(twin: Any, model: Any) -> None:
    """Weights are mapped from their file, and every page that was read stays in memory while any is in use.

    So those that `twin` shares are copied, unless they are most of the file, as a large table that is hardly read is.
    """
    mapped = {weight.data_ptr() for weight in model.parameters()}
    shared = [weight for weight in twin.parameters() if weight.data_ptr() in mapped]
    if 2 * sum(weight.numel() for weight in shared) < model.num_parameters():
        for weight in shared:
            weight.data = weight.data.clone()
