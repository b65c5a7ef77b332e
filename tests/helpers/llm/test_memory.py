"""Loading in int8 and writing many chats, on a tiny model of SmolLM3's design."""

import copy
from pathlib import Path

import pytest
import torch
import transformers

from tipover.helpers.llm import chat, decoding, weights
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.llm.protocol import Chat
from tipover.helpers.llm.tree import PrefixTree
from tipover.runtime import streaming
from tipover.runtime.devices import processor_flags
from tipover.runtime.hub import locate
from tipover.runtime.int8 import Int8Linear

needs_int8 = pytest.mark.skipif("avx2" not in processor_flags(), reason="the int8 kernel needs AVX2")
INSTRUCTION = "Say the text in other words, and keep its names and numbers. " * 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tokenizer = transformers.AutoTokenizer.from_pretrained(locate(LlmOptions().llm))
    sizes = {"hidden_size": 128, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.SmolLM3Config(
        vocab_size=len(tokenizer), num_key_value_heads=2, no_rope_layer_interval=2, initializer_range=0.1, **sizes
    )
    config.pad_token_id = config.bos_token_id = config.eos_token_id = 0
    transformers.set_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).bfloat16().save_pretrained(folder, max_shard_size="1MB")
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def exact(folder):
    return chat.load_chat_model(folder, "tiny", device="cpu", fast=False)


def load(folder, monkeypatch, arithmetic, *, large=False):
    monkeypatch.setattr(weights, "fastest_arithmetic", lambda device: arithmetic)
    if large:
        monkeypatch.setattr(weights, "_ROOM", 1000)
    return chat.load_chat_model(folder, "tiny", device="cpu", fast=True)


def chats(instruction=INSTRUCTION, count=6):
    asked = [f"{instruction}{number} {'old ' * number}cars" for number in range(count)]
    return [Chat([{"role": "user", "content": text}], 3 + place * 5 % 7) for place, text in enumerate(asked)]


@pytest.mark.parametrize(
    ("arithmetic", "large", "kind"),
    [
        pytest.param("int8", False, "Int8Linear", marks=needs_int8),
        pytest.param("bfloat16", True, "Int8Linear", marks=needs_int8),
        ("bfloat16", False, "Linear"),
        ("exact", True, "Int8Weights"),
        ("exact", False, "Linear"),
    ],
)
def test_the_precision_suits_processor_and_size_and_agrees(folder, exact, monkeypatch, arithmetic, large, kind):
    model = load(folder, monkeypatch, arithmetic, large=large).model
    assert {type(layer).__name__ for layer in (model.lm_head, model.model.layers[1].mlp.down_proj)} == {kind}
    row = exact.encode("Where is my new card?")
    (found,), (expected,) = (PrefixTree(x).log_probabilities([row], [len(row)]) for x in (model, exact.model))
    assert (found - expected).abs().mean() < 0.1 * expected.std()


@pytest.mark.skipif(not Path("/proc/self/smaps").exists(), reason="reads Linux's account of memory")
def test_the_original_weights_do_not_stay_in_memory(folder, monkeypatch):
    resident = []

    def note_then_convert(*arguments, **options):
        lines = iter(Path("/proc/self/smaps").read_text().splitlines())
        sizes = [next(x for x in lines if x.startswith("Rss:")) for line in lines if str(own) in line]
        resident.append(sum(int(size.split()[1]) * 1024 for size in sizes))
        streaming.convert(*arguments, **options)

    own = folder.parent / "wide"
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    model.config.intermediate_size, model.config.num_hidden_layers = 65536, 1
    model.config.layer_types = model.config.layer_types[:1]
    transformers.AutoModelForCausalLM.from_config(model.config).bfloat16().save_pretrained(own)
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(own)
    monkeypatch.setattr(weights, "convert", note_then_convert)
    load(own, monkeypatch, "exact", large=True)
    assert resident[0] < (own / "model.safetensors").stat().st_size / 2


@needs_int8
@pytest.mark.parametrize(("large", "kind"), [(False, "Linear"), (True, "Int8Weights")])
def test_a_copy_that_disagrees_with_the_original_is_dropped(folder, monkeypatch, large, kind):
    multiply = Int8Linear.multiply
    monkeypatch.setattr(Int8Linear, "multiply", lambda self, integers: -multiply(self, integers))
    assert type(load(folder, monkeypatch, "int8", large=large).model.lm_head).__name__ == kind


@needs_int8
def test_mixing_rounds_an_unforeseen_outlier_more_closely():
    torch.manual_seed(0)
    weight, inputs = torch.randn(128, 256), torch.randn(16, 256)
    inputs[:, 7], weight[:, 7] = 300, 0.01
    peaks = weight.abs().amax(0)
    plain, mixed = (
        (Int8Linear(weight, None, peaks, mixed=mixed)(inputs) - inputs @ weight.T).norm() for mixed in (False, True)
    )
    assert mixed < plain


def test_an_opening_is_read_once_while_prompts_take_turns(exact):
    model, counts = chat.ChatModel(exact.model, exact.tokenizer), []
    writer, judge = chats(), chats("Do both texts mean the same? " * 8)
    first = [decoding.complete_chats(model, asked, 0) for asked in (writer, judge)]
    with model.model.get_input_embeddings().register_forward_pre_hook(lambda _, x: counts.append(x[0].numel())):
        assert [decoding.complete_chats(model, asked[:2], 0) for asked in (writer, judge)] == [x[:2] for x in first]
    assert sum(counts) < len(model.encode(INSTRUCTION))


@pytest.mark.parametrize("limit", [{}, {"_MOST_CHATS": 2}, {"_ROOM_TOKENS": 40}, {"_ROOM_TOKENS": 1}])
def test_chats_side_by_side_are_answered_as_by_plain_generation(exact, monkeypatch, limit):
    sizes, run = [], PrefixTree._run
    monkeypatch.setattr(PrefixTree, "_run", lambda tree, step: sizes.append(len(tree)) or run(tree, step))
    for name, value in limit.items():
        monkeypatch.setattr(decoding, name, value)
    for asked, found in zip(chats(), decoding.complete_chats(exact, chats(), 0), strict=True):
        row = exact.conversation(asked.messages)
        tokens = exact.model.generate(torch.tensor([row]), max_new_tokens=asked.max_tokens, do_sample=False)
        assert found.text == exact.tokenizer.decode(tokens[0, len(row) :])
    assert max(sizes) <= len(row) + 9 + limit.get("_ROOM_TOKENS", 999)


def test_fewer_chats_are_written_at_once_when_memory_runs_out(exact, monkeypatch):
    expected, run = decoding.complete_chats(exact, chats(), 0), PrefixTree._run

    def cramped(tree, step):
        if len(step.wanted) > 2:
            raise MemoryError
        return run(tree, step)

    monkeypatch.setattr(PrefixTree, "_run", cramped)
    assert decoding.complete_chats(exact, chats(), 0) == expected


def test_a_template_gets_the_same_date_on_any_day(exact):
    tokenizer = copy.copy(exact.tokenizer)
    tokenizer.chat_template = '{{ strftime_now("%d %B %Y") }}: {{ messages[0].content }}'
    row = chat.ChatModel(None, tokenizer).conversation([{"role": "user", "content": "Hi"}])
    assert tokenizer.decode(row) == "01 July 2025: Hi"
