"""How surprising a text is to a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import nan

import torch
from torch.nn.functional import cross_entropy

from tipover.core.words import Span
from tipover.helpers.base import HelperModel
from tipover.helpers.gpt2 import is_plain_gpt2, token_losses
from tipover.runtime.encoding import Batch

_TOKENS_APART = 8
#: A masked model sees a bad word from both sides, and so counts the damage twice.
_SIDES = 2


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

    @property
    def is_packed(self) -> bool:
        return is_plain_gpt2(self.model)

    def _streamline(self) -> None:
        """GPT-2 spells its activation out in eight steps, which torch has as one."""
        for name, part in list(self.model.named_modules()):
            if type(part).__name__ == "NewGELUActivation":
                self.model.set_submodule(name, torch.nn.GELU("tanh"))

    def losses(self, texts: Sequence[str]) -> list[Losses]:
        readable = [text for text in dict.fromkeys(texts) if text.strip() and self.fits(text)]
        found = dict(zip(readable, self._recall(readable, self._measure), strict=True))
        return [found.get(text, Losses()) for text in texts]

    def _measure(self, readable: list[str]) -> list[Losses]:
        """A start token comes first. Without one the first word is free, and a one-token text has no loss."""
        encoded = self.tokenizer(readable, add_special_tokens=False, return_offsets_mapping=True)
        start = self.tokenizer.eos_token_id if self.tokenizer.bos_token_id is None else self.tokenizer.bos_token_id

        rows = [[start, *ids] for ids in encoded["input_ids"]]

        def step(batch: Batch, indices: list[int]) -> list[list[float]]:
            if self.is_packed:
                return token_losses(self.model, [rows[i] for i in indices])
            found = zip(self.model(**batch, use_cache=False).logits, batch["input_ids"], indices, strict=True)
            return [
                cross_entropy(logits[: len(rows[i]) - 1].float(), ids[1 : len(rows[i])], reduction="none").tolist()
                for logits, ids, i in found
            ]

        found = zip(self.run(step, [{"input_ids": row} for row in rows]), encoded["offset_mapping"], strict=True)
        return [Losses(tuple(losses), tuple(spans)) for losses, spans in found]


class MaskedFluency(Fluency):
    """The same from an XLM-R model, which reads a hundred languages. A token's loss is that of guessing it masked."""

    auto_class = "AutoModelForMaskedLM"

    def _measure(self, readable: list[str]) -> list[Losses]:
        """Distant tokens say little about each other, so a text takes a few passes however long it is."""
        encoded = self.tokenizer(readable, return_offsets_mapping=True)
        texts, mask = encoded["input_ids"], self.tokenizer.mask_token_id
        passes = [
            (text, range(first, len(ids) - 1, _TOKENS_APART))
            for text, ids in enumerate(texts)
            for first in range(1, min(len(ids) - 1, _TOKENS_APART + 1))
        ]

        def step(batch: Batch, indices: list[int]) -> list[list[float]]:
            states = self.model.base_model(**batch)[0]
            asked = [passes[i] for i in indices]
            logits = self.model.lm_head(
                torch.cat([own[list(gaps)] for own, (_, gaps) in zip(states, asked, strict=True)])
            )
            hidden = torch.tensor([texts[text][gap] for text, gaps in asked for gap in gaps], device=logits.device)
            losses = cross_entropy(logits.float(), hidden, reduction="none")
            return [part.tolist() for part in (losses / _SIDES).split([len(gaps) for _, gaps in asked])]

        rows = [{"input_ids": [mask if i in gaps else t for i, t in enumerate(texts[text])]} for text, gaps in passes]
        found: list[dict[int, float]] = [{} for _ in texts]
        for (text, gaps), losses in zip(passes, self.run(step, rows), strict=True):
            found[text].update(zip(gaps, losses, strict=True))
        return [
            Losses(tuple(own[i] for i in sorted(own)), tuple(spans[1:-1]))
            for own, spans in zip(found, encoded["offset_mapping"], strict=True)
        ]
