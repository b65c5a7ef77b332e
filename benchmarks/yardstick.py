"""The unit of cost: one plain query, through transformers' float32 pipeline at batch size 32 on one thread."""

import time
from statistics import fmean

import torch
import transformers

BATCH = 32


class Yardstick:
    def __init__(self, model: str, texts: list[str]) -> None:
        torch.set_num_threads(1)
        self._pipeline = transformers.pipeline("text-classification", model, dtype=torch.float32, device="cpu")
        lengths = [len(ids) for ids in self._pipeline.tokenizer(texts)["input_ids"]]
        widths = [max(lengths[start : start + BATCH]) for start in range(0, len(texts) - BATCH + 1, BATCH)]
        self._batch, self._scale = texts[:BATCH], fmean(widths) / widths[0]
        self._pipeline(texts[:2])

    def pace(self) -> float:
        """Seconds a plain query just now, as a shared machine drifts: one batch, scaled to the mean width of all."""
        started = time.process_time()
        self._pipeline(self._batch, batch_size=BATCH)
        return (time.process_time() - started) / BATCH * self._scale
