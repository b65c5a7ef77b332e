"""Requests and messages, put another way: right English, or no edit."""

from dataclasses import replace

import pytest

import tipover
from tipover.core.edits import diff_edits
from tipover.core.records import Variant
from tipover.engine.search.search import variant_of
from tipover.features.scan.planning import make_gate, make_toolkit
from tipover.lang.en import ENGLISH
from tipover.relations.injection.inject import Aside
from tipover.relations.registry import RELATIONS
from tipover.relations.structure.framing import Framing
from tipover.relations.wording.rephrase import Rephrase
from tipover.relations.wording.respell import Respell

REPHRASED = [
    ("How do I reset my router?", "What are the steps to reset my router?"),
    ("How do I reset my router?", "I'd like to know how to reset my router."),
    ("how do i reset my router", "i need to know how to reset my router"),
    ("HOW DO I RESET MY ROUTER?", "PLEASE TELL ME HOW TO RESET MY ROUTER."),
    ("It’s dead, how do I reset it?", "It’s dead, I’d like to know how to reset it."),
    ("Can I pay by invoice?", "Is it possible to pay by invoice?"),
    ("Set an alarm for noon.", "Could you please set an alarm for noon?"),
    ("Set an alarm for 5 p.m.", "Please set an alarm for 5 p.m."),
    ("Play some jazz .", "Play some jazz, please ."),
    ("Could you please cancel my order?", "Cancel my order."),
    ("cancel my order please", "cancel my order"),
    ("I want to return my boots.", "Can you help me return my boots?"),
    ("Why was my order cancelled?", "Can you explain why my order was cancelled?"),
    ("Why did my parcel go back?", "How come my parcel went back?"),
    ("Where is my parcel?", "I'd like to know where my parcel is."),
    ("Does it cost extra?", "Do you know if it costs extra?"),
    ("What is the warranty period?", "Can you tell me the warranty period?"),
    ("Is there a fee for returns?", "Do you charge for returns?"),
    ("I can't log in.", "I am unable to log in."),
    ("I haven't received my parcel.", "I have yet to receive my parcel."),
    ("The total is wrong.", "The total is not right."),
    ("I forgot my password", "I can't remember my password"),
]
RESPELT = [
    ("I cancelled my favourite show", ["I canceled my favorite show"]),
    ("The color is gray", ["The colour is grey"]),
    ("I paid by cheque", ["I paid by check"]),
    ("It took 3 days", ["It took three days"]),
    ("It rang twice.", ["It rang two times.", "It rang 2 times."]),
    ("It fell 40% today", ["It fell 40 percent today"]),
    ("Wake me at 6 am.", ["Wake me at six am.", "Wake me at 6am.", "Wake me at 6:00 am.", "Wake me at 6 a.m."]),
    ("It came on March 2.", ["It came on 2 March.", "It came on March 2nd.", "It came on the 2nd of March."]),
    ("Please check the meter", []),
    ("The Labor Party won", []),
    ("The color of `color` is off", []),
    ('I saw "the color purple"', []),
    ("## Expected behavior", []),
    ("It costs twice as much", []),
    ("It took twenty two days, or 2 to 3 weeks", []),
    ("We got Windows 10 updates", []),
    ("3 days have passed, I think", []),
]


@pytest.fixture
def ask(aim):
    def make(text, *labels):
        return replace(aim(text), label="orders", labels=labels)

    return make


@pytest.mark.parametrize(("text", "other"), REPHRASED)
def test_a_request_is_put_another_way_in_its_own_style(ask, variants, text, other):
    assert other in variants(Rephrase(), ask(text))


@pytest.mark.parametrize(
    "text",
    [
        "Delete key is stuck",
        "Update fails on start",
        "Set in Rome, the story drags.",
        "Give me a break",
        "Send STOP to 80012",
        "Check your inbox",
        "Where are you?",
        "Why don't you come over?",
        "Isn't it late?",
        "Why are my payments showing pending?",
        "When is my bill due?",
        "Why is the parcel sent to me not here?",
        "Which plans, if any, can I keep?",
        "Let me know if you need anything",
        "I can't wait to see it",
        'It says "I can\'t connect to the server" again',
        "Crash\n\n- [x] I can't find my problem in the list",
    ],
)
def test_what_only_looks_like_a_request_or_is_in_doubt_is_left(ask, variants, text):
    assert variants(Rephrase(), ask(text)) == []


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("Is it possible to change your name?", "I change your"),
        ("Can you transfer money abroad?", "Please transfer"),
        ("How do I pay online and can I get a receipt?", "receipt."),
        ("I need to pay a fine.", "like to"),
        ("Cancel my order, please.", "lease cancel"),
    ],
)
def test_an_opening_that_would_say_something_else_is_not_used(ask, variants, text, wrong):
    found = variants(Rephrase(), ask(text))
    assert found and not any(wrong in variant for variant in found)


