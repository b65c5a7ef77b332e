"""Running a causal model over token rows that begin alike, computing each shared beginning once."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch

from tipover.runtime.batching import token_limit
from tipover.runtime.encoding import input_device

Row = Sequence[int]

_ROOT = -1


class PrefixTree:
    """The rows seen so far, as a tree of tokens over one key-value cache.

    All new tokens go through the model as a single sequence, in which the mask lets each see only its own
    ancestors. So nothing is padded, and the examples in a prompt are stored once however many rows follow them.
    """

    def __init__(self, model: Any) -> None:
        from tipover.helpers.llm.attention import growing_cache  # transformers is slow to import.

        self._model, self._device = model, input_device(model)
        self._cache = growing_cache()
        # transformers renamed it within version 5.
        self._cache_keyword = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        self._children: dict[tuple[int, int], int] = {}
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def bytes_a_token(self) -> int:
        return sum(layer.keys[..., :1, :].nbytes + layer.values[..., :1, :].nbytes for layer in self._cache.layers)

    @torch.inference_mode()
    def fork(self) -> "PrefixTree":
        """A tree that starts from this one's tokens and leaves it as it is."""
        tree = PrefixTree(self._model)
        for index, layer in enumerate(self._cache.layers):
            tree._cache.update(layer.keys, layer.values, index)
        tree._children, tree._size = dict(self._children), self._size
        return tree

    @torch.inference_mode()
    def keep(self, rows: Iterable[Row]) -> None:
        """Forgets every token that is not on the way to one of these rows."""
        kept: dict[tuple[int, int], int] = {}
        for row in rows:
            parent = _ROOT
            for token in row:
                if (node := self._children.get((parent, token))) is None:
                    break
                kept[parent, token] = node
                parent = node
        nodes = sorted(kept.values())
        moved = {_ROOT: _ROOT} | {node: place for place, node in enumerate(nodes)}
        self._children = {(moved[parent], token): moved[node] for (parent, token), node in kept.items()}
        self._size = len(nodes)
        for layer in self._cache.layers:
            layer.keep(nodes)

    def log_probabilities(self, rows: Sequence[Row], last: Sequence[int] | None = None) -> list[torch.Tensor]:
        """For each row, the next token's log-probabilities after each of its `last` tokens (default: one)."""
        results: list[torch.Tensor] = []
        step = _Pass(self._size)
        for row, count in zip(rows, last or [1] * len(rows), strict=True):
            self._add(step, row, count)
            if len(step.tokens) >= token_limit(self._device) // 2:
                results += self._run(step)
                step = _Pass(self._size)
        return results + self._run(step) if step.wanted else results

    def _add(self, step: "_Pass", row: Row, count: int) -> None:
        path, parent, known = [], _ROOT, 0
        for position, token in enumerate(row):
            node = self._children.get((parent, token))
            # The cache holds no outputs, so a token whose output is wanted runs again.
            if node is None or (node < step.first and position >= len(row) - count):
                node = self._children[parent, token] = self._size
                self._size += 1
                step.tokens.append(token)
                step.positions.append(position)
            else:
                known += 1
            path.append(node)
            parent = node
        step.paths.append((path, known))
        step.wanted.append(path[-count:])

    def _run(self, step: "_Pass") -> list[torch.Tensor]:
        hidden = np.ones((len(step.tokens), self._size), dtype=bool)
        for path, known in step.paths:
            nodes = np.array(path)
            hidden[np.ix_(nodes[known:] - step.first, nodes)] = ~np.tri(len(path) - known, len(path), known, bool)
        dtype = self._model.dtype
        mask = torch.zeros(hidden.shape, dtype=dtype).masked_fill_(torch.from_numpy(hidden), -torch.inf)
        kept = [node - step.first for nodes in step.wanted for node in nodes]
        with torch.inference_mode():
            logits = self._model(
                input_ids=torch.tensor([step.tokens], device=self._device),
                position_ids=torch.tensor([step.positions], device=self._device),
                attention_mask=mask[None, None].to(self._device),
                use_cache=True,
                logits_to_keep=torch.tensor(kept, device=self._device),
                **{self._cache_keyword: self._cache},
            ).logits[0]
        return list(logits.float().log_softmax(-1).cpu().split([len(nodes) for nodes in step.wanted]))


class _Pass:
    """The tokens of one call of the model, which become the nodes from `first` on."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.tokens: list[int] = []
        self.positions: list[int] = []
        self.paths: list[tuple[list[int], int]] = []
        self.wanted: list[list[int]] = []
