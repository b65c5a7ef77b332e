"""DeBERTa projects its whole table of 512 distances for every batch, which costs as much as 85 tokens do."""

import copy
from functools import cache
from typing import Any


def trim_distances(model: Any) -> None:
    """Makes it project only the distances that a batch has. The results stay the same. Other models are left alone."""
    for layer in model.modules():
        if type(layer).__name__ == "DisentangledSelfAttention" and getattr(layer, "position_buckets", 0) > 0:
            layer.__class__ = _trimming(layer.__class__)


@cache
def _trimming(attention: Any) -> Any:
    def forward(layer: Any, *arguments: Any, **keywords: Any) -> Any:
        if (table := keywords.get("rel_embeddings")) is not None and arguments:
            # A copy, as batches of other lengths may be under way on other threads.
            layer = copy.copy(layer)
            # Up to half the buckets, each distance has its own.
            middle, length = layer.position_buckets, arguments[0].shape[1]
            layer.pos_ebd_size = reach = length if length <= middle // 2 else middle
            keywords["rel_embeddings"] = table[middle - reach : middle + reach]
        return attention.forward(layer, *arguments, **keywords)

    return type("TrimmingAttention", (attention,), {"forward": forward})
