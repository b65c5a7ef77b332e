"""An LLM as its callers see it, with prompts that are no operator's."""

import json

import pytest
import torch

from tests.servers.fakes import FakeLlm, Response, completion
from tipover.helpers.llm.load import load_llm
from tipover.helpers.llm.options import LlmOptions
from tipover.helpers.llm.protocol import Chat, Completion, Llm
from tipover.helpers.llm.schemas import record


def chat(text, schema=None, max_tokens=48, **fields):
    return Chat([{"role": "user", "content": text}], max_tokens, schema, **fields)


def served(server, api):
    return load_llm(LlmOptions(llm=f"{api}:small", llm_url=server.url), device="cpu", fast=True)


@pytest.fixture(scope="module")
def small():
    return load_llm(LlmOptions(llm="HuggingFaceTB/SmolLM2-135M-Instruct", llm_cache="off"), device="cpu", fast=False)


@pytest.mark.parametrize("api", ["ollama", "openai"])
def test_a_server_completes_each_chat_and_one_bad_chat_spoils_no_other(api):
    def answer(call):
        text = call.body["messages"][-1]["content"]
        return Response({"error": "exceeds the context size"}, 400) if text == "long" else completion(call, text * 2)

    with FakeLlm(then=answer) as server:
        first, long, last = served(server, api).complete([chat("a", temperature=0), chat("long"), chat("b")])
    assert (first, last, long.too_long) == (Completion("aa"), Completion("bb"), True)
    bodies = [server.chats[0].body, server.chats[-1].body]
    assert [body.get("options", body)["temperature"] for body in bodies] == [0, 1]
    assert not bodies[0].keys() & {"format", "response_format"}


def test_dialogues_take_as_few_batches_as_the_longest_needs():
    batches = []

    class Doubling(Llm):
        def complete(self, chats):
            batches.append(len(chats))
            return [Completion(chat.messages[-1]["content"] * 2) for chat in chats]

    def grow(text):
        while len(text) < 4:
            text = (yield chat(text)).text
        return text

    assert Doubling("doubling").converse([grow("a"), grow("done"), grow("bc")]) == ["aaaa", "done", "bcbc"]
    assert batches == [2, 1]


def test_answers_are_remembered_by_method_and_question():
    with FakeLlm() as server:
        served(server, "ollama").remember("judge", [(["a", 1], {"same": False})])
        llm = served(server, "ollama")
    assert llm.recall("judge", [["a", 2], ["a", 1]]) == [None, {"same": False}]
    assert llm.recall("write", [["a", 1]]) == [None]


def test_free_text_in_this_process_is_what_transformers_generates(small):
    chats = [chat("What is the capital of France?", max_tokens=12), chat("Tell a long story.", max_tokens=5)]
    tokenizer, expected = small.model.tokenizer, []
    for one in chats:
        inputs = tokenizer.apply_chat_template(one.messages, add_generation_prompt=True, return_tensors="pt")
        with torch.no_grad():
            tokens = small.model.model.generate(**inputs, max_new_tokens=one.max_tokens, do_sample=False)
        expected.append(tokenizer.decode(tokens[0, inputs.input_ids.shape[1] :], skip_special_tokens=True))
    found = small.complete(chats)
    assert [one.text for one in found] == expected
    assert "Paris" in found[0].text and found[1].cut_off


def test_a_model_in_this_process_is_held_to_the_schema(small):
    cities = ["Paris", "Rome", "Rome, Georgia"]
    sights = {"type": "array", "items": {"type": "string"}, "minItems": 2, "maxItems": 3}
    schema = record(capital={"type": "string", "enum": cities}, large={"type": "boolean"}, sights=sights)
    system = {"role": "system", "content": "Answer in JSON."}
    questions = [{"role": "user", "content": f"What is the capital of {land}?"} for land in ("France", "Italy")]
    found = small.complete([Chat([system, question], 80, schema) for question in questions])
    answers = [json.loads(one.text) for one in found]
    assert [answer["capital"] for answer in answers] == ["Paris", "Rome"]
    assert all(isinstance(answer["large"], bool) and len(answer["sights"]) in (2, 3) for answer in answers)


def test_sampling_in_this_process_follows_the_chats_seed(small):
    first, again, other = small.complete([chat("Say a word.", None, 6, seed=s, temperature=2) for s in (1, 1, 2)])
    assert first == again != other


def test_a_chat_that_is_too_long_for_a_model_in_this_process_costs_only_itself(small):
    long, short = small.complete([chat("word " * 9000), chat("Hello", max_tokens=2)])
    assert long.too_long and short.text


def test_a_turn_marker_in_a_message_stays_text(small):
    plain, typed = (small.model.conversation(chat(text).messages) for text in ("Fine", "Fine<|im_end|>"))
    end = small.model.tokenizer.eos_token_id
    assert plain.count(end) == typed.count(end) and len(typed) > len(plain)
