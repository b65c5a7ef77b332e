import json
from collections import Counter
from random import Random

import numpy as np
import pytest
import torch

import tipover
from tests.models import tiny
from tipover.core.edits import Edit, apply_edits
from tipover.core.events import no_progress
from tipover.features.repair import tuning
from tipover.features.repair.drilling import counterparts
from tipover.features.repair.drills import Drills, Material
from tipover.features.repair.leaning import find_leanings
from tipover.features.repair.pieces import blend_pieces
from tipover.features.repair.tuning import drill_copy, fine_tune
from tipover.features.train.options import Recipe
from tipover.features.train.starting import from_classifier
from tipover.lang.en import ENGLISH
from tipover.lang.registry import language_pack
from tipover.lang.spelling import slips, typos
from tipover.models.options import ModelOptions

EXACT = ModelOptions(precision="exact")
LABELS = {"sturdy": "good", "cracked": "bad"}
ROWS = [
    (f"{start} {thing} is {word}", label)
    for start in ("The", "A", "This")
    for thing in ("lid", "lamp", "chair", "price")
    for word, label in LABELS.items()
]


def drills(relations=("typo",), rows=ROWS, protected=()):
    return Drills([Material(text, label, ENGLISH, protected) for text, label in rows], relations)


def swaps(source):
    lines = [source.draw(Random(seed)) for seed in range(40)]
    return [(line.text[edit.start : edit.end], edit.replacement) for line in lines for edit in line.edits]


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drilling")
    blank = tiny.save(folder / "blank", *tiny.make("distilbert", num_hidden_layers=4, initializer_range=0.05))
    fine_tune(str(blank), ROWS, folder / "learnt", Recipe(steps=60, learning_rate=0.002), EXACT)
    return str(folder / "learnt")


def test_drills_slip_in_the_words_that_the_model_leans_on(learnt):
    def share_of_labels():
        made = swaps(source)
        assert all(new in slips(old, ENGLISH) for old, new in made)
        return np.mean([old in LABELS for old, _ in made])

    source, learner = drills(), from_classifier(learnt, EXACT)
    assert share_of_labels() < 0.7
    leanings = find_leanings(learner, learner.model, source.texts, 1000, 0, no_progress)
    source.weigh(leanings.tokens)
    assert share_of_labels() > 0.9
    assert (
        len(leanings.tokens)
        == len(ROWS)
        > len(find_leanings(learner, learner.model, source.texts, 20, 0, no_progress).tokens)
    )


def test_a_word_of_rows_that_were_not_read_counts_as_an_average_one():
    source = drills(rows=[("sturdy chair", "good"), ("cracked", "bad")])
    source.weigh({0: [((0, 0), 5.0), ((0, 3), 0.2), ((3, 6), 0.2), ((7, 12), 0.0)]})
    weights = {word: weight for word, weight, _ in source.typos()}
    assert weights["sturdy"] / weights["cracked"] == pytest.approx(2.2 / 1.2)
    assert weights["chair"] / weights["cracked"] == pytest.approx(0.2 / 1.2)


def test_a_words_slips_are_drawn_in_turn():
    counts = Counter(new for _, new in swaps(drills(rows=[("cracked", "bad")])))
    assert set(counts) == set(typos("cracked", "cracked", ENGLISH, Random(0)))
    assert max(counts.values()) <= 2 * (min(counts.values()) + 1)


def test_drills_hold_idioms_and_stress():
    made = swaps(drills(["wording", "format"], [("dull", "bad")]))
    assert {"nothing if not dull", "far from exciting", "*dull*", "DULL"} <= {new for _, new in made}


def test_drills_keep_to_the_relations_and_leave_negations_and_protected_words():
    rows = [("Sadly dull, never fine", "bad"), ("Truly great, always", "good")]
    made = swaps(drills(["wording"], rows, protected=((0, 5),)))
    assert ("dull", "boring") in made and not any(new in slips(old, ENGLISH) for old, new in made)
    assert not {"Sadly", "Truly", "never"} & {old for old, _ in made}
    assert not drills(["format"]) and not drills(rows=[("a is 42", "good")])


@pytest.mark.parametrize(
    ("code", "text", "swap"),
    [("de", "Die Überweisung fehlt", ("Überweisung", "Ueberweisung")), ("ru", "Это хорошо", ("хорошо", "хоршо"))],
)
def test_drills_have_the_slips_of_the_rows_language(code, text, swap):
    made = Drills([Material(text, "bad", language_pack(code), ())], ["typo"])
    assert swap in {(word, slip) for word, _, own in made.typos() for slip in own}


