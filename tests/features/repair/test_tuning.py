import pytest

import tipover
from tests.models import tiny
from tipover.core.errors import DataError, ModelError
from tipover.features.repair.tuning import fine_tune
from tipover.features.train.options import Recipe
from tipover.features.train.starting import from_classifier
from tipover.models.options import ModelOptions

RECIPE = Recipe(epochs=4, learning_rate=0.005, batch_size=8)
EXACT = ModelOptions(precision="exact")


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"labels": ["good", "other", "bad"]}, {"good": "good", "bad": "bad"}),
        ({"labels": ["good"]}, {"good": "good", "bad": "not good"}),
        ({"labels": ["a", "b"], "problem_type": "multi_label_classification"}, {"good": "a + b", "bad": "(none)"}),
    ],
)
def test_a_head_and_its_labels_are_kept(reviews, tmp_path, settings, names):
    old = tiny.save(tmp_path / "old", *tiny.make("bert", **settings))
    before = tiny.load(old).fingerprint()
    fine_tune(str(old), [(text, names[label]) for text, label in reviews], tmp_path / "new", RECIPE, EXACT)

    new = tipover.load_model(tmp_path / "new")
    assert new.labels == tiny.load(old).labels
    assert [a.label for a in new.answer(["The lamp is good", "The lamp is bad"])] == [names["good"], names["bad"]]
    assert tiny.load(old).fingerprint() == before


def test_a_prompt_is_kept(zoo, tmp_path):
    options = ModelOptions(template=tiny.PROMPT["template"], labels=tuple(tiny.PROMPT["labels"]))
    fit = fine_tune(str(zoo.folder("qwen2-lm")), [("Fine", "fine")], tmp_path / "new", Recipe(steps=3), options)

    new = tipover.load_model(tmp_path / "new")
    assert (fit.steps, new.template, new.labels) == (3, options.template, options.labels)


def test_the_loss_falls_on_the_label_and_end_token_only(zoo):
    options = ModelOptions(template=tiny.PROMPT["template"], labels=tuple(tiny.PROMPT["labels"]))
    learner = from_classifier(str(zoo.folder("gpt2-lm")), options)
    batch = learner.collate(learner.encode([("Fine", "fine"), (tiny.LONG_TEXT, "very bad")]))

    taught = [learner.classifier.tokenizer.decode(row[row >= 0]) for row in batch["labels"]]
    assert taught == [" fine</s>", " very bad</s>"]
    assert batch["input_ids"].shape[1] <= tiny.LIMIT


def test_what_cannot_be_trained_is_refused(zoo, tmp_path):
    with pytest.raises(DataError, match="no label 'nice'"):
        fine_tune(str(zoo.folder("bert")), [("Fine", "nice")], tmp_path / "new", RECIPE)
    with pytest.raises(ModelError, match="can't be trained"):
        fine_tune(str(zoo.folder("nli")), [("Fine", "a")], tmp_path / "new", RECIPE, ModelOptions(labels=("a", "b")))
    assert not list(tmp_path.iterdir())
