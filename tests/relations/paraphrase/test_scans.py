import json

import pytest

import tipover
from tests.relations.paraphrase.scripted import Capable, router
from tests.servers.fakes import FakeLlm, completion

REQUEST = "I would like to cancel my order today."


def scan(llm, rows=(REQUEST,), model=router, operator=("paraphrase",), **options):
    with llm.serve() as server:
        serving = {"llm": "openai:big", "llm_url": server.url, "llm_cache": "off"}
        return tipover.scan(model, list(rows), operator=operator, progress=False, shortcuts=False, **serving | options)


def test_it_avoids_the_strongest_word_and_shrinks_a_flip_to_its_cause():
    llm = Capable(
        lambda question: ["I should like to call off my purchase today.", "I want to cancel my purchase today."]
    )
    [failure] = scan(llm).failures
    assert [question["avoid"][0] for question in llm.written] == ["cancel"]
    assert (failure.variant, failure.words) == ("I would like to call off my order today.", ("cancel",))
    assert (failure.operator, failure.relation) == ("paraphrase", "wording")


def test_the_whole_rewrite_stands_where_its_part_reads_badly():
    whole = "I need to stop my purchase today."
    llm = Capable(lambda question: [whole], objectionable=["stop my order"])
    assert [failure.variant for failure in scan(llm).failures] == [whole]
    assert len(llm.read) == 1 and len(llm.read[0]["versions"]) == 2


def test_a_part_that_only_loses_what_the_rest_says_again_is_not_tried():
    whole = "I would like my order today to be stopped."
    llm = Capable(lambda question: [whole])
    assert [failure.variant for failure in scan(llm).failures] == [whole]


def test_the_reading_is_blind_and_its_refusal_counts():
    llm = Capable(
        lambda question: ["I would like to nonsense my order today.", "I would love to cancel my order today."]
    )
    run = scan(llm)
    assert (run.failures, run.summary["refusals"]) == ([], {"a separate reading finds another meaning": 1})
    assert llm.read == [{"text": REQUEST, "label": "cancel", "versions": ["I would like to nonsense my order today."]}]


def test_a_second_round_builds_on_what_lowered_the_margin():
    def model(texts):
        shares = (0.9 - 0.3 * ("purchase" in text) - 0.3 * ("cancel" not in text) for text in texts)
        return [{"cancel": share, "other": 1 - share} for share in shares]

    first = [f"I would like to cancel my {thing} today." for thing in ("booking", "purchase", "request")]
    llm = Capable(lambda question: [v.replace("cancel", "stop") for v in question.get("build_on", [])[:1]] or first)
    assert [failure.variant for failure in scan(llm, model=model).failures] == [
        "I would like to stop my purchase today."
    ]


def test_only_the_deciding_sentence_of_a_long_text_is_rewritten():
    filler = "The parcel was left by the shed in the rain. " * 4
    llm = Capable(lambda question: ["I would like to stop my order today."])
    [failure] = scan(llm, [f"{filler}{REQUEST} {filler}".strip()], budget=2000).failures
    assert [question["text"] for question in llm.written] == [REQUEST]
    assert failure.variant == failure.original.replace("cancel", "stop")


def test_a_version_is_typed_as_its_text_was():
    llm = Capable(lambda question: ["Well, it’s time to stop my order."])
    [failure] = scan(llm, ["well , it 's time to cancel my order ."]).failures
    assert failure.variant == "well , it 's time to stop my order ."


def test_another_language_is_rewritten_and_may_not_lose_a_negation():
    def model(texts):
        return ["storno" if "stornieren" in text else "andere" for text in texts]

    good, lost = "Ich kann meine Bestellung leider nicht widerrufen.", "Ich kann meine Bestellung leider widerrufen."
    run = scan(Capable(lambda question: [good, lost]), ["Ich kann meine Bestellung leider nicht stornieren."], model)
    assert {failure.variant for failure in run.failures} == {good}


class Unfit(Capable):
    """It answers what it should rewrite, and finds everything fine."""

    def serve(self):
        def reply(call):
            question = json.loads(call.body["messages"][-1]["content"])
            fine = [{"same_meaning": True, "natural": True, "same_label": True}] * len(question.get("versions", []))
            self.written.append(question)
            answer = (
                self.reply(call.body) if "items" in question else {"readings": fine, "versions": ["You can do so."]}
            )
            return completion(call, json.dumps(answer))

        return FakeLlm(then=reply)


def test_an_unfit_llm_is_refused_before_it_sees_a_row():
    llm = Unfit(None)
    with pytest.raises(tipover.TipoverError, match=r"not fit to paraphrase.* 0 of 24 .* passed 7 of 7 bad"):
        scan(llm)
    assert REQUEST not in str(llm.written)


def test_in_a_set_of_operators_an_unfit_llm_is_left_out_and_the_headline_says_so():
    @tipover.operator("house-style", trusted=True)
    def stop(text):
        yield text.replace("cancel", "stop")

    run = scan(Unfit(None), operator=[stop, "wording"], language="yo")
    assert run.summary["operators"]["paraphrase"]["variants"] == 0 and run.failures
    assert "Not tested, since the LLM failed on cases with known answers: paraphrase." in run.summary["notices"]


def test_naming_an_llm_turns_it_on():
    llm = Capable(lambda question: ["I would like to stop my order today."])
    assert scan(llm, operator=(), language="yo").summary["operators"]["paraphrase"]["verified"] == 1
    assert "paraphrase" not in tipover.scan(router, [REQUEST], language="yo", progress=False).summary["operators"]
