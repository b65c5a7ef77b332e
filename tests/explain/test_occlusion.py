from dataclasses import replace

import numpy as np
import pytest

from tests.models.tiny import KINDS, ask, load
from tipover.core.protocols import Question
from tipover.core.records import Seed
from tipover.core.words import split_words
from tipover.explain.occlusion import Occlusion
from tipover.explain.random import RandomScores


def counting_bad(seen):
    def classify(inputs):
        seen.extend(inputs)
        shares = [1 / (1 + 2 ** str(text).count("bad")) for text in inputs]
        return [{"bad": 1 - share, "good": share} for share in shares]

    return load(classify)


@pytest.mark.parametrize("kind", KINDS)
def test_it_agrees_with_a_plain_loop(zoo, kind):
    classifier, texts = zoo[kind], ["The lid cracked on day two", "a good price"]
    questions = [ask(classifier, text) for text in texts]
    for question, found in zip(questions, Occlusion().explain(classifier, questions), strict=True):
        words, own = question.seed.text.split(), classifier.labels.index(question.label)
        margins = []
        for skipped in range(-1, len(words)):
            [logits] = classifier.logits([" ".join(word for i, word in enumerate(words) if i != skipped)])
            margins.append(logits[own] - np.delete(logits, own).max())
        np.testing.assert_allclose(found.scores, margins[0] - np.array(margins[1:]), atol=1e-4)
        assert found.queries == len(words) + 1


@pytest.mark.parametrize("limit", [0, 1, 2, 3, 4, 7, 20, 41, 42, 100])
def test_it_keeps_to_its_queries_and_counts_them(limit):
    seen = []
    classifier = counting_bad(seen)
    question = ask(classifier, " ".join("bad" if i == 25 else f"so{i}" for i in range(41)), limit)
    seen.clear()
    [found] = Occlusion().explain(classifier, [question])
    assert found.queries == len(seen) <= limit
    assert len(found.scores) == 41
    if limit >= 20:
        assert found.ranked()[0].text == "bad"


def test_only_the_chosen_text_of_a_pair_changes_and_none_is_left_empty():
    seen = []
    classifier = counting_bad(seen)
    [found] = Occlusion().explain(classifier, [ask(classifier, "bad", partner="so bad", partner_first=True)])
    assert set(seen) - {text for text in seen if isinstance(text, str)} == {("so bad", "bad"), ("so bad", ".")}
    assert found.scores == pytest.approx([np.log(2)])


def test_random_scores_depend_on_the_row_and_the_runs_seed_alone():
    words = tuple(split_words("one two three"))
    first, second, reseeded = (Question(Seed(row, ""), "a", words, run_seed=s) for row, s in [(0, 0), (1, 0), (0, 1)])
    together = RandomScores().explain(None, [second, reseeded, first])
    assert RandomScores().explain(None, [first]) == together[2:]
    assert len({found.scores for found in together}) == 3
    assert together[0].queries == 0


def test_on_a_budget_the_commonest_words_are_left_in():
    classifier = counting_bad([])
    [found] = Occlusion().explain(classifier, [ask(classifier, "It is the bad end of a day", 40)])
    assert (found.queries, found.ranked()[0].text) == (4, "bad")


def test_where_words_far_outnumber_queries_a_gradient_picks_them(zoo):
    classifier = zoo["bert"]
    question = ask(classifier, "lamp works lid cracked day two sturdy chair good price " * 3, 6)
    [few], [whole] = (Occlusion().explain(classifier, [replace(question, max_queries=n)]) for n in (6, None))
    picked = np.flatnonzero(few.scores)
    assert (len(picked), few.queries) == (4, 6)
    np.testing.assert_allclose(np.array(few.scores)[picked], np.array(whole.scores)[picked], atol=1e-4)
    assert np.abs(whole.scores)[picked].mean() > np.abs(whole.scores).mean()
