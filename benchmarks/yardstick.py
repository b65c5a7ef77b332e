"""The unit of cost: one plain query, through transformers' float32 pipeline at batch size 32 on one thread."""

import time
from collections.abc import Callable
from statistics import fmean

import torch
import transformers

import tipover
from tipover.runtime.int8 import Int8Linear

BATCH = 32


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


class Yardstick:
    def __init__(self, model: str, texts: list[str]) -> None:
        torch.set_num_threads(1)
        self.pipeline = transformers.pipeline("text-classification", model, dtype=torch.float32, device="cpu")
        self.lengths = [len(ids) for ids in self.pipeline.tokenizer(texts)["input_ids"]]
        self.texts, self.model = texts, model
        self.pipeline(texts[:2])

    def run(self, texts: list[str]) -> float:
        return cpu_seconds(lambda: self.pipeline(texts, batch_size=BATCH))

    def pace(self) -> float:
        """Seconds a plain query just now, as a shared machine drifts: one batch, scaled to the mean width of all."""
        widths = [max(self.lengths[start : start + BATCH]) for start in range(0, len(self.texts) - BATCH + 1, BATCH)]
        return self.run(self.texts[:BATCH]) / BATCH * fmean(widths) / widths[0]

    def compare_queries(self) -> dict[str, object]:
        """In turns, and on other texts each time, since tipover remembers its answers.

        A scan asks about variants of a few rows at a time, which are alike in length. Here all lengths are mixed.
        """
        classifier = tipover.load_model(self.model, threads=1)
        arithmetic, texts = classifier.describe()["screening"], self.texts[: 8 * BATCH]
        plain, fast, exact, peaks = 0.0, 0.0, 0.0, []
        for start in range(0, len(texts), len(texts) // 2):
            part = texts[start : start + len(texts) // 2]
            plain += self.run(part)
            fast += cpu_seconds(lambda part=part: classifier.logits(part))
            exact += cpu_seconds(lambda part=part: classifier.logits(part, exact=True))
            peaks.append(_peak(arithmetic))
        operations = _operations(classifier, texts)
        return {
            "arithmetic": arithmetic,
            "plain_seconds": plain / len(texts),
            "ratio": plain / fast,
            "exact_ratio": plain / exact,
            "peak": fmean(peaks),
            "share_of_peak": operations / fast / fmean(peaks),
        }


def _operations(classifier, texts: list[str]) -> int:
    """What the encoder's linear layers really do. They get no padding."""
    counts: list[int] = []

    def count(layer: torch.nn.Linear, inputs: tuple[torch.Tensor]) -> None:
        counts.append(2 * inputs[0].numel() * layer.out_features)

    linear = (layer for layer in classifier._lean.base_model.modules() if isinstance(layer, torch.nn.Linear))
    hooks = [layer.register_forward_pre_hook(count) for layer in linear]
    classifier.logits(texts, exact=True)
    for hook in hooks:
        hook.remove()
    return sum(counts)


def _peak(arithmetic: str) -> float:
    """Operations a second of one bare matrix product in that arithmetic: the best of 20."""
    rows, weight = torch.randn(512, 768), torch.randn(3072, 768)
    if arithmetic == "int8":
        layer, integers = Int8Linear(weight, None, torch.ones(768)), torch.randint(255, rows.shape, dtype=torch.uint8)
        best = min(cpu_seconds(lambda: layer.multiply(integers)) for _ in range(20))
    else:
        rows, weight = (x.bfloat16() if arithmetic == "bfloat16" else x for x in (rows, weight))
        best = min(cpu_seconds(lambda: torch.nn.functional.linear(rows, weight)) for _ in range(20))
    return 2 * len(rows) * weight.numel() / best
