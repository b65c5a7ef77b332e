"""A transformers classifier that was exported to ONNX, with its config.json and tokenizer beside it."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tipover.core.classifier import Classifier, Scores
from tipover.core.errors import ModelError, OptionError, first_line
from tipover.core.hashing import stable_hash
from tipover.core.records import ModelInput, Seed
from tipover.models.configs import read_config
from tipover.models.extras import import_extra
from tipover.models.head import read_config_head, refuse_other_heads
from tipover.models.options import ModelOptions
from tipover.models.replies import SAMPLE_TEXTS
from tipover.models.rows import TextEncoder, choose_limit, has_relative_positions
from tipover.runtime.batching import token_limit
from tipover.runtime.checkpoints import quietly
from tipover.runtime.encoding import Tokens, collate
from tipover.runtime.hub import has_tokenizer

_CPU = torch.device("cpu")
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
# These start counting positions at 2.
_ROBERTA_KIN = ("roberta", "camembert", "mpnet", "longformer")


class OnnxClassifier(Classifier):
    """A batch holds rows of one length and is not padded, as an export does not say how its head finds a row's end."""

    def __init__(self, path: Path, name: str, options: ModelOptions) -> None:
        self.name, self._path = name, path
        self._session = _open_session(path, options)
        self._inputs = {entry.name: entry for entry in self._session.get_inputs()}
        if "input_ids" not in self._inputs or not set(self._inputs) <= set(_INPUTS):
            raise ModelError(
                f"{name} takes {', '.join(self._inputs)}, not a tokenizer's output. Wrap it in a Python function."
            )
        folder = path.parent if (path.parent / "config.json").is_file() else path.parent.parent
        if not ((folder / "config.json").is_file() and has_tokenizer(folder)):
            raise ModelError(
                f"{name} needs the model's config.json and tokenizer beside it. Add them with save_pretrained."
            )
        config = read_config(folder / "config.json")
        refuse_other_heads(name, config)
        from transformers import AutoTokenizer

        with quietly(name):
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        self._pad_id = config.get("pad_token_id") or tokenizer.pad_token_id or 0
        self._end_id = tokenizer.eos_token_id
        self._fixed_rows, self._fixed_width = (
            x if isinstance(x, int) else None for x in self._inputs["input_ids"].shape
        )
        positions = config.get("max_position_embeddings") or config.get("n_positions")
        if positions and any(kin in config.get("model_type", "") for kin in _ROBERTA_KIN):
            positions -= 2
        relative = has_relative_positions(config) and not self._fixed_width
        self.max_tokens = choose_limit(tokenizer, self._fixed_width or positions, options.max_tokens, relative=relative)
        self._encoder = TextEncoder(tokenizer, self.max_tokens)
        outputs = [entry.name for entry in self._session.get_outputs()]
        self._output = "logits" if "logits" in outputs else outputs[0]
        probe = self._run(self._encoder.rows(SAMPLE_TEXTS[:1]))
        if probe.ndim != 2 or probe.shape[1] == config.get("hidden_size") or "start_logits" in outputs:
            raise ModelError(f"{name} gives no score for each label. Export it for the task text-classification.")
        head = read_config_head(name, config, probe.shape[1], options)
        self.labels, self.multi_label, self._spread = head.labels, head.multi_label, head.spread

    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        rows = self._encoder.rows(inputs)
        groups: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, row in enumerate(rows):
            groups[len(row["input_ids"]), row["input_ids"].count(self._end_id)].append(index)
        logits = np.zeros((len(rows), len(self.labels)))
        for (length, _), indices in groups.items():
            size = self._fixed_rows or max(1, token_limit(_CPU) // (self._fixed_width or length))
            for start in range(0, len(indices), size):
                batch = indices[start : start + size]
                logits[batch] = self._run([rows[i] for i in batch]) @ self._spread
        return logits

    def visible_lengths(self, seeds: Sequence[Seed]) -> list[int]:
        return [self._encoder.visible_length(seed) for seed in seeds]

    def token_counts(self, seeds: Sequence[Seed]) -> list[int]:
        rows = self._encoder.rows([seed.model_input() for seed in seeds])
        return [self._fixed_width or len(row["input_ids"]) for row in rows]

    def fingerprint(self) -> str:
        with self._path.open("rb") as file:
            graph = hashlib.file_digest(file, "sha256").hexdigest()
        # Large models keep their weights in other files, and the answers tell of those.
        answers = np.round(self.logits(SAMPLE_TEXTS), 2).tolist()
        return stable_hash(self.labels, self.multi_label, self.threshold, self.max_tokens, graph, answers)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"kind": "onnx", "max_tokens": self.max_tokens}

    def _run(self, rows: list[Tokens]) -> Scores:
        filled = rows + rows[:1] * ((self._fixed_rows or 0) - len(rows))
        batch = collate(filled, self._fixed_width or len(rows[0]["input_ids"]), self._pad_id, _CPU)
        batch.setdefault("token_type_ids", torch.zeros_like(batch["input_ids"]))
        batch["position_ids"] = batch["attention_mask"].cumsum(1) - 1
        feed = {
            name: batch[name].numpy().astype(np.int32 if entry.type == "tensor(int32)" else np.int64)
            for name, entry in self._inputs.items()
        }
        return np.asarray(self._session.run([self._output], feed)[0][: len(rows)], dtype=np.float64)


def _open_session(path: Path, options: ModelOptions) -> Any:
    runtime = import_extra("onnxruntime", "onnx")
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads = options.threads or torch.get_num_threads()
    kind, _, index = options.device.partition(":")
    providers: list[object] = ["CPUExecutionProvider"]
    if kind in ("auto", "cuda") and "CUDAExecutionProvider" in runtime.get_available_providers():
        providers.insert(0, ("CUDAExecutionProvider", {"device_id": index or "0"}))
    elif kind not in ("auto", "cpu"):
        raise OptionError(f"This build of onnxruntime can't use --device {options.device}. Try --device cpu.")
    try:
        return runtime.InferenceSession(path, settings, providers=providers)
    except Exception as error:  # Its errors have no common base.
        raise ModelError(f"{path} can't be loaded: {first_line(error)} Check the path, or export it again.") from error
