import threading

import numpy as np
import pytest
import torch

from tests.models import tiny
from tipover.runtime.batching import by_length
from tipover.runtime.lanes import in_lanes


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def test_lanes_run_at_once_and_share_the_threads(threads):
    threads(3)
    together = threading.Barrier(2, timeout=30)
    shares = in_lanes(lambda _: (together.wait(), torch.get_num_threads())[1], range(2), lanes=2)
    assert sorted(shares) == [1, 2] and torch.get_num_threads() == 3


def test_results_keep_their_order_and_an_error_reaches_the_caller(threads):
    threads(2)
    lengths = [3, 9, 3, 3, 5, 9, 3] * 5
    assert by_length(lambda batch: [(i, lengths[batch[0]]) for i in batch], lengths, 12, 2) == list(enumerate(lengths))
    with pytest.raises(ZeroDivisionError):
        by_length(lambda batch: [1 / (i - 20) for i in batch], lengths, 12, 2)


def test_only_a_model_of_known_parts_runs_in_lanes_and_its_answers_stay(threads):
    class Foreign(torch.nn.Identity):
        pass

    texts, seen = [*tiny.TEXTS, "The lamp works."] * 3, {}
    for name, count in (("one", 1), ("two", 2), ("foreign", 2)):
        model, tokenizer = tiny.make("bert")
        model.dropout = Foreign() if name == "foreign" else model.dropout
        classifier, names = tiny.load((model, tokenizer), threads=count), set()
        classifier.model.register_forward_pre_hook(lambda *_, note=names.add: note(threading.current_thread().name[:7]))
        seen[name] = classifier.logits(texts), "tipover" in names
    assert [in_lanes for _, in_lanes in seen.values()] == [False, True, False]
    assert np.allclose(seen["one"][0], seen["two"][0], atol=1e-5)
