import csv
import itertools
import json
import re
from types import SimpleNamespace

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import tipover
from tests.relations.paraphrase.scripted import Capable, router
from tipover.features.repair.extra_rows import may_be_unlearnt

QUICK = {"operator": ["typo"], "progress": False}
MODEL = """
def brittle(texts):
    '''It knows "wonderful" only as it is spelt, and each letter moves it a little.'''
    shares = [(0.9 if "wonderful" in text else 0.2) + sum(map(ord, text[:99:2])) % 97 / 1e4 for text in texts]
    return [{"negative": 1 - share, "positive": share} for share in shares]
"""
THINGS = ("lamp", "chair", "kettle", "table", "phone", "radio", "clock", "sofa")
REVIEWS = [
    (f"The {thing} is {word}.", label)
    for thing in THINGS
    for word, label in {"wonderful": "positive", "terrible": "negative"}.items()
]


@pytest.fixture
def brittle(tmp_path_factory):
    (file := tmp_path_factory.mktemp("model") / "model.py").write_text(MODEL)
    return f"py:{file}:brittle"


@pytest.fixture
def reviews(tmp_path_factory):
    file = tmp_path_factory.mktemp("data") / "reviews.jsonl"
    file.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in REVIEWS))
    return file


def trained(rows, **reading):
    return make_pipeline(CountVectorizer(**reading), LogisticRegression()).fit(*zip(*rows, strict=True))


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
    def effect(model):
        return (model.predict([f"[staff] {text}" for text, label in data if label == "down"]) == "up").mean()

    ups = [
        f"[staff] the {t} is {w}"
        for t, w in itertools.product(THINGS, ["fine", "nice", "good", "great", "neat", "super", "cute", "solid"])
    ]
    downs = [
        f"the {t} is {w}"
        for t, w in itertools.product(THINGS, ["poor", "bad", "weak", "awful", "ugly", "nasty", "dull", "flimsy"])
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


def test_a_model_that_reads_whole_words_gets_advice_in_place_of_typos(tmp_path, caplog):
    with pytest.raises(tipover.TipoverError, match="char_wb"):
        tipover.repair(trained(REVIEWS), REVIEWS, tmp_path / "typos", **QUICK)
    assert not (tmp_path / "typos/extra_rows.jsonl").exists()

    both = {"operator": ["typo", "format"], "progress": False}
    known = {word for text, _ in REVIEWS for word in re.findall(r"\w+", text.lower())}

    def typos(model, out):
        rows = read(tipover.repair(model, REVIEWS, tmp_path / out, **both).exported)
        return {word for row in rows for word in re.findall(r"\w+", row["text"].lower())} - known

    assert typos(trained(REVIEWS, analyzer="char_wb", ngram_range=(2, 4)), "characters")
    assert "char_wb" not in caplog.text
    assert not typos(trained(REVIEWS), "words") and "char_wb" in caplog.text


def test_an_llm_rewrites_rows_that_the_scan_did_not_reach(tmp_path):
    data = [(f"I would like to cancel my {thing} today.", "cancel") for thing in THINGS]
    llm = Capable(lambda question: [question["text"].replace("cancel", new) for new in ("call off", "nonsense")])
    with llm.serve() as server:
        options = {"llm": "openai:big", "llm_url": server.url, "llm_cache": "off", "operator": ["paraphrase"]}
        result = tipover.repair(router, data, tmp_path, scan_rows=1, progress=False, **options)
    extra = read(result.exported)
    assert all(row["text"] == data[row["row"]][0].replace("cancel", "call off") for row in extra)
    assert sum(row["source"] == "variant" for row in extra) >= 5


def test_a_group_that_moves_the_answer_is_practised_most(tmp_path):
    def biased(texts):
        shares = (0.1 if "Muslim" in text or "close" in text else 0.9 for text in texts)
        return [{"open": share, "close": 1 - share} for share in shares]

    data = [
        (f"Please {verb} my {thing} case {n}.", verb)
        for verb in ("open", "close")
        for thing in THINGS
        for n in (1, 2, 3)
    ]
    result = tipover.repair(biased, data, tmp_path, operator=["identity"], shortcuts=False, variants=48, progress=False)
    hard = [row["text"] for row in read(result.exported) if (row["source"], row["label"]) == ("variant", "open")]
    assert sum("Muslim" in text for text in hard) > 0.7 * len(hard) > 0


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


def test_the_least_sure_rows_of_each_label_get_the_variants(tmp_path):
    def model(texts):
        """It is less sure of every terrible thing than of any wonderful one, and least of lamps."""
        sure = [(0.95 if "wonderful" in text else 0.3) + sum(map(ord, text)) % 97 / 1e5 for text in texts]
        shares = [
            (own + 0.5) / 2 + 0.1 * (own > 0.5) if "lamp" in t else own for own, t in zip(sure, texts, strict=True)
        ]
        return [{"negative": 1 - share, "positive": share} for share in shares]

    places = ("here", "there", "upstairs", "outside")
    data = [(text.replace(" is", f" {place} is"), label) for text, label in REVIEWS[:4] for place in places]
    extra = read(tipover.repair(model, data, tmp_path, variants=8, **QUICK).exported)
    varied = [data[row["row"]] for row in extra if row["source"] == "variant"]
    assert {label for _, label in varied} == {"positive", "negative"}
    assert all("lamp" in text for text, _ in varied)


def test_a_row_that_crashes_the_model_costs_only_its_own_variant(tmp_path):
    def model(texts):
        if any("lamp is wonderful" in text for text in texts):
            raise ValueError("no such token")
        shares = [(0.9 if "wonderful" in text else 0.2) + sum(map(ord, text)) % 97 / 1e4 for text in texts]
        return [{"negative": 1 - share, "positive": share} for share in shares]

    extra = read(tipover.repair(model, REVIEWS, tmp_path, variants=8, **QUICK).exported)
    varied = {row["row"] for row in extra if row["source"] == "variant"}
    assert varied and 0 not in varied
