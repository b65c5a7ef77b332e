from math import nan

import pytest

from tipover.core.edits import diff_edits
from tipover.core.language import Language
from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate.gate import Gate


class Fixed:
    def __init__(self, **scores):
        self.scores, self.seen = scores, 0

    def score(self, variants):
        self.seen += len(variants)
        return [self.scores for _ in variants]


def judge(gate, original="a lamp", variant="the lamp"):
    return gate.judge([Variant(original, diff_edits(original, variant))])[0]


def gate_of(*checks, thorough=False):
    stages = tuple(Stage(check, (Limit("x", "too high", at_most=0.3),)) for check in checks)
    return Gate((Rule("any", lambda variant: True, stages, 1.0),), lambda *_: 0.7, thorough=thorough)


@pytest.mark.parametrize("scores", [{"x": nan}, {"x": float("-inf")}, {}])
def test_missing_evidence_is_a_refusal(scores):
    judgement = judge(gate_of(Fixed(**scores)))
    assert not judgement.passed and judgement.reason.startswith("not verified") and judgement.scores == {}


def test_a_refusal_says_why_and_spares_the_later_checks():
    later = Fixed(x=0)
    assert judge(gate_of(Fixed(x=0.5), later)).reason == "too high (x 0.50, above 0.3)"
    assert later.seen == 0
    assert not judge(gate_of(Fixed(x=0.5), later, thorough=True)).passed
    assert later.seen == 1


def test_the_limit_itself_passes():
    judgement = judge(gate_of(Fixed(x=0.3)))
    assert (judgement.passed, judgement.reason, judgement.credibility) == (True, "", 0.7)


@pytest.mark.parametrize(("original", "variant"), [("", ""), ("Great", " "), ("", "Great"), ("Great", "Great")])
def test_empty_and_unchanged_texts_reach_no_check(original, variant):
    check = Fixed(x=0)
    assert not judge(gate_of(check), original, variant).passed
    assert check.seen == 0


def test_a_check_that_is_blind_to_a_language_says_so_and_passes_nothing():
    check = Fixed(x=0)
    stage = Stage(check, (), cannot_judge=lambda variant: "no Finnish" * (variant.language.code == "fi"))
    gate = Gate((Rule("any", lambda variant: True, (stage,), 1.0),), lambda *_: 0.7)
    edits = diff_edits("a b", "a c")
    finnish, other = gate.judge([Variant("a b", edits, language=Language(code)) for code in ("fi", "sv")])
    assert (finnish.passed, finnish.reason, other.passed, check.seen) == (False, "not verified: no Finnish", True, 1)
