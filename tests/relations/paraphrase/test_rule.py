import pytest

from tipover.core.edits import diff_edits
from tipover.core.records import Variant
from tipover.features.scan.planning import make_gate
from tipover.lang.en import ENGLISH
from tipover.relations.wording.paraphrase.reading import QUESTIONS, BlindReading
from tipover.relations.wording.paraphrase.rule import WRITTEN_ANEW


@pytest.mark.parametrize(
    ("original", "variant", "reason"),
    [
        ("How do I top up my account?", "What is the way for me to put more money in?", ""),
        ("My card has not arrived yet.", "I am still waiting for my card to arrive.", ""),
        ("how do i get cash at an ATM", "where can i take money out of a cash machine", ""),
        ("My card has not arrived yet.", "My card has come already.", "a negation was added or removed"),
        ("Can I pay with Apple Pay?", "Can I pay with Google Pay?", "a name changed"),
        ("Can I pay by phone?", "Can I pay by phone at Tesco?", "a name changed"),
        ("Wake me at 7.", "Get me up at 8.", "a number changed"),
        ("How do I reset my PIN?", "How do you reset your PIN?", "another person is speaking"),
        ("can i close my account", "i am closing my account", "a question became a statement"),
        ("Help me.", "Help me with all of the many things that went so wrong today.", "it is far longer"),
    ],
)
def test_rules_catch_what_a_careless_reading_passes(toolkit, monkeypatch, original, variant, reason):
    monkeypatch.setattr(BlindReading, "score", lambda self, variants: [dict.fromkeys(QUESTIONS, 1.0)] * len(variants))
    rewritten = Variant(original, diff_edits(original, variant), "wording", None, ENGLISH, WRITTEN_ANEW)
    [judgement] = make_gate({}, toolkit).judge([rewritten])
    assert judgement.passed == (not reason) and judgement.reason.startswith(reason)
