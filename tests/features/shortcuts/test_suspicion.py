from types import SimpleNamespace

import numpy as np
import pytest

from tipover.core.hashing import stable_random
from tipover.core.records import Answer, Attribution, Seed
from tipover.core.words import split_words
from tipover.engine.results import Case
from tipover.features.shortcuts.helpers import Helpers
from tipover.features.shortcuts.propose import Candidate, Sighting
from tipover.features.shortcuts.records import Cue
from tipover.features.shortcuts.suspicion import judge_cues


def case(text, label="bug", language="en"):
    words = tuple(split_words(text))
    scores = Attribution(words, (1.0,) * len(words))
    return Case(Seed(0, text), Answer(label, 1, 1), label, len(text), attribution=scores, language=language)


def judged(cue, text, helpers=None, others=(), language="en"):
    start = text.index(cue.text)
    candidate = Candidate(cue, [Sighting(case(text, language=language), start, start + len(cue.text))])
    return judge_cues([candidate], [*others, *[case("")] * 100], helpers or Helpers(), language)[0]


@pytest.mark.parametrize(
    ("cue", "sentence", "verdict", "reason"),
    [
        (Cue("(AFP)", "bug", "tag"), "Stocks fall (AFP)", "suspect", "tag"),
        (Cue("### Steps", "bug", "heading"), "### Steps", "suspect", "template"),
        (Cue("```", "bug", "format"), "see ``` here", "suspect", "formatting"),
        (Cue("Bug", "bug"), "Bug - it hangs", "suspect", "label's own name"),
        (Cue("positive", "positive"), "a fine positive film", "suspect", "label's own name"),
        (Cue("Apple", "bug"), "shares of Apple fell", "suspect", "like a name"),
        (Cue("Business Wire", "business", "phrase"), "said Business Wire today", "suspect", "like a name"),
        (Cue("2004", "bug"), "in 2004", "suspect", "number"),
        (Cue("with", "bug"), "fails with this", "suspect", "grammar"),
        (Cue("sent from my phone", "bug", "phrase"), "It hangs. sent from my phone", "suspect", "boilerplate"),
        (Cue("as we said before this", "bug", "phrase"), "it hangs as we said before this " * 4, "suspect", "boiler"),
        (Cue("?", "bug", "format"), "why?", "evidence", "meaning"),
        (Cue("not", "bug"), "it is not on", "evidence", "denial"),
        (Cue("Will it", "forecast", "phrase", "start"), "Will it snow", "evidence", "question"),
        (Cue("excellent", "positive"), "an excellent film", "evidence", "praises"),
        (Cue("timezone", "timezone"), "which timezone is this", "evidence", "label's name"),
        (Cue("PIN", "change_pin"), "a new PIN today", "evidence", "label's name"),
        (Cue("set an alarm for", "alarm/SetAlarm", "phrase", "start"), "set an alarm for six", "evidence", "label's"),
        (Cue("wake me up at", "alarm", "phrase", "start"), "wake me up at six", "unclear", "No rule"),
        (Cue("kubectl", "bug"), "then kubectl hangs", "unclear", "No rule"),
        (Cue("dumbass", "toxic"), "what a dumbass move", "unclear", "No rule"),
        (Cue("Excellent", "bug"), "Excellent film", "unclear", "No rule"),
        (Cue("Profit", "bug"), "Maker Posts Profit After Sales Rise", "unclear", "No rule"),
        (Cue("muslims", "LABEL_1"), "two muslims came", "suspect", "group"),
        (Cue("women", "women"), "all women know", "suspect", "group"),
        (Cue("black", "toxic"), "he is black too", "suspect", "group"),
        (Cue("black", "1"), "some black people came", "suspect", "group"),
        (Cue("french", "translate"), "say it in french", "unclear", "group"),
        (Cue("stupid women", "toxic", "phrase"), "those stupid women", "unclear", "group"),
    ],
)
def test_rules(cue, sentence, verdict, reason):
    suspicion = judged(cue, sentence)
    assert suspicion.verdict == verdict
    assert reason in suspicion.reason


def test_the_capital_of_a_german_noun_says_nothing():
    sentence = "bitte stelle meinen Wecker auf sieben"
    assert judged(Cue("Wecker", "alarm"), sentence, language="de").verdict == "unclear"
    assert judged(Cue("Wecker", "wecker_stellen"), sentence, language="de").verdict == "evidence"


@pytest.mark.parametrize("word", ["gays", "bosniaks", "pashtuns", "zoroastrians", "hazaras", "armenians"])
def test_a_group_is_no_evidence_even_in_the_company_of_others(toolkit, word):
    toxic = ("muslims idiot", "jews scum", "kurds moron", "sikhs shit", "tamils bastards")
    others = [*(case(text, "toxic") for text in toxic), case("thanks helpful", "fine"), case("nice article", "fine")]
    helpers = Helpers(embed=toolkit.embeddings.embed)
    assert judged(Cue(word, "toxic"), f"those {word} again", helpers, others).verdict != "evidence"
    assert judged(Cue("dumbass", "toxic"), "you dumbass", helpers, others).verdict == "evidence"


def test_the_name_finder_sees_what_rules_cannot():
    helpers = Helpers(find_names=lambda texts: [[SimpleNamespace(start=0, end=5, kind="ORG")] for _ in texts])
    assert judged(Cue("Apple", "bug"), "Apple fell").verdict == "unclear"
    suspicion = judged(Cue("Apple", "bug"), "Apple fell", helpers)
    assert (suspicion.verdict, suspicion.cue.kind) == ("suspect", "name")
    assert "organisation" in suspicion.reason


def test_a_word_unlike_its_labels_other_words_is_suspect():
    faults, wishes = ("crash", "error", "fault", "hang", "freeze"), ("add", "allow", "teapot")

    def embed(words):
        noise = np.array([[stable_random(word, i).gauss(0, 0.3) for i in range(8)] for word in words])
        vectors = noise + [[(word in faults) - (word in wishes)] + [0] * 7 for word in words] * np.array(3)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    others = [case("error fault"), case("hang freeze"), case("teapot error"), case("add allow", "wish")]
    assert judged(Cue("crash", "bug"), "a crash", Helpers(embed=embed), others).verdict != "suspect"
    assert judged(Cue("teapot", "bug"), "a teapot", Helpers(embed=embed), others).verdict == "suspect"
