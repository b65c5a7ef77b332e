import pytest
import torch
import transformers

from tests.models.tiny import make_tokenizer, save
from tipover.helpers import gpt2
from tipover.helpers.fluency import Fluency

TEXTS = ["The lid cracked on day one", "The lid broke on day one", "The lid", "good", "a good price"]


@pytest.mark.parametrize("unusual", [False, True])
def test_gpt2_reads_a_shared_beginning_once_for_the_same_losses(monkeypatch, tmp_path, unusual):
    monkeypatch.setattr(gpt2, "_LOGITS_AT_ONCE", 4)
    tokenizer, rows = make_tokenizer("gpt2"), []
    sizes = {"vocab_size": len(tokenizer), "n_embd": 32, "n_layer": 2, "n_head": 2, "initializer_range": 0.3}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(scale_attn_by_inverse_layer_idx=unusual, **sizes))
    save(tmp_path, model.eval(), tokenizer)
    helper = Fluency(str(tmp_path), torch.device("cpu"), fast=False)
    helper.model.transformer.h[0].mlp.register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0])))
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    texts = [[start, *ids] for ids in tokenizer(TEXTS, add_special_tokens=False)["input_ids"]]
    for ids, found in zip(map(torch.tensor, texts), helper.losses(TEXTS), strict=True):
        expected = torch.nn.functional.cross_entropy(model(ids[None]).logits[0, :-1], ids[1:], reduction="none")
        assert found.tokens == pytest.approx(expected.tolist(), abs=1e-4)
    assert (rows == [len({tuple(ids[:end]) for ids in texts for end in range(1, len(ids))})]) != unusual
