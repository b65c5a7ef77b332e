"""Running a model over many inputs: sorted by length, packed to a token limit, halved on out-of-memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from sys import maxsize
from typing import TypeVar

import torch

from tipover.runtime.lanes import in_lanes

Result = TypeVar("Result")

#: A mixed batch is still padded until its first layer, to at most this many times the token limit.
_MOST_PADDED = 8
#: As torch words it on a GPU, on Linux and macOS, and on Windows; and as C++ itself does there.
_OUT_OF_MEMORY = (
    "out of memory",
    "CUBLAS_STATUS_ALLOC_FAILED",
    "can't allocate memory",
    "not enough memory",
    "std::bad_alloc",
    "bad allocation",
)


def token_limit(device: torch.device) -> int:
    """Tokens a batch. On a processor, larger batches fall out of the cache and gain nothing."""
    return 768 if device.type == "cpu" else 16_384


def padded_length(length: int, limit: int | None = None) -> int:
    """It depends on the input's own length alone, so that batch mates don't change reduced-precision results."""
    step = 1 if length <= 8 else 2 if length <= 48 else 4 if length <= 128 else 16
    padded = -(-length // step) * step
    return padded if limit is None else max(length, min(padded, limit))


def is_out_of_memory(error: BaseException) -> bool:
    said = isinstance(error, RuntimeError) and any(words in str(error) for words in _OUT_OF_MEMORY)
    return said or isinstance(error, MemoryError | torch.OutOfMemoryError)


def halving(
    run: Callable[[list[int]], Iterable[Result]],
    indices: Sequence[int],
    size: int,
    ran_out: Callable[[list[int]], None] = lambda batch: None,
) -> list[Result]:
    """`run` over the indices in batches of `size`, or of less once one has run out of memory. `ran_out` is told."""
    results: list[Result] = []
    position = 0
    while position < len(indices):
        batch = list(indices[position : position + size])
        try:
            results += list(run(batch))
            position += len(batch)
        except (RuntimeError, MemoryError) as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
            ran_out(batch)
            size = len(batch) // 2
    return results


def by_length(
    run: Callable[[list[int]], Iterable[Result]],
    lengths: Sequence[int],
    tokens: int,
    lanes: int = 1,
    *,
    mixed: bool = False,
) -> list[Result]:
    """`run` over batches of indices whose `lengths` are equal, or `mixed`. The results are in the inputs' order."""
    batches = (_mixed_batches if mixed else _even_batches)(lengths, tokens, lanes)
    # The largest first, so that the lanes end together.
    batches.sort(key=lambda batch: -sum(lengths[index] for index in batch))
    room = maxsize

    def shrink(batch: list[int]) -> None:
        nonlocal room
        room = min(room, len(batch) * lengths[batch[-1]] // 2)

    def run_in_room(batch: list[int]) -> list[Result]:
        return halving(run, batch, max(1, room // max(1, lengths[batch[-1]])), shrink)

    done = in_lanes(run_in_room, batches, lanes)
    results = dict(zip(chain.from_iterable(batches), chain.from_iterable(done), strict=True))
    return [results[index] for index in range(len(lengths))]


def _even_batches(lengths: Sequence[int], tokens: int, lanes: int) -> list[list[int]]:
    groups: dict[int, list[int]] = defaultdict(list)
    for index, length in enumerate(lengths):
        groups[length].append(index)
    tokens, batches = min(tokens, -(-sum(lengths) // lanes)), []
    for length, indices in groups.items():
        count = -(-len(indices) // max(1, tokens // max(1, length)))
        batches += [indices[start::count] for start in range(count)]
    return batches


def _mixed_batches(lengths: Sequence[int], tokens: int, lanes: int) -> list[list[int]]:
    """Of nearly equal totals, and as many for one lane as for another. Each has its longest last."""
    total = max(1, sum(lengths))
    share, before = total / (-(-total // (tokens * lanes)) * lanes), 0
    slots: dict[int, list[list[int]]] = defaultdict(lambda: [[]])
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        slot = slots[int((before + lengths[index] / 2) / share)]
        if len(slot[-1]) * lengths[index] > tokens * _MOST_PADDED:
            slot.append([])
        slot[-1].append(index)
        before += lengths[index]
    return list(chain.from_iterable(slots.values()))


def pad_right(rows: Sequence[Sequence[int]], width: int, value: int, device: torch.device) -> torch.Tensor:
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], device=device)
