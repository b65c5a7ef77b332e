"""GPT-2 with no padding, and with the beginning that several texts share computed once."""

from collections.abc import Sequence
from typing import Any

import torch

#: A token's logits take 200 kB.
_LOGITS_AT_ONCE = 128


def is_plain_gpt2(model: Any) -> bool:
    """A GPU is left to pad, as its steps should be few."""
    config = model.config
    usual = config.model_type == "gpt2" and config.scale_attn_weights and not config.scale_attn_by_inverse_layer_idx
    return usual and model.device.type == "cpu"


def token_losses(model: Any, rows: Sequence[Sequence[int]]) -> list[list[float]]:
    """The loss of each token of each row, but the first."""
    nodes: dict[tuple[int, ...], int] = {}
    paths = [
        torch.tensor([nodes.setdefault(tuple(row[:end]), len(nodes)) for end in range(1, len(row))]) for row in rows
    ]
    body = model.transformer
    tokens, positions = torch.tensor([(node[-1], len(node) - 1) for node in nodes]).T
    states = body.wte(tokens) + body.wpe(positions)
    for block in body.h:
        vectors = block.attn.c_attn(block.ln_1(states)).view(len(nodes), 3, model.config.n_head, -1)
        read = torch.empty_like(vectors[:, 0])
        for path in paths:
            query, key, value = vectors[path].permute(1, 2, 0, 3)[:, None]
            own = torch.nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)
            read[path] = own[0].transpose(0, 1)
        states = states + block.attn.c_proj(read.flatten(1))
        states = states + block.mlp(block.ln_2(states))
    asked, following = torch.cat(paths), torch.tensor([token for row in rows for token in row[1:]])
    losses = torch.empty(len(asked))
    for first in range(0, len(nodes), _LOGITS_AT_ONCE):
        scores = model.lm_head(body.ln_f(states[first : first + _LOGITS_AT_ONCE])).log_softmax(-1, dtype=torch.float32)
        here = (asked >= first) & (asked < first + _LOGITS_AT_ONCE)
        losses[here] = -scores[asked[here] - first, following[here]]
    return [own.tolist() for own in losses.split(list(map(len, paths)))]
