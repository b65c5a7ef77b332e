"""Texts as vectors, from a sentence encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from tipover.core.words import Span
from tipover.helpers.base import HelperModel
from tipover.runtime.encoding import Batch, split_rows

# What a text is about shows early, and sentence encoders are trained on little more.
_MOST_TOKENS = 128


class Embeddings(HelperModel):
    auto_class = "AutoModel"

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors, one a row: the mean of each text's tokens."""

        def step(batch: Batch, _: list[int]) -> torch.Tensor:
            states = self.model(**batch)[0].float() * batch["attention_mask"][..., None]
            return torch.nn.functional.normalize(states.sum(1), dim=-1).cpu()

        if not texts:
            return np.empty((0, self.model.config.hidden_size), dtype=np.float32)
        limit = min(_MOST_TOKENS, self.max_tokens)
        rows = split_rows(self.tokenizer([text[: 20 * limit] for text in texts], truncation=True, max_length=limit))
        return torch.stack(self.run(step, rows)).numpy()

    def embed_spans(self, places: Sequence[tuple[str, Span]]) -> NDArray[np.float32]:
        """Unit vectors of what a span means in its short text: the mean of the span's own tokens."""

        def step(batch: Batch, indices: list[int]) -> list[torch.Tensor]:
            states = self.model(**batch)[0].float().cpu()
            sums = (own[inside[i]].sum(0) for own, i in zip(states, indices, strict=True))
            return [torch.nn.functional.normalize(total, dim=0) for total in sums]

        if not places:
            return self.embed([])
        texts = [text for text, _ in places]
        encoded = self.tokenizer(texts, truncation=True, max_length=self.max_tokens, return_offsets_mapping=True)
        inside = [
            [i for i, (left, right) in enumerate(offsets) if left < end and right > start]
            for offsets, (_, (start, end)) in zip(encoded.pop("offset_mapping"), places, strict=True)
        ]
        return torch.stack(self.run(step, split_rows(encoded))).numpy()
