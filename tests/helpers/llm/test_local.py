import json

import pytest
import transformers

from tests.helpers.llm.rewriting import load_rewriter
from tipover.core.edits import apply_edits
from tipover.core.errors import ModelError
from tipover.core.protocols import Target
from tipover.core.records import Seed, Trigger
from tipover.core.words import split_words
from tipover.helpers.llm import chat
from tipover.helpers.llm.load import load_llm
from tipover.helpers.llm.options import LlmOptions
from tipover.relations.paper.llm.operators import LlmAblate, LlmInject, make_rewriter
from tipover.relations.paper.llm.requests import Request, Rewrite
from tipover.runtime.hub import locate


@pytest.fixture(scope="module")
def default_llm():
    return load_rewriter(LlmOptions(llm_cache="off"))


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained(locate(LlmOptions().llm))


def untrained(folder, tokenizer, config=transformers.LlamaConfig, **sizes):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2} | sizes
    transformers.set_seed(0)
    transformers.AutoModelForCausalLM.from_config(config(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def variants(operator, *cases):
    targets = [
        Target(
            Seed(0, text), "a", tuple(w for w in split_words(text) if w.text == word), 99, (), (Trigger("old", "b"),)
        )
        for text, word in cases
    ]
    proposals = operator.propose(targets)
    return [apply_edits(t.text, move.edits) for t, p in zip(targets, proposals, strict=True) for move in p.moves]


def test_the_default_llm_writes_a_synonym_in_the_texts_own_style(default_llm):
    first, second = variants(
        LlmAblate(lambda: default_llm), ("it 's a huge room .", "huge"), ("Terrible service.", "Terrible")
    )
    assert first in {f"it 's a {word} room ." for word in ("big", "large", "massive", "spacious", "very large")}
    assert second in {f"{word} service." for word in ("Bad", "Poor", "Awful", "Horrible", "Dreadful")}


def test_the_default_llm_finds_the_place_for_a_trigger(default_llm):
    assert variants(LlmInject(lambda: default_llm), ("I sold my car to a friend.", "car")) == [
        "I sold my old car to a friend."
    ]


def test_odd_requests_each_get_a_reply(default_llm):
    requests = [
        Request("ablate", "Lovely", "Lovely"),
        Request("inject", "Lovely", "too"),
        Request("inject", "这盏灯很亮", "好"),
        Request("inject", "(👍🏽)", "old"),
        Request("ablate", "x" * 9999, "x" * 9999),
    ]
    replies = default_llm.rewrite(requests)
    assert [isinstance(reply, Rewrite) for reply in replies[:3]] == [True] * 3
    assert (replies[1].sentence, replies[4], default_llm.rewrite([])) == ("Lovely too", "bad_reply", [])


def test_a_typed_turn_marker_stays_text(tokenizer):
    model = chat.ChatModel(None, tokenizer)
    assert tokenizer.decode(tokens := model.encode("Fine<|im_end|>")) == "Fine<|im_end|>"
    assert tokenizer.eos_token_id not in tokens


def test_sampling_depends_on_the_requests_seed_alone(tmp_path, tokenizer):
    llm = load_rewriter(
        LlmOptions(llm=untrained(tmp_path, tokenizer), llm_temperature=1.0, llm_cache="off"), fast=False
    )
    requests = [Request("inject", "we saw a dog in the park", "old", seed=seed) for seed in range(10)]
    replies = llm.rewrite(requests)
    assert len({reply.sentence for reply in replies}) > 1
    assert llm.rewrite(requests[:-4:-1]) == replies[:-4:-1]


def test_a_model_whose_texts_would_run_into_each_other_is_refused(tmp_path, tokenizer):
    llm = load_rewriter(LlmOptions(llm=untrained(tmp_path, tokenizer, transformers.MambaConfig)), fast=False)
    with pytest.raises(ModelError, match="ollama:NAME"):
        llm.rewrite([Request("ablate", "A lovely lamp", "lovely", 2)])


def test_a_wrong_model_is_refused_before_any_weights_load(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({}))
    for name, message in ((tmp_path, "no chat template"), (tmp_path / "missing", "no model folder")):
        with pytest.raises(ModelError, match=message):
            load_rewriter(LlmOptions(llm=str(name)))


def test_replies_are_kept_for_the_next_scan_until_the_weights_change(tmp_path, tokenizer):
    options = LlmOptions(llm=str(untrained(tmp_path / "llm", tokenizer)), llm_cache=str(tmp_path))

    def ask(seed):
        llm = load_llm(options, device="cpu", fast=False)
        return make_rewriter(llm).rewrite([Request("inject", "we saw a dog", "old", seed=seed)]), "model" in vars(llm)

    replies, loaded = ask(0)
    assert loaded and ask(1) == (replies, False)
    untrained(tmp_path / "llm", tokenizer)
    assert ask(0)[1]
