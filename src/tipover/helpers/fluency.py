"""How surprising a text is to a causal language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import torch

from tipover.core.words import Span
from tipover.helpers.base import HelperModel
from tipover.runtime.encoding import Batch

_MOST_REMEMBERED = 2000


@dataclass(frozen=True, slots=True)
class Losses:
    """Each token's loss in nats, and its span. Both are empty for a text that is empty or too long."""

    tokens: tuple[float, ...] = ()
    spans: tuple[Span, ...] = ()

    @property
    def total(self) -> float:
        return sum(self.tokens) if self.tokens else nan

    @property
    def mean(self) -> float:
        return self.total / max(1, len(self.tokens))

    def since(self, position: int) -> float:
        return sum(loss for loss, (start, _) in zip(self.tokens, self.spans, strict=True) if start >= position)


class Fluency(HelperModel):
    auto_class = "AutoModelForCausalLM"

    def __init__(self, name: str, device: torch.device, *, fast: bool) -> None:
        super().__init__(name, device, fast=fast)
        self._known: dict[str, Losses] = {}

    def _streamline(self) -> None:
        """GPT-2 spells its activation out in eight steps, which torch has as one."""
        for name, part in list(self.model.named_modules()):
            if type(part).__name__ == "NewGELUActivation":
                self.model.set_submodule(name, torch.nn.GELU("tanh"))

    def losses(self, texts: Sequence[str]) -> list[Losses]:
        """Recent texts are remembered, as every variant of a seed is compared with the same original."""
        if len(self._known) > _MOST_REMEMBERED:
            self._known.clear()
        if new := [t for t in dict.fromkeys(texts) if t not in self._known and t.strip() and self.fits(t)]:
            self._known.update(zip(new, self._measure(new), strict=True))
        return [self._known.get(text, Losses()) for text in texts]

    def _measure(self, readable: list[str]) -> list[Losses]:
        """A start token comes first. Without one the first word is free, and a one-token text has no loss."""
        encoded = self.tokenizer(readable, add_special_tokens=False, return_offsets_mapping=True)
        start = self.tokenizer.eos_token_id if self.tokenizer.bos_token_id is None else self.tokenizer.bos_token_id

        def step(batch: Batch, indices: list[int]) -> list[Losses]:
            results = []
            for logits, ids, i in zip(
                self.model(**batch, use_cache=False).logits, batch["input_ids"], indices, strict=True
            ):
                spans = tuple(encoded["offset_mapping"][i])
                count = len(spans)
                losses = torch.nn.functional.cross_entropy(logits[:count].float(), ids[1 : count + 1], reduction="none")
                results.append(Losses(tuple(losses.tolist()), spans))
            return results

        return self.run(step, [{"input_ids": [start, *ids]} for ids in encoded["input_ids"]])
