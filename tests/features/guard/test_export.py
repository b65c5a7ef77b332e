import csv
import itertools
import json
from types import SimpleNamespace

import pytest

import tipover
from tipover.features.repair.extra_rows import may_be_unlearnt
from tipover.features.repair.rounds import Round, best_round

QUICK = {"operator": ["typo"], "progress": False}


def read(path):
    if path.suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(path).to_pylist()
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))


def test_a_model_that_cannot_be_trained_gets_rows(cli, brittle, reviews, tmp_path):
    result = cli("repair", brittle, reviews, "--out", tmp_path, "--operator", "typo")
    assert result.status == 0 and "extra_rows.jsonl" in result.out
    data, extra = read(reviews), read(tmp_path / "extra_rows.jsonl")
    assert len({row["text"] for row in extra}) == len(extra) > len(data)
    assert all(row["label"] == data[row["row"]]["label"] and row["text"] != data[row["row"]]["text"] for row in extra)
    # A slip in the adjective is the hardest, though the noun is as likely to be drawn.
    hard = [
        "wonderful" not in r["text"]
        for r in extra
        if r["source"] == "variant" and "wonderful" in data[r["row"]]["text"]
    ]
    assert sum(hard) > 0.85 * len(hard) > 0


def test_variants_must_pass_the_gate(brittle, reviews, tmp_path):
    def keeps_the_lamp(original, variant):
        return "lamp" in variant

    result = tipover.repair(brittle, reviews, tmp_path, check=[keeps_the_lamp], **QUICK)
    assert all("lamp" in row["text"] for row in read(result.exported))


def test_the_formats_agree_and_csv_holds_no_formula(brittle, tmp_path):
    data = [("=1+1 wonderful lamp", "+1"), ("@all a terrible lamp", "-1")]
    options = QUICK | {"label_map": {"+1": "positive", "-1": "negative"}}
    files = [tmp_path / f"extra.{suffix}" for suffix in ("jsonl", "parquet", "csv")]
    exact, parquet, guarded = (
        read(tipover.repair(brittle, data, tmp_path / "out", export=f, **options).exported) for f in files
    )
    assert parquet == exact
    assert [(row["text"], row["label"]) for row in guarded] == [("'" + row["text"], row["label"]) for row in exact]


def test_retraining_on_the_counterexamples_removes_a_shortcut(tmp_path):
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    def trained(rows):
        return make_pipeline(CountVectorizer(), LogisticRegression()).fit(*zip(*rows, strict=True))

    def effect(model):
        return (model.predict([f"[staff] {text}" for text, label in data if label == "down"]) == "up").mean()

    things = ["lamp", "chair", "kettle", "table", "phone", "radio", "clock", "sofa"]
    ups = [
        f"[staff] the {t} is {w}"
        for t, w in itertools.product(things, ["fine", "nice", "good", "great", "neat", "super", "cute", "solid"])
    ]
    downs = [
        f"the {t} is {w}"
        for t, w in itertools.product(things, ["poor", "bad", "weak", "awful", "ugly", "nasty", "dull", "flimsy"])
    ]
    data = [(text, "up") for text in ups] + [(text, "down") for text in downs]
    planted = trained(data)
    extra = read(tipover.repair(planted, data, tmp_path / "repair", variants=0, **QUICK).exported)
    repaired = trained(data + [(row["text"], row["label"]) for row in extra])
    assert effect(planted) > 0.9 and effect(repaired) < 0.1
    assert all(repaired.predict([text for text, _ in data]) == [label for _, label in data])

    comparison = tipover.compare(planted, repaired, data, **QUICK)
    assert [(s.cue, s.change) for s in comparison.shortcuts if s.suspect] == [("[staff]", "lost")]
    backwards = tipover.compare(repaired, planted, data, **QUICK)
    assert [(s.cue, s.change) for s in backwards.shortcuts if s.suspect] == [("[staff]", "gained")]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--export", "rows.txt"], "names no format"),
        (["--no-label"], "needs labelled rows"),
        (["--rounds", "0"], "1 or more"),
    ],
)
def test_refusals(cli, brittle, reviews, tmp_path, options, complaint):
    result = cli("repair", brittle, reviews, "--out", tmp_path, *options)
    assert result.status == 2 and complaint in result.err


def test_the_best_round_keeps_its_accuracy_and_counts_shortcuts():
    def rounds(*figures):
        return [
            Round(n, 200, right, 100, failing, {"cue": effect}, {}, 0)
            for n, (right, failing, effect) in enumerate(figures)
        ]

    assert best_round(rounds((180, 50, 0), (178, 40, 0), (177, 10, 0), (180, 45, 0)), 0.01).number == 1
    assert best_round(rounds((180, 50, 0), (185, 50, 0)), 0.01).number == 0
    assert best_round(rounds((180, 50, 0.8), (180, 52, 0.05)), 0.01).number == 1


@pytest.mark.parametrize(
    ("cue", "confirmed", "suspect", "unlearnt"),
    [
        ("[ad]", True, True, True),
        ("[ad]", False, True, False),
        ("fine", True, False, False),
        ("'s not", True, True, False),
    ],
)
def test_evidence_and_negations_are_not_trained_away(cue, confirmed, suspect, unlearnt):
    assert may_be_unlearnt(SimpleNamespace(cue=cue, confirmed=confirmed, suspect=suspect)) == unlearnt
