"""Feeding tokenised inputs to a transformers model in padded batches."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import torch

from tipover.runtime.batching import by_length, pad_right, padded_length, token_limit
from tipover.runtime.lanes import lane_count

Result = TypeVar("Result")
Tokens = Mapping[str, Sequence[int]]
Batch = dict[str, torch.Tensor]

USUAL_LIMIT = 512
#: No tokenizer packs more characters than this into a token of real text. Cutting first keeps huge texts cheap.
CHARACTERS_PER_TOKEN = 40


def input_device(model: Any) -> torch.device:
    """Where inputs go, also when the model is spread over several devices or offloaded."""
    embeddings = model.get_input_embeddings()
    if embeddings.weight.is_meta:
        # accelerate hooks the layer, or a block around it, to load the weights for each pass.
        for part in (embeddings, *model.modules()):
            hook = getattr(part, "_hf_hook", None)
            if (device := getattr(hook, "execution_device", None)) is not None:
                return torch.device(device)
    return torch.device(embeddings.weight.device)


def is_thread_safe(model: Any) -> bool:
    """transformers' own designs keep no state during a pass. Code from elsewhere may."""
    return all(type(part).__module__.startswith(("transformers.", "torch.", "tipover.")) for part in model.modules())


def position_limit(model: Any) -> int | None:
    """The most tokens that the model can take. None if its positions are relative."""
    positions = getattr(model.config.get_text_config(), "max_position_embeddings", None) or 0
    embeddings = getattr(model.base_model, "embeddings", None)
    # RoBERTa and its kin start counting positions after the padding index.
    reserved = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return int(positions - (0 if reserved is None else reserved + 1)) if positions > 0 else None


def length_limit(model: Any, tokenizer: Any) -> int:
    """The lower of the tokenizer's and the model's limits. Either may be missing."""
    return int(min(tokenizer.model_max_length, position_limit(model) or USUAL_LIMIT))


def split_rows(encoded: Mapping[str, Any]) -> list[Tokens]:
    names = [name for name in ("input_ids", "token_type_ids") if name in encoded]
    return [{name: encoded[name][i] for name in names} for i in range(len(encoded["input_ids"]))]


def collate(rows: Sequence[Tokens], width: int, pad_id: int, device: torch.device) -> Batch:
    """Padded on the right, whatever the tokenizer was saved with: left padding moves absolute positions."""
    batch = {
        name: pad_right([row[name] for row in rows], width, pad_id if name == "input_ids" else 0, device)
        for name in rows[0]
    }
    return batch | {"attention_mask": pad_right([[1] * len(row["input_ids"]) for row in rows], width, 0, device)}


def run_rows(
    run: Callable[[Batch, list[int]], Iterable[Result]],
    rows: Sequence[Tokens],
    *,
    pad_id: int,
    limit: int,
    device: torch.device,
    thread_safe: bool = False,
    packed: bool = False,
) -> list[Result]:
    """One result per row, in order. `run` gets a batch and the indices of its rows.

    A `packed` model skips padding, so its batches mix lengths.
    """
    widths = [padded_length(len(row["input_ids"]), 0 if packed else limit) for row in rows]

    def run_batch(indices: list[int]) -> list[Result]:
        with torch.inference_mode():
            return list(run(collate([rows[i] for i in indices], widths[indices[-1]], pad_id, device), indices))

    return by_length(run_batch, widths, token_limit(device), lane_count(device) if thread_safe else 1, mixed=packed)
