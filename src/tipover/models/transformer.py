"""What classifiers built on a transformers model share: batching, screening, gradients and attention."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch

from tipover.core.abilities import AttentionMaps, Gradients
from tipover.core.classifier import Classifier, Scores
from tipover.core.hashing import stable_hash
from tipover.core.meter import charge
from tipover.core.records import ModelInput, Seed
from tipover.models.options import ModelOptions
from tipover.models.rows import Row, choose_limit, has_relative_positions
from tipover.models.tracing import attention_matrices, scaled_embeddings, twin_of
from tipover.runtime.batching import halving, token_limit
from tipover.runtime.checkpoints import quietly
from tipover.runtime.clock import loading
from tipover.runtime.encoding import Batch, collate, input_device, is_thread_safe, position_limit, run_rows
from tipover.runtime.packing import is_packed, packed_copy
from tipover.runtime.pooling import pooled_copy
from tipover.runtime.precision import PROBE_TEXTS, Arithmetic, screening_copy

_SAMPLE_TEXT = "A sturdy chair"
# A backward pass keeps every layer's activations, so it takes fewer tokens at a time than a forward pass.
_BACKWARD_COST = 2
_MOST_REMEMBERED = 20_000


class TransformerClassifier(Classifier):
    """It owns `model` and `tokenizer` and may change their settings: give it twins of a user's."""

    kind: str
    sample = Seed(0, _SAMPLE_TEXT)
    #: Whether a decoder after the encoder is given the text too, one place to the right.
    _decoder_reads_text = True

    def __init__(self, model: Any, tokenizer: Any, name: str, options: ModelOptions) -> None:
        self.model, self.tokenizer, self.name = model, tokenizer, name
        relative = has_relative_positions(model.config.to_dict())
        self.max_tokens = choose_limit(tokenizer, position_limit(model), options.max_tokens, relative=relative)
        self._offloaded = any(weight.is_meta for weight in model.parameters())
        placed_by_user = self._offloaded or hasattr(model, "hf_device_map") or getattr(model, "is_quantized", False)
        self._may_copy = not placed_by_user
        self._wants_fast = options.precision == "fast" and self._may_copy
        self._thread_safe = self._may_copy and is_thread_safe(model)
        self._screened: dict[int, Scores] = {}
        self._pad_id = _settle_pad_id(model, tokenizer)
        # A cache of keys and values is of no use when nothing is generated.
        model.config.use_cache, model.config.return_dict = False, True

    @abstractmethod
    def _rows(self, inputs: Sequence[ModelInput]) -> list[list[Row]]:
        """The passes that each input needs."""

    @abstractmethod
    def _traced_rows(self, seed: Seed) -> list[Row]:
        """The same for one seed, with spans."""

    @abstractmethod
    def _forward(self, model: Any, batch: Batch, rows: Sequence[Row], **options: bool) -> tuple[torch.Tensor, Any]:
        """Each row's part of the logits, rows by labels, and the model's whole output."""

    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        """Inputs with the same tokens share an answer. To an uncased model, many edits of format are no edit."""
        if len(self._screened) > _MOST_REMEMBERED:
            self._screened.clear()
        known = self._screened if not exact and self.approximate else {}
        rows = self._rows(inputs) if len(inputs) else []
        keys = [hash(tuple(tuple(part) for row in own for part in row.tokens.values())) for own in rows]
        new = {key: own for key, own in zip(keys, rows, strict=True) if key not in known}
        known.update(
            zip(new, self._run(self._lean if exact else self._fast[0], list(new.values())).numpy(), strict=True)
        )
        return np.array([known[key] for key in keys]).reshape(len(keys), len(self.labels))

    def token_counts(self, seeds: Sequence[Seed]) -> list[int]:
        rows = self._rows([seed.model_input() for seed in seeds])
        return [max(len(row.tokens["input_ids"]) for row in own) for own in rows]

    @property
    def approximate(self) -> bool:
        return self._fast[1] != "exact"

    def fingerprint(self) -> str:
        weights = [_digest(weight.detach()) for weight in self.model.parameters() if not weight.is_meta]
        if self._offloaded:
            # The answers tell of the weights that are not in memory.
            weights.append(np.round(self.logits(self._probes, exact=True), 2).tolist())
        tokens = [row.tokens for rows in self._rows(self._probes) for row in rows]
        return stable_hash(self.labels, self.multi_label, self.threshold, self.max_tokens, tokens, weights)

    def describe(self) -> dict[str, object]:
        details = {"max_tokens": self.max_tokens, "device": str(input_device(self.model)), "screening": self._fast[1]}
        return super().describe() | {"kind": self.kind} | details

    def gradients(self, seed: Seed, weights: Scores, fractions: Sequence[float]) -> Gradients:
        charge(len(fractions))
        rows = self._rows_that_count(seed, weights)
        outputs, slopes = np.zeros(len(fractions)), []
        for row in rows:
            size = max(1, token_limit(input_device(self.model)) // _BACKWARD_COST // len(row.spans))
            found = np.array(halving(partial(self._slopes, row, weights, fractions), range(len(fractions)), size))
            outputs += found[:, 0]
            slopes.append(found[:, 1:])
        return Gradients([span for row in rows for span in row.spans], outputs, np.concatenate(slopes, axis=1))

    def attention(self, seed: Seed, weights: Scores, *, weighted: bool) -> list[AttentionMaps]:
        charge(1)
        maps = []
        for row in self._rows_that_count(seed, weights):
            # With frozen weights, only this puts the attention layers on the gradient's path.
            with scaled_embeddings(self._eager, [torch.ones(1, 1, requires_grad=True)] * 2):
                target, output = self._target(self._eager, row, weights, 1, output_attentions=True)
                if not self.model.config.is_encoder_decoder:
                    [layers], readout = attention_matrices(target.sum(), [output.attentions], weighted=weighted)
                    maps.append(AttentionMaps(row.spans, layers, readout))
                    continue
                stacks = [output.encoder_attentions, output.decoder_attentions, output.cross_attentions]
                [layers, own, cross], readout = attention_matrices(target.sum(), stacks, weighted=weighted)
            read = [None, *row.spans[:-1]] if self._decoder_reads_text else [None] * len(readout)
            maps.append(AttentionMaps(row.spans, layers, readout, read, own, cross))
        return maps

    @property
    def _probes(self) -> list[ModelInput]:
        return [self.sample.model_input(text) for text in PROBE_TEXTS]

    @cached_property
    def _lean(self) -> Any:
        """The exact model, less the work that its logits don't depend on."""
        if not self._may_copy or self.model.config.is_encoder_decoder:
            return self.model
        rows = [own[0] for own in self._rows([self.sample.model_input(), self._probes[0]])]
        with loading(), torch.inference_mode(False):
            packed = packed_copy(self.model, partial(self._one_batch, rows), may_pool=True)
            return pooled_copy(self.model, partial(self._one_batch, rows[:1])) if packed is self.model else packed

    @cached_property
    def _fast(self) -> tuple[Any, Arithmetic]:
        if not self._wants_fast:
            return self._lean, "exact"
        with loading():
            return screening_copy(self._lean, lambda model: self._run(model, self._rows(self._probes)))

    @cached_property
    def _eager(self) -> Any:
        """The faster kinds of attention return no weights."""
        twin = twin_of(self.model)
        with quietly(self.name):
            twin.set_attn_implementation("eager")
        return twin

    @cached_property
    def _takes_padding(self) -> bool:
        """Some models read the last position whatever is there, or have no mask."""
        row = self._rows([self.sample.model_input()])[0][0]
        with torch.no_grad(), loading():
            alone, padded = (self._one_batch([row], self.model, padding) for padding in (0, 3))
        return bool((alone - padded).norm() <= 1e-4 * alone.norm())

    def _one_batch(self, rows: list[Row], model: Any, padding: int = 0) -> torch.Tensor:
        longest = max(len(row.tokens["input_ids"]) for row in rows)
        width = max(longest, min(longest + padding, self.max_tokens))
        batch = collate([row.tokens for row in rows], width, self._pad_id, input_device(self.model))
        return self._forward(model, batch, rows)[0]

    def _run(self, model: Any, inputs: Sequence[list[Row]]) -> torch.Tensor:
        # BART and T5 heads refuse a batch whose rows differ in how many end tokens they hold.
        end = self.model.config.eos_token_id if self.model.config.is_encoder_decoder else None
        groups: dict[int, list[tuple[int, Row]]] = defaultdict(list)
        for index, rows in enumerate(inputs):
            for row in rows:
                groups[row.tokens["input_ids"].count(end)].append((index, row))
        logits = torch.zeros(len(inputs), len(self.labels), dtype=torch.float64)
        for group in groups.values():
            for (index, _), part in zip(group, self._run_rows(model, [row for _, row in group]), strict=True):
                logits[index] += part
        return logits

    def _run_rows(self, model: Any, rows: list[Row]) -> list[torch.Tensor]:
        def forward(batch: Batch, indices: list[int]) -> torch.Tensor:
            return self._forward(model, batch, [rows[i] for i in indices])[0].cpu()

        limit = self.max_tokens if self._takes_padding else 0
        return run_rows(
            forward,
            [row.tokens for row in rows],
            pad_id=self._pad_id,
            limit=limit,
            device=input_device(model),
            thread_safe=self._thread_safe,
            packed=self._takes_padding and is_packed(model),
        )

    def _rows_that_count(self, seed: Seed, weights: Scores) -> list[Row]:
        if not self.tokenizer.is_fast:
            raise RuntimeError("its tokenizer does not tell where in the text a token lies")
        return [row for row in self._traced_rows(seed) if weights[list(row.labels)].any()]

    def _per_stack(self, scales: torch.Tensor) -> list[torch.Tensor]:
        if not (self.model.config.is_encoder_decoder and self._decoder_reads_text):
            return [scales]
        return [scales, torch.nn.functional.pad(scales[:, :-1], (1, 0), value=1.0)]

    def _target(self, model: Any, row: Row, weights: Scores, copies: int, **options: bool) -> tuple[torch.Tensor, Any]:
        batch = collate([row.tokens] * copies, len(row.spans), self._pad_id, input_device(model))
        logits, output = self._forward(model, batch, [row] * copies, **options)
        return logits @ torch.as_tensor(weights).to(logits), output

    def _slopes(self, row: Row, weights: Scores, fractions: Sequence[float], chunk: list[int]) -> list[list[float]]:
        """For each fraction of the chunk: the output, then each token's slope."""
        of_text = torch.tensor([span is not None for span in row.spans])
        scales = torch.where(of_text, torch.tensor([[float(fractions[i])] for i in chunk]), 1.0).requires_grad_()
        with scaled_embeddings(self._lean, self._per_stack(scales)):
            target, _ = self._target(self._lean, row, weights, len(chunk))
            [slopes] = torch.autograd.grad(target.sum(), scales)
        return torch.cat([target.detach().cpu()[:, None], slopes * of_text], dim=1).tolist()


def _settle_pad_id(model: Any, tokenizer: Any) -> int:
    """A decoder's head reads the last token that is not `config.pad_token_id`, so that is the one to pad with."""
    config = model.config.get_text_config()
    known = range(model.get_input_embeddings().weight.shape[0])
    if (own := getattr(config, "pad_token_id", None)) is None or own not in known:
        ending = tokenizer(_SAMPLE_TEXT)["input_ids"][-1]
        choices = (tokenizer.pad_token_id, tokenizer.eos_token_id, tokenizer.unk_token_id, known[-1], 0)
        config.pad_token_id = next(x for x in choices if x is not None and x in known and x != ending)
    return int(config.pad_token_id)


def _digest(weight: torch.Tensor) -> object:
    """A sample, and a sum of the bits: unlike a sum of floats, it is the same on every device."""
    flat = weight.flatten()
    bits = flat.view({4: torch.int32, 2: torch.int16}.get(flat.element_size(), torch.uint8))
    return int(bits.sum(dtype=bits.dtype)), bits[:: max(1, len(bits) // 64)].tolist()