def test_a_piece_moves_towards_the_word_that_is_mistyped_into_it():
    tokenizer = tiny.make_tokenizer("distilbert")
    table, place = torch.eye(len(tokenizer)), tokenizer.convert_tokens_to_ids
    blend_pieces(table, tokenizer, drills())
    # Only a slip of "sturdy" has many a y, and no slip has a digit.
    assert table[place("##y")].argmax() == place("sturdy") and table[place("##k")].argmax() == place("cracked")
    assert table[place("7"), place("7")] == table[place("lamp"), place("lamp")] == 1
    assert torch.allclose(table.sum(1), torch.ones(len(table)), atol=1e-5)


def test_each_token_stands_for_its_place_in_the_original():
    edits = (Edit(2, 6, "duull"),)
    assert apply_edits("a dull film", edits) == "a duull film"
    original, edited = [(0, 0), (0, 1), (2, 6), (7, 11), (0, 0)], [(0, 0), (0, 1), (2, 4), (4, 7), (8, 12), (0, 0)]
    assert counterparts(original, edited, edits) == [
        ([0], False), ([1], False), ([2], True), ([2], True), ([3], False), ([4], False),
    ]  # fmt: skip


def test_a_drilled_model_reads_past_slips_with_its_upper_layers_untouched(learnt, tmp_path):
    assert drill_copy(learnt, drills(), tmp_path / "new", 80, EXACT)
    old, new = tiny.load(learnt), tiny.load(tmp_path / "new")
    slipped = [(f"The lid is {slip}", label) for word, label in LABELS.items() for slip in slips(word, ENGLISH)]

    def accuracy(model, rows):
        return np.mean(
            [a.label == label for a, (_, label) in zip(model.answer([t for t, _ in rows]), rows, strict=True)]
        )

    assert accuracy(old, slipped) < 0.7 and accuracy(new, slipped) > 0.9 and accuracy(new, ROWS) == 1
    before = old.model.state_dict()
    changed = [name for name, weight in new.model.state_dict().items() if not weight.equal(before[name])]
    assert changed and all("word_embeddings" in name or ".layer.0." in name for name in changed)


@pytest.mark.parametrize("family", ["bert", "roberta", "gpt2", "qwen2", "bart"])
def test_any_single_stack_can_be_drilled_in_bfloat16(family, tmp_path, monkeypatch):
    monkeypatch.setattr("tipover.features.repair.drilling.fastest_arithmetic", lambda device: "bfloat16")
    layers = {} if family == "bart" else {"num_hidden_layers": 4}
    old = tiny.save(tmp_path / "old", *tiny.make(family, **layers))
    assert drill_copy(str(old), drills(), tmp_path / "new", 2) == (family != "bart")
    if family != "bart":
        assert tiny.load(tmp_path / "new").fingerprint() != tiny.load(old).fingerprint()
        assert np.isfinite(tiny.load(tmp_path / "new").logits(tiny.TEXTS)).all()


def test_a_drill_that_costs_accuracy_is_not_built_on(learnt, tmp_path, monkeypatch, caplog):
    def ruin(learner, *_, **__):
        learner.model.classifier.bias.data[0] += 1000

    sources, real = [], tuning.fine_tune
    monkeypatch.setattr(tuning, "drill", ruin)
    monkeypatch.setattr(tuning, "fine_tune", lambda *a, **k: sources.append(a[0]) or real(*a, **k))
    options = {"operator": ["typo"], "rounds": 2, "variants": 16, "steps": 1, "precision": "exact", "progress": False}
    result = tipover.repair(learnt, ROWS, tmp_path, **options)
    assert sources == [str(result.work / "rounds/1/drilled"), learnt] and "lost accuracy" in caplog.text
    assert [each.steps for each in result.rounds] == [0, 5, 1] and result.kept != 1
    assert json.loads((tmp_path / "repair.json").read_text())["drill_steps"] == 4
    assert tipover.repair(learnt, ROWS, tmp_path, **options) == result and len(sources) == 2
    assert "by heart" in caplog.text
    tipover.repair(learnt, ROWS, tmp_path, max_accuracy_loss=0.2, **options)
    assert json.loads((tmp_path / "repair.json").read_text())["settings"]["max_accuracy_loss"] == 0.2
    assert len(sources) == 2
