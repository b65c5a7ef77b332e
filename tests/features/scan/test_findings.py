"""Causes and their order, in runs whose failures are known."""

import re

import pytest

from tests.features.scan import toys
from tipover.engine.store import open_store
from tipover.features.scan.findings import read_findings

THINGS = ("table", "dinner", "lunch", "party", "supper", "brunch", "banquet", "picnic", "buffet")
DAYS = ("2", "3", "4", "5")


def findings_of(run):
    with open_store(run.folder) as store:
        return read_findings(store, run.failures)


def router(words, otherwise, lead=lambda text: 0.99):
    """The label of the first of `words` that a text holds."""
    labels = [*dict.fromkeys([*words.values(), otherwise])]

    def model(texts):
        given = [next((label for word, label in words.items() if word in text), otherwise) for text in texts]
        return [
            {label: lead(text) if label == own else (1 - lead(text)) / (len(labels) - 1) for label in labels}
            for text, own in zip(texts, given, strict=True)
        ]

    return model


@pytest.mark.parametrize(("word", "frame", "language"), [("cancel", "{} my {}", "en"), ("отмените", "{} мой {}", "ru")])
def test_a_label_that_hangs_on_a_word_is_named_with_its_rows_and_where_they_go(word, frame, language):
    rows = [(frame.format(word, thing), "undo") for thing in THINGS] + [
        ("no 1 thanks", "undo"),
        ("no 2 thanks", "undo"),
    ]
    rows += [(frame.format(word[::-1], thing), "book") for thing in THINGS]
    run = toys.scan(router({word: "undo", "no ": "undo"}, "book"), rows, operator="typo", language=language)
    found = {finding.kind: finding for finding in findings_of(run)}
    assert found["word"].title == f"“undo” hangs on “{word}”"
    assert re.search("breaks 9 of (the|its) 9 .*, and they go to “book”", found["word"].detail)
    assert "pair" not in found, "With two labels, every flip goes to the other."
    assert found["slice"].weight <= found["word"].weight == 9


def test_a_word_that_breaks_few_of_the_rows_that_hold_it_is_no_cause():
    rows = [(f"cancel {thing} at {day}", "undo") for thing in THINGS for day in DAYS]
    spared = dict.fromkeys(THINGS[1:], "undo")
    run = toys.scan(router({"cancel": "undo", **spared}, "book"), rows, operator="typo")
    assert [(finding.kind, finding.seeds) for finding in findings_of(run)] == [("relation", 4)]


def test_a_habit_is_named_and_a_sure_answer_outweighs_a_close_call():
    def model(texts):
        broken = [
            (text.isupper() and "sure" in text.lower()) or ("close" in text and "," not in text) for text in texts
        ]
        shares = [
            0.1 if own else 0.55 if "close" in text.lower() else 0.99 for text, own in zip(texts, broken, strict=True)
        ]
        return [{"yes": share, "no": 1 - share} for share in shares]

    rows = [(f"sure, a {thing}", "yes") for thing in THINGS[:5]] + [
        (f"close, one {thing}", "yes") for thing in THINGS[:7]
    ]
    found = findings_of(toys.scan(model, rows, operator="format"))
    assert [(own.title, own.reach) for own in found[:2]] == [
        ("Capital letters change the answer", "5 seeds, 5 of them sure"),
        ("Punctuation changes the answer", "7 seeds, 0 of them sure"),
    ]


def test_a_pair_is_confused_only_beyond_where_all_labels_go():
    """Each row has a word of its own, so that no word is a cause."""
    words = {f"{thing}{end}": f"label {end}" for thing in THINGS for end in ("ish", "like", "less", "ward")}
    rows = [(f"{word} {7 if label == 'label ish' else 1}", label) for word, label in words.items()]
    found = findings_of(toys.scan(router(words | {"7": "twin"}, "rest"), rows, operator="typo"))
    assert [(own.title, own.seeds) for own in found if own.kind != "relation"] == [
        ("“label ish” is confused with “twin”", 9)
    ]
