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
Key = TypeVar("Key")

_MOST_REMEMBERED = 2000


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
        self._known: dict[Any, Any] = {}
        self._streamline()
        if fast:
            self.model = fast_copy(self.model, self._probe)[0]
            _leave_checkpoint(self.model, model)

    @property
    def is_packed(self) -> bool:
        """Whether padding costs it nothing, so that texts of all lengths can share a batch."""
        return is_packed(self.model)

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
            packed=self.is_packed,
        )

    def _recall(self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Result]]) -> list[Result]:
        """Recent results are remembered, as the variants of a seed have much in common."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if new := [key for key in dict.fromkeys(keys) if key not in self._known]:
            self._known.update(zip(new, compute(new), strict=True))
        return [self._known[key] for key in keys]

    def _streamline(self) -> None:
        """Leaves out work that the results don't depend on."""
        batch = self._probe_batch()
        self.model = packed_copy(self.model, lambda model: model(**batch)[0][batch["attention_mask"].bool()])

    def _probe_batch(self) -> Batch:
        """Its first row is padded."""
        rows = split_rows(self.tokenizer(["A sturdy chair", "It has four legs and a back."]))
        return collate(rows, len(rows[1]["input_ids"]), self.pad_id, self.device)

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
