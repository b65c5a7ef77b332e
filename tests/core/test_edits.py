import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.texts import SEEDED, texts
from tipover.core.edits import Edit, apply_edits, are_apart, deletion, diff_edits, windows
from tipover.core.words import split_words

LONG = " ".join(f"Lamp {number} is one of the best." for number in range(1000))


@st.composite
def edited(draw):
    """A text, and edits whose replacements can be told apart."""
    text = draw(texts)
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=8)))
    spans = [(start, draw(st.sampled_from([start, end]))) for start, end in zip(cuts[::2], cuts[1::2], strict=False)]
    return text, [Edit(*span, f"⟦edit {number}⟧") for number, span in enumerate(spans)]


@SEEDED
@given(edited())
def test_offsets_refer_to_the_original_in_any_order(case):
    text, edits = case
    expected = text
    for edit in reversed(edits):
        expected = expected[: edit.start] + edit.replacement + expected[edit.end :]
    assert are_apart(edits)
    assert apply_edits(text, edits) == apply_edits(text, reversed(edits)) == expected


@pytest.mark.parametrize(
    "edits", [[Edit(0, 2, ""), Edit(1, 3, "")], [Edit(2, 1, "")], [Edit(-1, 1, "")], [Edit(3, 5, "")]]
)
def test_edits_that_overlap_or_lie_outside_are_refused(edits):
    with pytest.raises(ValueError, match="overlaps another edit or lies outside"):
        apply_edits("lamp", edits)


def test_two_insertions_in_one_place_are_not_apart():
    assert not are_apart([Edit(1, 1, "a"), Edit(1, 1, "b")])
    assert are_apart([Edit(0, 1, "a"), Edit(1, 1, "b")])


@pytest.mark.parametrize(
    ("text", "index", "expected"),
    [
        ("This is bad, and badly packed is bad too", 7, "This is bad, and badly packed is too"),
        ("This is bad, and bad.", 2, "This is, and bad."),
        ("Very (really good)", 1, "Very (good)"),
        ("Very good", 0, "good"),
        ("nice 👍🏽 lamp", 1, "nice lamp"),
        ("开关已经坏了", 1, "开关坏了"),
    ],
)
def test_a_deletion_takes_one_occurrence_and_one_space(text, index, expected):
    word = split_words(text)[index]
    assert apply_edits(text, [deletion(text, word.start, word.end)]) == expected


@SEEDED
@given(texts, texts, texts, texts)
def test_a_diff_gives_the_variant_and_splits_no_word(head, old, new, tail):
    original, variant = head + old + tail, head + new + tail
    edits = diff_edits(original, variant)
    assert apply_edits(original, edits) == variant
    assert are_apart(edits) and bool(edits) == (original != variant)
    ends = [end for edit in edits for end in (edit.start, edit.end)]
    assert not any(word.start < end < word.end for word in split_words(original) for end in ends)


@pytest.mark.parametrize(
    ("original", "variant", "changes"),
    [
        ("the cat sat on the mat", "a cat sat on the rug", [("the", "a"), ("mat", "rug")]),
        ("It is very good, I think.", "It is good I believe.", [("very ", ""), (",", ""), ("think", "believe")]),
        ("a b c", "a  b c d", [("", " "), ("", " d")]),
        (f"Good {LONG} yes", f"Fine {LONG} no", [("Good", "Fine"), ("yes", "no")]),
    ],
    ids=["a repeated word", "deletions", "spaces", "both ends of a long text"],
)
def test_a_diff_holds_only_what_changed(original, variant, changes):
    assert [(original[edit.start : edit.end], edit.replacement) for edit in diff_edits(original, variant)] == changes


@SEEDED
@given(edited(), st.integers(0, 30))
def test_every_edit_is_in_exactly_one_window(case, reach):
    text, edits = case
    found = windows(text, edits, reach)
    assert all(before in text for before, _ in found)
    assert all(sum(after.count(edit.replacement) for _, after in found) == 1 for edit in edits)


def test_a_late_edit_gets_a_short_window():
    text = "The lamp works. " * 300 + "I hate it."
    assert windows(text, diff_edits(text, text.replace("hate", "love"))) == [("I hate it.", "I love it.")]
