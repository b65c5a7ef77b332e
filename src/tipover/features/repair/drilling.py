"""Teaching a model's lowest layers to read an edited word as they read the original.

A label says one bit about a whole row. Here every token has a target: its state in the model as it was.
"""

import copy
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from tipover.core.edits import Edit, apply_edits
from tipover.core.errors import ModelError
from tipover.core.events import Progress
from tipover.core.words import Span
from tipover.features.repair.drills import Drill, Drills
from tipover.features.repair.layers import encode, lowest_layers, states
from tipover.features.repair.leaning import find_leanings
from tipover.features.repair.pieces import blend_pieces
from tipover.features.train.learners import HeadLearner, Learner
from tipover.runtime.batching import is_out_of_memory
from tipover.runtime.encoding import input_device
from tipover.runtime.precision import fastest_arithmetic

_LINES_A_STEP, _STEPS_SORTED_TOGETHER = 60, 5
_LAYER_RATE, _WARMUP_STEPS = 7e-4, 10
#: Of the embeddings' spread. With Adagrad, a rare token learns much from each use, and a common one little.
_EMBEDDING_RATE = 0.22
#: Against the loss of the edited tokens, that of the others. It holds the model's accuracy.
_KEEPING = 3.0
#: Of training rows, to find what the model leans on. It is about a tenth of the drill's work.
_TOKENS_READ_A_STEP = 150


def can_be_drilled(learner: Learner) -> bool:
    """It takes a head on one stack of layers, and a tokenizer that tells where its tokens lie."""
    plain = isinstance(learner, HeadLearner) and not learner.model.config.is_encoder_decoder
    return plain and learner.classifier.tokenizer.is_fast and bool(lowest_layers(learner.model))


def drill(learner: Learner, drills: Drills, steps: int, *, fast: bool, seed: int, progress: Progress) -> None:
    student = learner.model.eval().requires_grad_(False)
    bfloat16 = fast and fastest_arithmetic(input_device(student)) == "bfloat16"
    teacher = copy.deepcopy(student).bfloat16() if bfloat16 else copy.deepcopy(student)
    try:
        # On a processor, the fused kernel's backward pass in bfloat16 takes as long as all the layers' products.
        with sdpa_kernel(SDPBackend.MATH):
            leanings = find_leanings(learner, teacher, drills.texts, steps * _TOKENS_READ_A_STEP, seed, progress)
            drills.weigh(leanings.tokens)
            blend_pieces(student.get_input_embeddings().weight, learner.classifier.tokenizer, drills)
            batches = islice(_batches(learner, drills, Random(seed)), steps)
            _teach(learner, teacher, batches, steps, leanings.metric, progress)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        raise ModelError("Drilling ran out of memory. Give --drill-steps 0 to leave it out.") from None


def _teach(
    learner: Learner, teacher: Any, batches: Iterator[list[Drill]], steps: int, metric: torch.Tensor, progress: Progress
) -> None:
    """The learning rates hold for half of the steps, and then fall to 0."""
    optimisers = _optimisers(learner.model)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(each, lambda step: min((step + 1) / _WARMUP_STEPS, 1, 2 * (1 - step / steps)))
        for each in optimisers
    ]
    with progress("drilling", steps) as advance:
        for lines in batches:
            with torch.autocast(metric.device.type, torch.bfloat16, enabled=teacher.dtype == torch.bfloat16):
                loss = _loss(learner, teacher, lines, metric)
            loss.backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            advance(1, "")


def counterparts(
    original: Sequence[Span], edited: Sequence[Span], edits: Sequence[Edit]
) -> list[tuple[list[int], bool]]:
    """For each token of the edited text, the tokens of the original that it stands for, and whether it was edited.

    Special tokens have empty spans, and stand for each other in their order.
    """
    moved, shift = [], 0
    for edit in edits:
        moved.append((edit.start + shift, edit.start + shift + len(edit.replacement), edit))
        shift += len(edit.replacement) - (edit.end - edit.start)
    special, found = (i for i, (start, end) in enumerate(original) if start == end), []
    for start, end in edited:
        if start == end:
            found.append((list(islice(special, 1)), False))
            continue
        hit = next((edit for left, right, edit in moved if start < right and end > left), None)
        back = sum(edit.end - edit.start - (right - left) for left, right, edit in moved if right <= start)
        start, end = (hit.start, hit.end) if hit else (start + back, end + back)
        found.append(([i for i, (left, right) in enumerate(original) if left < end and right > start], bool(hit)))
    return found


def _optimisers(model: Any) -> list[torch.optim.Optimizer]:
    weights = [weight.requires_grad_() for layer in lowest_layers(model) for weight in layer.parameters()]
    table = model.get_input_embeddings().weight
    rate = _EMBEDDING_RATE * float(table.std())
    return [
        torch.optim.Adam(weights, _LAYER_RATE, betas=(0.9, 0.98), fused=True),
        torch.optim.Adagrad([table.requires_grad_()], rate, fused=table.is_cpu),
    ]


def _batches(learner: Learner, drills: Drills, random: Random) -> Iterator[list[Drill]]:
    """Lines of like length need little padding."""
    tokenize = learner.classifier.tokenizer.tokenize
    while True:
        lines = [drills.draw(random) for _ in range(_LINES_A_STEP * _STEPS_SORTED_TOGETHER)]
        lines.sort(key=lambda line: len(tokenize(apply_edits(line.text, line.edits), verbose=False)))
        batches = [lines[start : start + _LINES_A_STEP] for start in range(0, len(lines), _LINES_A_STEP)]
        yield from random.sample(batches, len(batches))


def _loss(learner: Learner, teacher: Any, lines: list[Drill], metric: torch.Tensor) -> torch.Tensor:
    original, original_spans = encode(learner, [line.text for line in lines])
    edited, edited_spans = encode(learner, [apply_edits(line.text, line.edits) for line in lines])
    shares = torch.zeros(*edited["input_ids"].shape, original["input_ids"].shape[1])
    changed, kept = torch.zeros(2, *edited["input_ids"].shape)
    for row, line in enumerate(lines):
        for token, (sources, is_edited) in enumerate(counterparts(original_spans[row], edited_spans[row], line.edits)):
            if sources:
                shares[row, token, sources] = 1 / len(sources)
                (changed if is_edited else kept)[row, token] = 1
    with torch.no_grad():
        wanted = shares.to(metric) @ states(teacher, original)
    errors = states(learner.model, edited) - wanted
    weights = changed / changed.sum().clamp(min=1) + _KEEPING * kept / kept.sum().clamp(min=1)
    return torch.einsum("rtw,rtw,rt->", errors @ metric, errors, weights.to(metric))