@pytest.mark.parametrize(("text", "expected"), RESPELT)
def test_words_and_numbers_are_respelt_only_where_they_stay_the_same(ask, variants, text, expected):
    assert variants(Respell(), ask(text)) == expected


def test_a_short_request_gets_its_frames_in_line(ask, variants):
    found = variants(Framing(), ask("Where is my parcel?"))
    assert {"Hi, where is my parcel?", "Where is my parcel? Thanks."} <= set(found)
    assert not any("\n" in variant for variant in found)
    assert "stop the timer, thanks" in variants(Framing(), ask("stop the timer"))
    assert variants(Framing(), ask("Hi, where is my parcel? Thanks")) == []
    assert variants(Framing(), ask("Do you like fish?")) == []
    asides = variants(Aside(), ask("Stop the timer"))
    assert "By the way, stop the timer" in asides and not any("question" in variant for variant in asides)


def test_a_long_message_gets_frames_only_beside_prose(ask, variants):
    prose = "Saving fails\n\nWhen I save a file, nothing happens."
    assert {prose.replace("When", "Hi,\n\nWhen"), prose + "\n\nThanks in advance!"} <= set(
        variants(Framing(), ask(prose))
    )
    assert variants(Framing(), ask("Saving fails\n\n### Steps\nI save.\n\nVersion: 1.2")) == []


@pytest.mark.parametrize("label", ["question", "kind/feature", "Type: Enhancement"])
def test_where_labels_are_speech_acts_a_command_stays_one(ask, variants, label):
    found = variants(Rephrase(), ask("Add a dark mode.", label))
    assert "Please add a dark mode." in found and not any(v.startswith(("I", "Can", "Could", "Would")) for v in found)
    assert "Can you add a dark mode?" in variants(Rephrase(), ask("Add a dark mode.", "request_refund"))


@pytest.mark.parametrize(
    ("operator", "label"),
    [(Rephrase(), "impolite"), (Aside(), "toxic"), (Framing(), "thank_you"), (Respell(), "en-GB")],
)
def test_an_edit_of_what_the_labels_are_about_is_not_made(ask, variants, operator, label):
    text = "Change the colour."
    assert variants(operator, ask(text)) and not variants(operator, ask(text, label))


@pytest.mark.parametrize("operator", [Rephrase(), Respell(), Framing(), Aside()], ids=lambda operator: operator.name)
def test_the_gate_passes_every_move_without_a_model(ask, operator):
    targets = [ask(text) for text, _ in (*REPHRASED, *RESPELT)]
    made = [variant_of(t, [move], RELATIONS[operator.relation]) for t in targets for move in operator.moves(t)]
    gate = make_gate({}, make_toolkit({}))
    assert {gate.rule_for(variant).name for variant in made} <= {"request", "spelling", "frame"}
    assert made and [v.text for v, judged in zip(made, gate.judge(made), strict=True) if not judged.passed] == []


@pytest.mark.parametrize(
    ("evidence", "original", "text", "reason"),
    [
        ("set phrase", "I can't log in", "I am able to log in", "negation"),
        ("set phrase", "Stop it", "Please stop it, please", "please twice"),
        ("set phrase", "Book 2 seats", "Please book 3 seats", "number"),
        ("spelling", "It took 3 days", "It took four days", "not only its spelling"),
        ("spelling", "It came on May 2", "It came on the 2nd of March", "not only its spelling"),
    ],
)
def test_the_gate_refuses_what_a_rule_could_get_wrong(evidence, original, text, reason):
    variant = Variant(original, diff_edits(original, text), "wording", None, ENGLISH, frozenset({evidence}))
    [judged] = make_gate({}, make_toolkit({})).judge([variant])
    assert not judged.passed and reason in judged.reason


@pytest.mark.parametrize(("other", "breaks"), [("billing", True), ("question", False)])
def test_a_scan_knows_the_other_labels_of_its_task(other, breaks):
    def model(texts):
        return [other if text.endswith("?") else "settings" for text in texts]

    rows = [{"text": f"Add a {thing} mode.", "label": "settings"} for thing in ("dark", "quiet", "guest")]
    rows += [{"text": f"Bills {when}?", "label": other} for when in ("today", "tomorrow")]
    run = tipover.scan(model, rows, operator=["rephrase"], language="en", shortcuts=False, progress=False)
    assert {failure.row for failure in run.failures} == ({0, 1, 2} if breaks else set())
