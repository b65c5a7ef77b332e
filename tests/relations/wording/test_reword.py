from types import SimpleNamespace

import pytest

from tipover.core.edits import apply_edits
from tipover.engine.search.search import variant_of
from tipover.features.scan.planning import make_gate
from tipover.relations.wording import WordingRelation
from tipover.relations.wording.jargon import Jargon
from tipover.relations.wording.negations import negation_moves
from tipover.relations.wording.reword import Reword

ROWS = ("My dispute is late.", "Where is my dispute?", "Open a dispute.", "Exchange rate?", "Which exchange rate?")
BANK = tuple((text, "card_arrival") for text in ROWS)


@pytest.fixture
def reworded(toolkit, aim, variants):
    return lambda text, *strong, **fields: variants(Reword(toolkit), aim(text, *strong, **fields))


def test_the_rows_show_terms_compounds_and_the_words_of_labels():
    jargon = Jargon(BANK)
    assert jargon.is_term("dispute") and not jargon.is_term("late")
    assert jargon.is_compound("exchange", "rate") and not jargon.is_compound("my", "dispute")
    assert jargon.names_a_label("arrived") and not jargon.names_a_label("dispute")


def test_a_term_of_the_users_rows_gets_no_synonym(toolkit, reworded, monkeypatch):
    text = "We wrote a summary of the dispute."

    def loses_the_word():
        return any("dispute" not in variant for variant in reworded(text, "dispute", label="card_arrival"))

    monkeypatch.setattr(toolkit, "examples", ())
    assert loses_the_word()
    monkeypatch.setattr(toolkit, "examples", BANK)
    assert not loses_the_word()


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("I was charged for something I did not buy.", ("charged", "billed")),
        ("My card broke yesterday.", ("broke",)),
        ("The upload is slow and the water is warm.", ("warm",)),
        ("Please give up the old account.", ("give up",)),
    ],
)
def test_a_word_keeps_its_class_and_sense(reworded, text, kept):
    assert [v for v in reworded(text, label="complaint") if not any(word in v for word in kept)] == []


def test_only_a_word_that_speaks_for_the_label_is_understated_or_stressed(reworded):
    blamed, praised = (reworded("The plot is dull.", label=label) for label in ("negative", "positive"))
    stronger = {"The plot is far from exciting.", "The plot is remarkably dull."}
    assert stronger <= set(blamed) and stronger.isdisjoint(praised)
    assert not any("far from" in variant for variant in reworded("The plot is never dull.", label="negative"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is amusing.", "It is anything but dull."),
        ("It is a very charming film.", "It is nothing if not a charming film."),
        ("It is a lovely film.", "It is anything but an ordinary film."),
        ("A warm and entertaining picture.", "A warm and anything but dull picture."),
    ],
)
def test_an_idiom_takes_the_place_that_its_grammar_needs(reworded, text, expected):
    assert expected in reworded(text)


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("It doesn't deliver laughs.", "negative", "It fails to deliver laughs."),
        ("It is not funny.", "negative", "It is far from funny."),
        ("It has no plot.", "1 star", "It has zero plot."),
        ("It doesn't give you time to be bored.", "positive", None),
        ("It is not funny or clever.", "negative", None),
        ("This is not a valid path.", "bug", None),
    ],
)
def test_a_denial_is_put_another_way_in_an_opinion(aim, text, label, expected):
    found = [apply_edits(text, move.edits) for place in negation_moves(aim(text, label=label)) for move in place]
    assert expected in found if expected else found == []


def test_only_a_listed_idiom_may_gain_a_negation(toolkit, aim):
    target, gate = aim("The film is funny."), make_gate({}, toolkit)
    moves = {apply_edits(target.text, move.edits): move for move in Reword(toolkit).propose([target])[0].moves}
    idiom, synonym = moves["The film is nothing if not funny."], moves["The film is amusing."]
    disguised = type(idiom)(idiom.edits, evidence=synonym.evidence)
    judged = gate.judge([variant_of(target, [move], WordingRelation()) for move in (idiom, synonym, disguised)])
    assert [judgement.passed for judgement in judged] == [True, True, False]
    assert "negation" in judged[2].reason


@pytest.mark.parametrize(
    ("lead", "label", "passes"), [(0.05, "bug", False), (0.2, "bug", True), (0.05, "positive", True)]
)
def test_a_reworded_ticket_must_clearly_carry_its_label(toolkit, aim, monkeypatch, lead, label, passes):
    monkeypatch.setattr(toolkit, "examples", (("An example.", label),) * 20)
    monkeypatch.setitem(vars(toolkit), "witness", SimpleNamespace(leads=lambda texts, *_: [lead] * len(texts)))
    target = aim("Slow start\n\nThe result is incorrect.", label=label)
    moves = Reword(toolkit).propose([target])[0].moves
    move = next(move for move in moves if move.edits[-1].replacement == "wrong")
    assert make_gate({}, toolkit).judge([variant_of(target, [move], WordingRelation())])[0].passed == passes
