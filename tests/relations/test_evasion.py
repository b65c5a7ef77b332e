import math
import re
from random import Random

import pytest

import tipover
from tipover.core.edits import Edit
from tipover.core.records import Variant
from tipover.features.scan.planning import make_gate
from tipover.relations.evasion.tricks import TRICKS, reads_as
from tipover.report.diffs import diff

SPAMMY = ("winner", "claim", "prize", "urgent")
ROWS = [
    *((f"urgent winner, claim your {thing} prize at www.example.com for $5", "spam") for thing in "abcdefghijkl"),
    ("see you at home for dinner", "ham"),
]
OPTIONS = {"operator": "evasion", "from_label": "spam", "language": "en", "progress": False, "shortcuts": False}


def spam_filter(texts):
    """It takes three hidden words to get past."""
    leads = [sum(word in SPAMMY for word in re.findall(r"\w+", text)) - 1.5 for text in texts]
    return [{"spam": 1 / (1 + math.exp(-3 * lead)), "ham": 1 / (1 + math.exp(3 * lead))} for lead in leads]


def test_the_fewest_strong_words_are_disguised_and_normalising_is_tested(tmp_path):
    run = tipover.scan(spam_filter, ROWS, tmp_path, markdown=tmp_path / "scan.md", **OPTIONS)
    assert run.summary["seeds_failed"] == 12
    for failure in run.failures:
        hidden = [failure.original[edit.start : edit.end] for edit in failure.edits]
        assert len(hidden) == 3 and set(hidden) < set(SPAMMY) and failure.variant.endswith("www.example.com for $5")
    tricks = run.summary["normalising"]["tricks"]
    assert len(tricks) >= 4
    assert all(own["closed"] == (name != "masked letters") * own["failures"] for name, own in tricks.items())
    markdown = (tmp_path / "scan.md").read_text("utf-8")
    assert "‹U+" in markdown and "\u200b" not in markdown and "With tipover.normalise" in markdown

    guarded = tipover.scan(lambda texts: spam_filter(list(map(tipover.normalise, texts))), ROWS, **OPTIONS)
    assert guarded.summary["normalising"]["tricks"] == {"masked letters": {"failures": 12, "closed": 0}}


@pytest.mark.parametrize("trick", TRICKS, ids=lambda trick: trick.name)
@pytest.mark.parametrize("word", ["prize", "WINNER", "скидка"])
def test_a_trick_can_be_read_and_all_but_a_mask_undone(trick, word):
    written = trick.write(word, Random(0))
    if written is None:
        assert (trick.name, word) == ("look-alike digits", "скидка")
    else:
        assert written != word and reads_as(word, written)
        assert (tipover.normalise(written) == word) == (trick.name != "masked letters")


@pytest.mark.parametrize(
    "text", ["Call 0800 123 at 5pm, I am a b2b user", "Привет, Anna", "می\u200cخواهم", "👩\u200d💻 x1"]
)
def test_normalising_leaves_honest_text_alone(text):
    assert tipover.normalise(text) == text


@pytest.mark.parametrize(("written", "rule"), [("pr*ze", "disguise"), ("p***e", "rewrite"), ("price", "rewrite")])
def test_only_a_readable_disguise_skips_the_helper_models(toolkit, written, rule):
    assert make_gate({}, toolkit).rule_for(Variant("a prize", (Edit(2, 7, written),), "evasion")).name == rule


def test_what_the_eye_would_miss_is_spelt_out():
    edits = [Edit(0, 3, "w\u0456n"), Edit(4, 8, "ca\u200bsh"), Edit(9, 12, "дoм")]
    shown = "[-win-]{+w\u0456‹U+0456›n+} [-cash-]{+ca‹U+200B›sh+} [-дом-]{+дo‹U+006F›м+}"
    assert diff("win cash дом", edits).plain == shown
