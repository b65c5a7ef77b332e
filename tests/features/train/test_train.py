import json

import numpy as np
import pytest

import tipover
from tests.models import tiny
from tipover.core.errors import DataError, ModelError, OptionError, RunError

QUICK = {"learning_rate": 0.01, "epochs": 4, "batch_size": 8, "precision": "exact", "progress": False}


@pytest.mark.parametrize(
    ("base", "generative"),
    [("distilbert", False), ("nli", False), ("qwen2-lm", False), ("gpt2-lm", True), ("t5-lm", True)],
)
def test_each_kind_learns_and_is_scanned_with_no_options(reviews, tmp_path, base, generative):
    options = QUICK | (
        {"generative": True, "template": "{text}:", "learning_rate": 0.02, "epochs": 9, "patience": 9}
        if generative
        else {}
    )
    no_dropout = {"gpt2-lm": {"resid_pdrop": 0, "embd_pdrop": 0, "attn_pdrop": 0}, "t5-lm": {"dropout_rate": 0.0}}
    body = tiny.save(tmp_path / "body", *tiny.make(base, **no_dropout.get(base, {})))
    rows = [*reviews, *((f"Was <s>{n}</s> now good", "good") for n in range(4))]
    training = tipover.train(body, rows, tmp_path / "model", **options)

    assert training.summary["accuracy"]["holdout"]["rate"] > 0.9
    assert (training.folder / "tipover.json").exists() == generative
    assert {path.name for path in tmp_path.iterdir()} == {"body", "model", "model.private"}
    assert all(path.is_file() for path in training.folder.iterdir())
    run = tipover.scan(training.folder, training.holdout, operator=["typo"], budget=8, progress=False)
    assert run.summary["models"]["classifier"]["labels"] == ["bad", "good"]
    assert run.summary["accuracy"] == training.summary["accuracy"]["holdout"]


def test_the_command_names_labels_and_keeps_the_token_limit(cli, zoo, reviews, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("text,label\n" + "".join(f"{text},{int(label == 'good')}\n" for text, label in reviews))
    flags = ["--label-map", "0=bad,1=good", "--steps", 2, "--max-tokens", 60, "--holdout", 7, "--generative"]
    result = cli("train", zoo.folder("gpt2-lm"), data, "--out", tmp_path / "model", *flags, "--template", "{text}:")

    assert result.status == 0, result.err
    assert "Accuracy on 7 holdout rows" in result.out
    assert "loss" not in result.out
    model = tipover.load_model(tmp_path / "model")
    assert (model.labels, model.max_tokens) == (("bad", "good"), 60)


def test_it_stops_early_and_keeps_the_best_epoch(zoo, reviews, tmp_path):
    # Dev rows that contradict the training rows get worse with each epoch.
    dev = tmp_path / "dev.jsonl"
    lies = [{"text": f"I {word} it", "label": label} for word, label in (("good", "bad"), ("bad", "good"))]
    dev.write_text("".join(json.dumps(row) + "\n" for row in lies))
    options = QUICK | {"epochs": 9, "learning_rate": 0.003}
    training = tipover.train(zoo.folder("bert"), reviews, tmp_path / "model", dev=dev, **options)

    losses = training.summary["dev_losses"]
    assert len(losses) == losses.index(min(losses)) + 3 < 9
    shares = tipover.load_model(training.folder, precision="exact").predict([row["text"] for row in lies])
    assert -np.log(shares.diagonal()).mean() == pytest.approx(min(losses), abs=1e-3)


def test_a_seed_repeats_the_weights(zoo, reviews, tmp_path):
    def weights(name, seed):
        tipover.train(zoo.folder("gpt2-lm"), reviews, tmp_path / name, steps=2, seed=seed, progress=False)
        return (tmp_path / name / "model.safetensors").read_bytes()

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"generative": True}, ModelError, "can't write text"),
        ({"template": "{text}"}, OptionError, "--generative"),
        ({"no_label": True}, DataError, "two labels"),
        ({"holdout": 500}, DataError, "smaller --holdout"),
        ({"label_map": "nice=good"}, OptionError, "names nice"),
        ({"steps": 3, "epochs": 1}, OptionError, "Leave one"),
        ({"steps": 4, "learning_rate": 1e30}, ModelError, "diverged"),
    ],
)
def test_bad_input_is_told_and_leaves_nothing(zoo, reviews, tmp_path, options, error, words):
    with pytest.raises(error, match=words):
        tipover.train(zoo.folder("bert"), reviews, tmp_path / "model", progress=False, **options)
    assert not list(tmp_path.iterdir())


def test_it_never_overwrites(zoo, reviews):
    with pytest.raises(RunError, match="never overwrites"):
        tipover.train(zoo.folder("bert"), reviews, zoo.folder("bert"))
