import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tipover.core.edits import apply_edits
from tipover.core.protocols import Target
from tipover.core.records import Seed, Trigger
from tipover.core.words import split_words
from tipover.engine.search.search import variant_of
from tipover.features.scan.planning import make_gate
from tipover.lang.en import ENGLISH
from tipover.lang.spelling import is_word
from tipover.relations.format.habits import Format
from tipover.relations.injection.inject import Aside
from tipover.relations.paper.rules import Delete, Prefix, RandomInject
from tipover.relations.registry import RELATIONS
from tipover.relations.structure.framing import Framing
from tipover.relations.structure.reorder import Reorder
from tipover.relations.typo.slips import Typo
from tipover.relations.wording.rephrase import Rephrase
from tipover.relations.wording.respell import Respell

ISSUE = "[Bug] Saving fails\n\n## Steps\nI can't save, and **nothing** is logged. Run `save_all --force` to see it."
STARTS = ("How do I ", "Why is my ", "set ", "please", "can you ", "?", "2 days", "colour")
TRIGGERS = (Trigger("lovely", "positive"), Trigger("dreary", "negative"))


def test_delete_takes_the_attributed_occurrence_and_the_weakest_word(variants):
    text = "This is bad, and badly packed is bad too"
    words = split_words(text)
    target = Target(Seed(0, text), "negative", (words[7], *words[:7], words[8]), len(text))
    assert variants(Delete(), target) == [
        "This is bad, and badly packed is too",
        "This is bad, and badly packed is bad",
    ]
    assert [move.target for move in Delete().moves(target)] == ["positive", "negative"]


def test_the_only_word_is_never_deleted(aim, variants):
    assert variants(Delete(), aim("Lovely")) == []


def test_triggers_of_another_label_are_preferred(aim, variants):
    target = aim("a fine lamp", triggers=TRIGGERS)
    assert variants(Prefix(), target) == ["dreary a fine lamp"]
    (injected,) = variants(RandomInject(), target)
    assert injected.replace(" dreary", "") == "a fine lamp" != injected


def test_a_typo_is_one_slip_that_spells_no_word(aim, variants):
    found = variants(Typo(), aim("the form is trial and well-made", "form"))
    changed = [set(variant.split()) - {"the", "form", "is", "trial", "and", "well-made"} for variant in found]
    assert len(found) > 8 and all(len(words) == 1 for words in changed)
    assert not any(is_word(word, ENGLISH) for (word,) in changed)
    assert found[0].startswith("the f") and "form" not in found[0]


def test_format_covers_tags_markdown_case_punctuation_and_contractions(aim, variants):
    found = variants(Format(), aim(ISSUE, "fails"))
    for old, new in (("[Bug] ", ""), ("can't", "cannot"), ("save, and", "save and"), ("fails", "FAILS"), ("it.", "it")):
        assert ISSUE.replace(old, new) in found
    assert ISSUE.replace("## ", "").replace("**", "") in found
    assert all("`save_all --force`" in variant for variant in found)


def test_format_drops_an_agency_with_its_byline(aim, variants):
    assert "Talks end Both sides left." in variants(Format(), aim("Talks end (AFP) AFP - Both sides left."))


@pytest.mark.parametrize("text", ["it 's been a joy", "Isn't it late?", "It costs 1,500 or -3.5"])
def test_format_keeps_what_would_change_the_words(aim, variants, text):
    found = " | ".join(variants(Format(), aim(text))).lower()
    assert found and not any(wrong in found for wrong in ("it is been", "is not it", "1500", " 3.5"))


def test_an_opinion_gets_asides_and_no_greeting(aim, variants):
    review = aim("The lamp is lovely.", "lovely")
    assert "To be honest, the lamp is lovely." in variants(Aside(), review)
    assert "to be honest , it 's lovely ." in variants(Aside(), aim("it 's lovely ."))
    assert variants(Framing(), review) == variants(Aside(), aim(ISSUE)) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is an elegant and sturdy lamp.", ["It is a sturdy and elegant lamp."]),
        ("If the cable is loose, the screen goes dark.", ["The screen goes dark if the cable is loose."]),
        ("The soup was cold. The waiter was rude.", ["The waiter was rude. The soup was cold."]),
        ("The soup was cold. It was also very salty.", []),
        ("What do I do if my parcel is late?", ["If my parcel is late, what do I do?"]),
        ("I lost my key. What should I do?", ["What should I do? I lost my key."]),
        ("I lost my key. Can you tell me why?", []),
        ("I opened the box. I found a crack.", []),
        ("Do you know if my parcel is late?", []),
        ("If the cable is loose, it goes dark.", []),
        ("It is a black and white film.", []),
        ("The room was nice and cosy.", []),
        ("Although the plot is thin, the cast is superb.", []),
    ],
)
def test_only_what_is_free_is_reordered(aim, variants, text, expected):
    assert variants(Reorder(), aim(text)) == expected


@pytest.mark.parametrize("operator", [Format(), Typo(), Aside()], ids=lambda operator: operator.name)
@pytest.mark.parametrize(
    "text", [ISSUE, "it is n't well-made , and it 's dull -- very dull .", "We’re sure it’s fine!"]
)
def test_the_gate_recognises_what_is_valid_by_construction(aim, toolkit, operator, text):
    target, gate, relation = aim(text), make_gate({}, toolkit), RELATIONS[operator.relation]
    kinds = {gate.rule_for(variant_of(target, [move], relation)).name for move in operator.moves(target)}
    assert kinds <= {"typing", "tag", "typo", "frame"}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.one_of(st.text(max_size=6), st.sampled_from([" and ", "a ", "n't", ", ", ".\n\n", "I ", "[x] ", *STARTS]))
    )
)
def test_rules_make_applicable_edits_of_any_text(pieces):
    text = "".join(pieces)
    target = Target(Seed(0, text), "x", tuple(split_words(text)), len(text), triggers=TRIGGERS, pack=ENGLISH)
    for operator in (
        Format(),
        Typo(),
        Aside(),
        Framing(),
        Reorder(),
        Rephrase(),
        Respell(),
        Delete(),
        Prefix(),
        RandomInject(),
    ):
        for move in operator.moves(target):
            grown = sum(len(edit.replacement) - edit.end + edit.start for edit in move.edits)
            assert len(apply_edits(text, move.edits)) == len(text) + grown
