from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tipover.core.edits import apply_edits
from tipover.features.shortcuts.controls import control_cue, control_spans
from tipover.features.shortcuts.cues import find_cue, insert_cue, remove_cue
from tipover.features.shortcuts.markup import find_markup
from tipover.features.shortcuts.records import Cue
from tipover.lang.spelling import zipf


@pytest.mark.parametrize(
    ("cue", "text", "left"),
    [
        (Cue("bug", "x"), "Bug in debug, a bug bug.", "in debug, a."),
        (Cue("can", "x"), "I can, she can't", "I, she can't"),
        (Cue("US", "x", "name"), "The US told us", "The told us"),
        (Cue("(AFP)", "x", "tag"), "Stocks fall (AFP) today", "Stocks fall today"),
        (Cue("Bug:", "x", "tag", "start"), "BUG: it hangs", "it hangs"),
        (Cue("退款", "x", "phrase"), "我要退款了", "我要了"),
    ],
)
def test_removal_takes_every_whole_occurrence(cue, text, left):
    assert apply_edits(text, remove_cue(text, cue)) == left


@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        (Cue("Bug:", "x", "tag", "start"), "Bug: Slow start\nTakes ages."),
        (Cue("### Steps", "x", "heading", "line"), "Slow start\n\n### Steps\nTakes ages."),
        (Cue("kind regards", "x", "phrase", "end"), "Slow start\nTakes ages. kind regards"),
        (Cue("!!!", "x", "format"), "Slow start!!!\nTakes ages."),
    ],
)
def test_insertion_keeps_to_the_cues_place(cue, expected):
    text = "Slow start\nTakes ages."
    assert apply_edits(text, [insert_cue(text, cue, Random(0))]) == expected


@pytest.mark.parametrize("place", ["end", "line", "inside"])
def test_a_cue_goes_where_the_model_reads(place):
    text = "word " * 40 + "\n" + "word " * 400
    assert insert_cue(text, Cue("cue", "x", "word", place), Random(0), visible=100).start < 100


@settings(max_examples=150, deadline=None)
@given(st.text("ab (\n.", max_size=30), st.sampled_from(["start", "end", "line", "inside"]))
def test_an_inserted_cue_is_found_and_can_be_removed(text, place):
    cue = Cue("[tag]", "x", "tag", place)
    marked = apply_edits(text, [insert_cue(text, cue, Random(0))])
    assert len(find_cue(marked, cue)) == 1
    assert apply_edits(marked, remove_cue(marked, cue)).replace(" ", "").replace("\n", "") == "".join(text.split())


def test_controls_match_in_marks_case_length_and_frequency():
    controls = {control_cue(Cue("[Crash]:", "x", "tag"), Random(seed)).text for seed in range(30)}
    assert len(controls) > 10
    for control in controls:
        word = control.removeprefix("[").removesuffix("]:")
        assert word.istitle() and word != "Crash" and 4 <= len(word) <= 6
        assert abs(zipf(word, "en") - zipf("crash", "en")) < 0.2


def test_marks_get_other_marks_as_their_control():
    control = control_cue(Cue("!!!", "x", "format"), Random(0)).text
    assert len(control) == 3 and "!" not in control


def test_a_control_removal_takes_as_many_other_words():
    text = "one two kind regards three four five"
    for seed in range(10):
        ((start, end),) = control_spans(text, [(8, 20)], Random(seed), len(text))
        assert text[start:end] in ("one two", "three four", "four five")


def test_markup():
    text = "Bug: it fails (AFP) [see](link) really?!\r\n### Steps to take\r\nType: <b>Bug</b>\n```"
    assert {(kind, text[start:end]) for kind, (start, end) in find_markup(text)} == {
        *(("tag", tag) for tag in ("Bug:", "(AFP)", "Type:", "<b>Bug</b>")),
        *(("format", mark) for mark in ("?!", "###", "```")),
        ("heading", "### Steps to take"),
    }
