import gc
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.models.tiny import TEXTS, make, save
from tipover.helpers.embeddings import Embeddings
from tipover.runtime import precision
from tipover.runtime.devices import processor_flags
from tipover.runtime.packing import is_packed

MAPS = Path("/proc/self/maps")


@pytest.mark.skipif("avx2" not in processor_flags() or not MAPS.exists(), reason="it needs AVX2 and Linux")
def test_a_fast_helper_is_packed_and_lets_go_of_its_file(monkeypatch, tmp_path):
    monkeypatch.setattr(precision, "fastest_arithmetic", lambda device: "int8")
    model, tokenizer = make("bert", hidden_size=128, intermediate_size=128, initializer_range=0.05)
    save(tmp_path, model, tokenizer)
    helper = Embeddings(str(tmp_path), torch.device("cpu"), fast=True)
    gc.collect()
    assert is_packed(helper.model) and str(tmp_path) not in MAPS.read_text()
    states = [model.bert(**tokenizer(text, return_tensors="pt"))[0].sum(1).detach() for text in TEXTS]
    np.testing.assert_allclose(helper.embed(TEXTS), torch.nn.functional.normalize(torch.cat(states)), atol=0.01)
