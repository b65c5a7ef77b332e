"""Attention over thousands of cached tokens, without copying them at each step as transformers does."""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.cache_utils import DynamicCache, DynamicLayer
from transformers.masking_utils import eager_mask

#: A cache that is full grows by this many tokens more than it needs.
_SPARE = 256
#: Tokens whose scores are held at a time.
_QUERIES = 64
#: Designs whose attention is a masked softmax and nothing else.
_PLAIN = {"llama", "mistral", "qwen2", "qwen3", "smollm3"}


class _GrowingLayer(DynamicLayer):  # type: ignore[misc]
    """Its keys and values are the start of larger tensors, which later tokens are written into."""

    def update(self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        new = key_states, value_states
        start = self.get_seq_length()
        end = start + key_states.shape[-2]
        if not self.is_initialized:
            self.lazy_initialization(*new)
            self._stores = [states[..., :0, :] for states in new]
        if end > self._stores[0].shape[-2]:
            self._stores = [_with_room(store[..., :start, :], end + _SPARE) for store in self._stores]
        for store, states in zip(self._stores, new, strict=True):
            store[..., start:end, :] = states
        return self._hold(end)

    def keep(self, places: list[int]) -> None:
        """`places` ascend."""
        settled = sum(place == index for index, place in enumerate(places))
        for store in self._stores:
            moving = torch.tensor(places[settled:], dtype=torch.long, device=store.device)
            store[..., settled : len(places), :] = store.index_select(-2, moving)
        self._hold(len(places))

    def _hold(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        self.keys, self.values = (store[..., :count, :] for store in self._stores)
        return self.keys, self.values


def _with_room(states: torch.Tensor, size: int) -> torch.Tensor:
    store = states.new_empty(*states.shape[:-2], size, states.shape[-1])
    store[..., : states.shape[-2], :] = states
    return store


def growing_cache() -> Any:
    cache = DynamicCache()
    cache.layer_class_to_replicate = _GrowingLayer
    return cache


def use_processor_attention(model: Any) -> None:
    """Not the fused kernel, which is slower with a dense mask."""
    AttentionInterface.register("tipover", _grouped_attention)
    AttentionMaskInterface.register("tipover", eager_mask)
    model.set_attn_implementation("tipover" if model.config.model_type in _PLAIN else "eager")


def _grouped_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    scaling: float,
    **kwargs: Any,
) -> tuple[torch.Tensor, None]:
    """Heads that share their keys are multiplied as one, so the keys need not be repeated for each."""
    outputs = []
    for queries, mask in zip(query.split(_QUERIES, 2), attention_mask.split(_QUERIES, 2), strict=True):
        grouped = (queries * scaling).reshape(*key.shape[:2], -1, key.shape[-1])
        scores = (grouped @ key.mT).view(*queries.shape[:3], -1).add_(mask)
        weights = scores.softmax(-1, dtype=torch.float32).to(value.dtype)
        outputs.append((weights.view(*grouped.shape[:3], -1) @ value).view(*queries.shape[:3], -1))
    return torch.cat(outputs, 2).transpose(1, 2).contiguous(), None
