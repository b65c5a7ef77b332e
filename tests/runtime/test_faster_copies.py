"""Each shortcut in the arithmetic gives the answers of the plain model."""

import numpy as np
import pytest
import torch

from tests.models.tiny import TEXTS, load, make
from tipover.runtime import precision
from tipover.runtime.devices import processor_flags
from tipover.runtime.int8 import Int8Linear
from tipover.runtime.pooling import FirstPosition, pooled_copy

needs_int8 = pytest.mark.skipif("avx2" not in processor_flags(), reason="the int8 kernel needs AVX2")


def pooled(name, **settings):
    model, tokenizer = make(name, **settings)
    twin = pooled_copy(model, lambda own: own(**tokenizer(TEXTS[2], return_tensors="pt")).logits)
    return model, twin, tokenizer


@pytest.mark.parametrize("name", ["bert", "distilbert", "roberta"])
def test_an_encoders_last_layer_computes_one_position_for_the_same_logits(name):
    model, twin, tokenizer = pooled(name)
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    torch.testing.assert_close(twin(**batch).logits, model(**batch).logits)
    # The queries, the attention's output and both feed-forward layers; keys and values are needed everywhere.
    assert sum(isinstance(layer, FirstPosition) for layer in twin.modules()) == 4
    assert not any(isinstance(layer, FirstPosition) for layer in model.modules())


@pytest.mark.parametrize(("name", "settings"), [("qwen2", {}), ("xlnet", {"summary_type": "mean"})])
def test_a_head_that_reads_other_positions_keeps_them_all(name, settings):
    model, twin, _ = pooled(name, **settings)
    assert twin is model


@needs_int8
def test_int8_is_close_at_the_largest_values_and_whatever_the_batch():
    torch.manual_seed(0)
    # Equal signs and sizes are what overflows a 16-bit sum.
    weight, inputs = torch.cat([torch.randn(126, 128), torch.ones(2, 128)]), torch.randn(9, 128)
    inputs[0], inputs[1] = 3.0, 0.0
    layer = Int8Linear(weight, bias := torch.randn(128), torch.ones(128))
    expected = torch.nn.functional.linear(inputs, weight, bias)
    assert ((layer(inputs) - expected).norm(dim=1) < 0.03 * expected.norm(dim=1)).all()
    assert torch.equal(layer(inputs[3:4]), layer(inputs)[3:4])


@pytest.mark.parametrize(
    ("flags", "arithmetic"), [({"avx2", "avx512_bf16"}, "bfloat16"), ({"avx2"}, "int8"), ({"neon"}, "exact")]
)
def test_the_arithmetic_follows_the_processor(monkeypatch, flags, arithmetic):
    monkeypatch.setattr(precision, "processor_flags", lambda: flags)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    assert precision.fastest_arithmetic(torch.device("cpu")) == arithmetic


@needs_int8
@pytest.mark.parametrize(
    ("flags", "int8_is_close", "arithmetic"),
    [
        ({"avx512_vnni"}, True, "int8"),
        ({"avx512_vnni"}, False, "bfloat16"),
        ({"avx512_vnni", "amx_bf16"}, True, "bfloat16"),
    ],
)
def test_screening_takes_int8_where_that_is_quicker_and_close(monkeypatch, flags, int8_is_close, arithmetic):
    monkeypatch.setattr(precision, "processor_flags", lambda: {"avx2", "avx512_bf16", *flags})
    if not int8_is_close:
        monkeypatch.setattr(Int8Linear, "multiply", lambda layer, rows: 9 * torch.randn(len(rows), len(layer.offset)))
    model, tokenizer = make("bert", hidden_size=128, intermediate_size=128, initializer_range=0.05)
    assert load((model, tokenizer), precision="fast").describe()["screening"] == arithmetic


@needs_int8
def test_texts_with_the_same_tokens_are_screened_once_and_confirmed_exactly(monkeypatch):
    monkeypatch.setattr(precision, "fastest_arithmetic", lambda device: "int8")
    model, tokenizer = make("bert", hidden_size=128, intermediate_size=128, initializer_range=0.05)
    rows = []
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: rows.append(len(ids[0])))
    classifier = load((model, tokenizer), precision="fast")
    assert classifier.approximate
    rows.clear()
    [first, same], [again] = classifier.logits(["a good price", "A GOOD  price"]), classifier.logits(["A good price"])
    assert sum(rows) == 1 and np.array_equal(first, same) and np.array_equal(first, again)
    [exact] = classifier.logits(["a good price"], exact=True)
    plain = model(**tokenizer("a good price", return_tensors="pt")).logits[0].detach()
    np.testing.assert_allclose(exact, plain, atol=1e-5)
    assert not np.array_equal(exact, first)
