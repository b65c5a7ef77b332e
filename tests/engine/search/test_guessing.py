"""With labels only, the search must do better than trying moves in their operator's order."""

import numpy as np
import pytest

import tipover
from tipover.core.edits import Edit
from tipover.engine.search.stand_in import StandIn
from tipover.relations.rule import RuleOperator

FILLER = ["garden", "yellow", "window", "monday", "pencil", "silver", "basket", "ribbon", "tunnel", "carpet"]


def rows(count, words=7):
    random = np.random.default_rng(0)
    made = []
    for n in range(count):
        key, label = ("refund", "money") if n % 2 else ("parcel", "post")
        made.append((" ".join([*random.choice(FILLER, words - 1), key]), label))
    return made


def keywords(texts):
    return ["money" if "refund" in text else "post" if "parcel" in text else "other" for text in texts]


def scan(model, data, out=None, **options):
    usual = {"operator": "typo", "language": "en", "shortcuts": False, "progress": False}
    return tipover.scan(model, data, out, **usual | options)


@pytest.mark.parametrize("words", [7, 60])
def test_the_stand_in_leads_to_the_word_that_the_labels_follow(words):
    summary = scan(keywords, rows(30, words), budget=8).summary
    assert summary["seeds_failed"] == 30 and summary["variants"] < 35


def test_a_long_texts_decisive_word_is_found_by_asking_where_the_rows_cannot_show_it():
    data = [(" ".join([*FILLER[:n], *FILLER[n:][::-1], "refund", "parcel"]), "money") for n in range(4)]
    run = scan(keywords, data, labels="money,post,other")
    assert run.summary["seeds_failed"] == 4 and {failure.words for failure in run.failures} == {("refund",)}


class Suffixes(RuleOperator):
    name, relation = "suffixes", "format"

    def moves(self, target):
        end = len(target.text)
        return [tipover.Move((Edit(end, end, "!" * n),)) for n in range(1, 9)]


def test_what_broke_earlier_seeds_is_tried_first_and_a_stop_changes_nothing(tmp_path):
    def hates_seven(texts):
        return ["other" if text.count("!") == 7 else label for text, label in zip(texts, keywords(texts), strict=True)]

    def interrupted(texts):
        if len(calls) == 70:
            calls.append(None)
            raise KeyboardInterrupt
        calls.append(texts)
        return hates_seven(texts)

    run, calls = scan(hates_seven, rows(72), operator=Suffixes()), []
    assert (run.summary["seeds_failed"], run.summary["variants"]) == (72, 24 * 7 + 48)
    with pytest.raises(KeyboardInterrupt):
        scan(interrupted, rows(72), tmp_path, operator=Suffixes())
    resumed = scan(interrupted, rows(72), tmp_path, operator=Suffixes())
    assert (resumed.failures, resumed.summary["variants"]) == (run.failures, run.summary["variants"])


class Capitals(RuleOperator):
    name, relation, max_moves = "capitals", "format", 3

    def moves(self, target):
        return [tipover.Move((Edit(w.start, w.end, w.text.upper()),), w.text) for w in target.words]


def test_moves_are_asked_together_and_a_flip_is_cut_down_to_those_that_it_needs():
    def tolerates_one(texts):
        return ["other" if sum(map(str.isupper, text.split())) > 1 else keywords([text.lower()])[0] for text in texts]

    run = scan(tolerates_one, rows(6), operator=Capitals())
    assert [len(failure.edits) for failure in run.failures] == [2] * 6
    assert run.summary["variants"] <= 6 * 5


def test_a_constant_model_does_not_pass_on_the_stand_ins_word():
    data = [(text, "money") for text, _ in rows(60)[1::2]]
    with pytest.raises(tipover.TooLittleEvidence, match="same answer"):
        scan(lambda texts: ["money"] * len(texts), data, budget=10, max_failure_rate=0.5)


def test_the_encoder_knows_words_that_no_example_has(toolkit):
    examples = [("a wonderful film", "positive"), ("a dreadful film", "negative")] * 3
    text, edits = "the superb carpet", [[Edit(4, 10, "suprb")], [Edit(11, 17, "carpets")]]
    assert not StandIn(examples, None).losses(text, "positive", edits).any()
    slip, plural = StandIn(examples, toolkit.embeddings.embed).losses(text, "positive", edits)
    assert slip > 1.5 * plural
