import pytest

from tipover.runtime.batching import halving


def failing_above_two(message):
    def run(batch):
        if len(batch) > 2:
            raise RuntimeError(message)
        return batch

    return run


@pytest.mark.parametrize(
    "message",
    [
        "CUDA out of memory. Tried to allocate 2.00 GiB",
        "DefaultCPUAllocator: can't allocate memory: you tried to allocate 4096 bytes.",
        "DefaultCPUAllocator: not enough memory: you tried to allocate 4096 bytes.",
        "bad allocation",
    ],
)
def test_a_batch_is_halved_however_the_system_words_its_lack_of_memory(message):
    assert halving(failing_above_two(message), range(9), 8) == list(range(9))


def test_another_error_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="shapes"):
        halving(failing_above_two("shapes cannot be multiplied"), range(9), 8)
