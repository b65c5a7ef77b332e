"""A packed encoder gives the plain one's answers, and does no work for padding."""

import numpy as np
import pytest
import torch
import transformers

from tests.models.tiny import TEXTS, load, make, make_tokenizer
from tipover.runtime import precision
from tipover.runtime.batching import by_length
from tipover.runtime.devices import processor_flags
from tipover.runtime.packing import is_packed, packed_copy

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
WIDE = {"hidden_size": 128, "intermediate_size": 128, "initializer_range": 0.05}


def encoder(family, auto=transformers.AutoModelForSequenceClassification, **settings):
    tokenizer = make_tokenizer("bert")
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=1, initializer_range=0.2, **SIZES, **settings
    )
    torch.manual_seed(0)
    return auto.from_config(config).eval(), tokenizer


def one_by_one(model, tokenizer, texts):
    with torch.no_grad():
        return np.array([model(**tokenizer(text, return_tensors="pt")).logits[0].numpy() for text in texts])


@pytest.mark.parametrize("attention", ["sdpa", "eager"])
@pytest.mark.parametrize("family", ["bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"])
def test_texts_of_all_lengths_share_a_batch_and_keep_their_logits(family, attention):
    model, tokenizer = encoder(family, attn_implementation=attention)
    texts, rows = [*TEXTS, "The lid cracked on day one", ""], []
    classifier = load((model, tokenizer), threads=1)
    [packed] = (part for part in classifier._lean.modules() if type(part).__name__ == "PackedLayers")
    for layer in packed.layers:
        layer.widen.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    np.testing.assert_allclose(classifier.logits(texts), one_by_one(model, tokenizer, texts), atol=1e-5)
    assert rows == [sum(map(len, tokenizer(texts)["input_ids"])), len(texts)]
    assert not is_packed(model)


@pytest.mark.parametrize("lengths", [[1], [5, 5, 8], [1, 9, 9, 70]])
def test_deberta_is_packed_and_projects_its_distances_only_once(lengths):
    relative = {"relative_attention": True, "position_buckets": 16, "max_relative_positions": 32}
    model, _ = encoder("deberta-v2", pos_att_type=["p2c", "c2p"], share_att_key=True, **relative)
    probe, rows = torch.tensor([[3, 4, 5]]), []
    twin = packed_copy(model, lambda own: own(probe).logits, may_pool=True)
    [packed] = twin.deberta.encoder.layer
    packed.layers[0].key.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    mask = (torch.arange(lengths[-1]) < torch.tensor(lengths)[:, None]).long()
    ids = torch.randint(2, 9, mask.shape)
    torch.testing.assert_close(twin(ids, mask).logits, model(ids, mask).logits, atol=1e-4, rtol=1e-4)
    assert rows == [sum(lengths)]


def test_a_head_that_reads_every_position_gets_them_all():
    model, tokenizer = encoder("bert", transformers.AutoModelForTokenClassification)
    batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
    real = batch["attention_mask"].bool()
    twin = packed_copy(model, lambda own: own(**batch).logits[real], may_pool=True)
    assert is_packed(twin)
    torch.testing.assert_close(twin(**batch).logits[real], model(**batch).logits[real])


@pytest.mark.parametrize("change", ["causal", "hooked", "other design"])
def test_layers_that_work_otherwise_are_left_as_they_are(change):
    model, tokenizer = make("qwen2") if change == "other design" else encoder("bert", is_decoder=change == "causal")
    if change == "hooked":
        model.bert.encoder.layer[0].output.register_forward_hook(lambda *call: call[-1] * 2)
    classifier = load((model, tokenizer))
    np.testing.assert_allclose(classifier.logits(TEXTS), one_by_one(model, tokenizer, TEXTS), atol=1e-5)
    assert not is_packed(classifier._lean)


@pytest.mark.parametrize("arithmetic", ["int8", "bfloat16"])
def test_the_fast_copy_is_packed_too_and_close_whatever_the_batch(monkeypatch, arithmetic):
    if arithmetic == "int8" and "avx2" not in processor_flags():
        pytest.skip("the int8 kernel needs AVX2")
    monkeypatch.setattr(precision, "fastest_arithmetic", lambda device: arithmetic)
    monkeypatch.setattr(precision, "processor_flags", set)
    model, tokenizer = make("bert", **WIDE)
    together, apart = (load((model, tokenizer), precision="fast") for _ in range(2))
    assert together.describe()["screening"] == arithmetic and is_packed(together._fast[0])
    found = together.logits(TEXTS)
    np.testing.assert_allclose(found, one_by_one(model, tokenizer, TEXTS), atol=0.03)
    alone = np.concatenate([apart.logits([text]) for text in TEXTS])
    np.testing.assert_allclose(found, alone, atol=1e-5 if arithmetic == "int8" else 0.01)


def batches_of(lengths, tokens, lanes):
    batches = []
    found = by_length(lambda batch: batches.append(batch) or batch, lengths, tokens, lanes, mixed=True)
    assert found == list(range(len(lengths)))
    return [[lengths[index] for index in batch] for batch in batches]


def test_every_lane_gets_as_many_tokens():
    totals = list(map(sum, batches_of([5, 9, 7, 6, 8] * 8, 100, 2)))
    assert len(totals) == 4 and max(totals) - min(totals) <= 9


def test_one_long_text_does_not_pad_many_short_ones():
    assert sorted(map(len, batches_of([3] * 100 + [400], 768, 1))) == [1, 100]
    assert batches_of([], 768, 2) == []


@pytest.mark.parametrize("mixed", [False, True])
def test_a_size_that_ran_out_of_memory_is_not_tried_again(mixed):
    sizes = []

    def run(batch):
        sizes.append(len(batch))
        if len(batch) > 4:
            raise MemoryError
        return batch

    assert by_length(run, [10] * 24, 80, mixed=mixed) == list(range(24))
    assert sizes == [8, *[4] * 6]
