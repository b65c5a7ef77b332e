"""Contractions and asides: right English, or no edit."""

from dataclasses import replace

import pytest

from tipover.core.edits import apply_edits
from tipover.gate.changes import plain_words
from tipover.lang.en import ENGLISH
from tipover.lang.en.contractions import contractions, expansions
from tipover.relations.injection.inject import Aside


def other_forms(text):
    return [apply_edits(text, [edit]) for edit in (*expansions(text), *contractions(text))]


@pytest.mark.parametrize(
    "text",
    [
        *("It's cost me a fortune.", "She's left the firm.", "He's not yet written back.", "it 's somehow grown on me"),
        *("It's more than doubled.", "That's never been true.", "It's, sadly, fallen apart.", "He's no idea."),
        *("What's she think of it?", "What's this error mean?", "There's three charges here.", "It fell on it's side."),
        *("How come? Why isn't my card here", "Doesn't the lid close?", "Nice, isn't it", "Don't you dare."),
        *("Why on earth won't the app load?", "Can't Maria help?", "Tell me what it is for.", "Leave it as it is now."),
        *("See how slow they are today.", "Using it is hard.", "All of you are late.", "I am too.", "I will if I can."),
        *("The reason I bought it is simple.", "They could have not come."),
    ],
)
def test_a_form_that_may_be_wrong_is_not_made(text):
    assert other_forms(text) == []


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("It's a broken lamp.", "It is a broken lamp."),
        ("it 's too complicated", "it is too complicated"),
        ("She's waiting outside.", "She is waiting outside."),
        ("What's the fee?", "What is the fee?"),
        ("We've taken it back.", "We have taken it back."),
        ("Don't buy this.", "Do not buy this."),
        ("Is there a reason my card doesn't work?", "Is there a reason my card does not work?"),
        ("a film for those who do n't care", "a film for those who do not care"),
        ("I think it is in the box.", "I think it's in the box."),
        ("We can not pay.", "We can't pay."),
        ("DO NOT BUY", "DON'T BUY"),
        ("IT'S AWFUL", "IT IS AWFUL"),
    ],
)
def test_a_sure_form_is_made_and_the_gate_takes_it_for_the_same_words(text, other):
    assert other_forms(text) == [other]
    assert plain_words(text, ENGLISH) == plain_words(other, ENGLISH)


@pytest.mark.parametrize(
    "text",
    [
        "The plan is wonderful at £3.20p. m and up",
        "The tent is wonderful at approx. Twelve kilos",
        "The hinge is dreadful, acc. to my neighbour",
        'She wrote "The soup was awful. Never again" on the bill',
        "The parcel came on Tuesday.",
        "I want a wonderful table for two.",
        "Play something cheerful.",
        "Have a wonderful evening!",
        "Honestly, the lamp is lovely.",
    ],
)
def test_no_aside_goes_into_a_sentence_or_into_what_is_no_opinion(aim, variants, text):
    assert variants(Aside(), aim(text)) == []


def test_an_aside_goes_to_the_sentence_with_the_opinion(aim, variants):
    found = variants(Aside(), aim("It came on Tuesday. The shade is lovely.", "came", "lovely"))
    assert found and all(variant.startswith("It came on Tuesday. ") for variant in found)


@pytest.mark.parametrize(
    ("text", "gets_one"),
    [("This rate is really bad.", True), ("I made a mistake with the transfer.", False), ("I paid too much.", False)],
)
def test_where_the_label_is_no_sentiment_it_takes_a_plain_judgement(aim, variants, text, gets_one):
    assert bool(variants(Aside(), replace(aim(text), label="exchange_rate"))) == gets_one
