"""BERT and its kin with no padding: the tokens of a whole batch go through each layer as one matrix.

Texts of any lengths can then share a batch. A matrix of 50 tokens costs a third more for each than one of 400.
"""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import torch

from tipover.core.events import log
from tipover.runtime.encoding import input_device
from tipover.runtime.precision import sharing_weights

_PARTS = ("query", "key", "value", "merge", "first_norm", "widen", "activate", "narrow", "second_norm")
_BERT: tuple[str, ...] = (
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "intermediate.intermediate_act_fn", "output.dense", "output.LayerNorm"),
)
_DISTILBERT = (
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.activation", "ffn.lin2", "output_layer_norm"),
)
_DEBERTA = (*(f"{path}_proj" for path in _BERT[:3]), *_BERT[3:])
#: By model type: where the layers are, and where each of `_PARTS` is in one.
_DESIGNS = dict.fromkeys(("bert", "camembert", "electra", "roberta", "xlm-roberta"), ("encoder", _BERT))
_DESIGNS |= {"distilbert": ("transformer", _DISTILBERT), "deberta-v2": ("encoder", _DEBERTA)}

#: Neighbouring rows of one length: how many, and that length.
Run = tuple[int, int]


class PackedLayers(torch.nn.Module):
    """Stands in for all of an encoder's layers. With `pooled`, only each row's first position comes out."""

    def __init__(self, encoder: Any, paths: tuple[str, ...], heads: int, *, pooled: bool) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(
            torch.nn.ModuleDict(dict(zip(_PARTS, map(layer.get_submodule, paths), strict=True)))
            for layer in encoder.layer
        )
        self.heads, self.pooled = heads, pooled

    def forward(self, padded: torch.Tensor, mask: torch.Tensor | None = None, *_: Any, **given: Any) -> Any:
        real = _real_tokens(padded, mask)
        lengths, states = real.sum(1), padded[real]
        runs = [(len(list(rows)), length) for length, rows in groupby(lengths.tolist())]
        for layer in self.layers[:-1]:
            states = self._layer(layer, states, states, runs, given)
        if self.pooled:
            return self._layer(self.layers[-1], states[lengths.cumsum(0) - lengths], states, runs, given)[:, None]
        return torch.zeros_like(padded).index_put_((real,), self._layer(self.layers[-1], states, states, runs, given))

    def _layer(self, layer: Any, wanted: torch.Tensor, states: torch.Tensor, runs: list[Run], given: Any) -> Any:
        """The next states of `wanted`, which is `states` or their first of each row."""
        sizes, width = [rows * length for rows, length in runs], states.shape[1]
        queries = layer.query(wanted).split(sizes if wanted is states else [rows for rows, _ in runs])
        parts = zip(runs, queries, layer.key(states).split(sizes), layer.value(states).split(sizes), strict=True)
        read = []
        for (rows, _), *vectors in parts:
            query, key, value = (x.view(rows, -1, self.heads, width // self.heads).transpose(1, 2) for x in vectors)
            read.append(self._attend(layer, query, key, value, given).transpose(1, 2).reshape(-1, width))
        wanted = layer.first_norm(layer.merge(torch.cat(read)).add_(wanted))
        return layer.second_norm(layer.narrow(layer.activate(layer.widen(wanted))).add_(wanted))

    def _attend(self, layer: Any, query: Any, key: Any, value: Any, given: Any) -> torch.Tensor:
        return torch.nn.functional.scaled_dot_product_attention(query, key, value)


class PackedDeberta(PackedLayers):
    """Its attention also weighs distances. transformers projects all of them for each batch; here that is done once."""

    def __init__(self, encoder: Any, paths: tuple[str, ...], heads: int, *, pooled: bool) -> None:
        super().__init__(encoder, paths, heads, pooled=pooled)
        with torch.no_grad():
            table = encoder.get_rel_embedding()
            for layer in self.layers:
                both = torch.stack([project(table) for project in map(layer.get_submodule, ("key", "query"))])
                layer.register_buffer("distances", both.view(2, len(table), heads, -1).permute(0, 2, 3, 1))

    def forward(self, padded: torch.Tensor, mask: Any = None, *_: Any, **given: Any) -> Any:
        return super().forward(padded, mask.bool(), **given), None

    def _attend(self, layer: Any, query: Any, key: Any, value: Any, given: Any) -> torch.Tensor:
        (rows, heads, asking, width), known = query.shape, layer.distances.shape[-1]
        places = (given["relative_pos"][0, :asking, : key.shape[2]] + known // 2).clamp(0, known - 1)
        first, last = int(places[0, -1]), int(places[-1, 0])
        keys, queries = layer.distances[..., first : last + 1]
        places, scale = (places - first).expand(rows, heads, -1, -1), (3 * width) ** -0.5
        bias = (query @ keys).gather(-1, places) + (key @ queries).gather(-1, places.mT).mT
        return torch.nn.functional.scaled_dot_product_attention(query, key, value, bias * scale, scale=scale)


def packed_copy(model: Any, probe: Callable[[Any], torch.Tensor], *, may_pool: bool = False) -> Any:
    """A twin of `model` with the same results for less work; or `model` itself, if it is of another design.

    `probe` runs a model on one padded batch and returns its results. A GPU is left to pad, as its steps should be few.
    """
    is_encoder = model.config.model_type in _DESIGNS and not getattr(model.config, "is_decoder", False)
    if not is_encoder or input_device(model).type != "cpu":
        return model
    for pooled in (True, False) if may_pool else (False,):
        try:
            twin = _packed(model, pooled)
            with torch.no_grad():
                found, expected = probe(twin), probe(model)
            if found.shape == expected.shape and torch.allclose(found, expected, rtol=1e-4, atol=1e-4):
                return twin
        except (RuntimeError, AttributeError, TypeError, ValueError, LookupError) as reason:
            log.debug("No packed copy: %s", reason)
    return model


def _packed(model: Any, pooled: bool) -> Any:
    (stack, paths), twin = _DESIGNS[model.config.model_type], sharing_weights(model)
    encoder, heads = twin.base_model.get_submodule(stack), model.config.num_attention_heads
    kind = PackedDeberta if paths is _DEBERTA else PackedLayers
    encoder.layer = torch.nn.ModuleList([kind(encoder, paths, heads, pooled=pooled)])
    return twin


def is_packed(model: Any) -> bool:
    return any(isinstance(part, PackedLayers) for part in model.modules())


def _real_tokens(padded: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    """transformers hands on no mask if nothing is padded, and otherwise truths or numbers to add, by its attention."""
    if mask is None:
        return torch.ones(padded.shape[:2], dtype=torch.bool, device=padded.device)
    return mask[:, 0, 0] if mask.dtype == torch.bool else mask[:, 0, 0] == 0
