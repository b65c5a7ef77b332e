"""Does one text follow from another?"""

from collections.abc import Sequence
from math import nan

import torch

from tipover.core.errors import ModelError
from tipover.helpers.base import HelperModel
from tipover.runtime.encoding import Batch, split_rows
from tipover.runtime.packing import packed_copy

_FOLLOWS = ("A man is playing a guitar on stage.", "A man is playing an instrument.")
_CONTRADICTS = ("A man is playing a guitar on stage.", "Nobody is playing music.")


class Entailment(HelperModel):
    auto_class = "AutoModelForSequenceClassification"

    def __init__(self, name: str, device: torch.device, *, fast: bool) -> None:
        super().__init__(name, device, fast=fast)
        # Models order their labels differently.
        labels = {label.lower()[:6]: int(i) for i, label in self.model.config.id2label.items()}
        if "entail" not in labels:
            raise ModelError(f"{name} has no label called entailment. Give --nli-model an NLI model that names it.")
        # A model with two labels knows only "entailment" and "not".
        self._follows, self._clashes = labels["entail"], labels.get("contra", 1 - labels["entail"])
        follows, contradicts = self.entails([_FOLLOWS, _CONTRADICTS])
        if not follows > contradicts:
            raise ModelError(f"{name} fails a known pair, so its labels may be mixed up. Choose another --nli-model.")

    def _streamline(self) -> None:
        batch = self._probe_batch()
        self.model = packed_copy(self.model, lambda model: model(**batch).logits, may_pool=True)

    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The probability that the second follows from the first; NaN where either is empty or they don't fit."""
        return [shares[self._follows] if shares else nan for shares in self.shares(pairs)]

    def contradicts(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [shares[self._clashes] if shares else nan for shares in self.shares(pairs)]

    def shares(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        def step(batch: Batch, _: list[int]) -> list[list[float]]:
            return list(self.model(**batch).logits.float().softmax(-1).tolist())

        def read(new: list[tuple[str, str]]) -> list[list[float]]:
            return self.run(step, split_rows(self.tokenizer(*map(list, zip(*new, strict=True)))))

        readable = [pair for pair in dict.fromkeys(pairs) if all(map(str.strip, pair)) and self.fits(*pair)]
        found = dict(zip(readable, self._recall(readable, read), strict=True))
        return [found.get(pair, []) for pair in pairs]
