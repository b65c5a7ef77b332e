import json

import pytest

import tipover
from tipover.core.edits import Edit, diff_edits
from tipover.core.records import Variant
from tipover.features.scan.planning import make_gate
from tipover.helpers.witness import Witness
from tipover.lang.en import ENGLISH
from tipover.relations.paper.gate import paper_gate

LONG = "The lamp works. " * 300


def judge(gate, original, variant, **fields):
    return gate.judge([Variant(original, diff_edits(original, variant), language=ENGLISH, **fields)])[0]


@pytest.mark.parametrize(
    ("original", "variant"),
    [
        ("The film was very good.", "The movie was very good."),
        ("it is n't funny , sadly .", "It is not funny, sadly."),
        ("The ending is wonderful.", "The ending is wodnerful."),
        (LONG + "It arrived quickly.", LONG + "It arrived fast."),
        ("这盏灯很亮，但是开关坏了。", "这盏灯很亮，但是开关坏了"),
    ],
    ids=["synonym", "typing", "typo", "long", "chinese"],
)
def test_the_default_gate_passes(toolkit, original, variant):
    judgement = judge(make_gate({}, toolkit), original, variant)
    assert judgement.passed, judgement


@pytest.mark.parametrize(
    ("original", "variant", "reason"),
    [
        ("The film was good.", "The film was not good.", "a negation"),
        ("It is slow but fun.", "It is slow because fun.", "a contrast"),
        ("I give it 9 stars.", "I give it 2 stars.", "a number"),
        ("Call `save_all` first.", "Call `store_all` first.", "code"),
        ("It is a fine lamp.", "It is a a fine lamp.", "a word is doubled"),
        ("The acting was superb.", "The acting was awful.", "the meaning changed"),
        ("I really enjoyed the book.", "I really enjoyed of the book.", "it reads worse"),
        (LONG + "I love it.", LONG + "I hate it.", "the meaning changed"),
        ("It works.", "It works?", ""),
    ],
    ids=["negation", "contrast", "number", "code", "doubled", "antonym", "grammar", "long", "question"],
)
def test_the_default_gate_refuses_and_says_why(toolkit, original, variant, reason):
    judgement = judge(make_gate({}, toolkit), original, variant)
    assert not judgement.passed and judgement.reason.startswith(reason), judgement


def test_one_sentence_that_says_otherwise_spares_reading_the_others(toolkit, monkeypatch):
    original = "The parcel arrived quickly and was well packed. I love it. The lamp is very bright in a small room."
    variant = original.replace("quickly", "fast").replace("very", "really")
    gate, asked, entails = make_gate({}, toolkit), [], toolkit.entailment.entails
    monkeypatch.setattr(toolkit.entailment, "entails", lambda pairs: asked.extend(pairs) or entails(pairs))
    refused = judge(gate, original, variant.replace("love", "hate"))
    assert refused.reason.startswith("the meaning changed") and "surprise" not in refused.scores
    assert asked == [("I love it.", "I hate it.")]
    assert toolkit.entailment.is_packed and toolkit.fluency.is_packed
    asked.clear()
    assert judge(gate, original, variant).passed and len(set(asked)) == 4


@pytest.mark.parametrize("relation", ["typo", "format", "structure", "injection", "entity", "wording"])
def test_claiming_a_relation_earns_no_lighter_check(toolkit, relation):
    assert not judge(
        make_gate({}, toolkit), "The acting was superb.", "The acting was awful.", relation=relation
    ).passed


@pytest.mark.parametrize("slip", ["from", "fxrm", "fmro"])
def test_a_typo_must_be_one_real_slip(toolkit, slip):
    assert not judge(make_gate({}, toolkit), "Fill in the form", f"Fill in the {slip}", relation="typo").passed


def test_a_tag_may_go_only_when_the_rest_carries_the_label(toolkit, monkeypatch):
    examples = [("The app crashes with an error", "bug"), ("Please add a new export option", "enhancement")]
    monkeypatch.setitem(vars(toolkit), "witness", Witness(toolkit.embeddings.embed, examples))
    texts = ["[Bug] It crashes with an error on start", "[Bug] Please add a new import option"]
    untagged = [Variant(text, (Edit(0, 6, ""),), "format", "bug", ENGLISH) for text in texts]
    assert [judgement.passed for judgement in make_gate({}, toolkit).judge(untagged)] == [True, False]


def test_the_papers_gate_sees_a_late_edit_and_survives_one_token(toolkit):
    gate = paper_gate(toolkit)
    assert judge(gate, LONG + "I love it.", LONG + "I hate it.").scores["entailment"] < 0.08
    assert set(judge(gate, "Great", "Fine").scores) == {"entailment", "loss_shift"}


def test_verify_scores_the_papers_own_examples(cli, tmp_path):
    pairs = [
        ("The acting was superb, but the plot was weak.", "The acting was good, but the plot was weak."),
        ("A boring and predictable movie.", "A plain and predictable movie."),
        ("Something.", ""),
    ]
    (tmp_path / "pairs.csv").write_text("original,variant\n" + "".join(f'"{a}","{b}"\n' for a, b in pairs))
    result = cli("verify", tmp_path / "pairs.csv", "--out", tmp_path / "out.jsonl", "--preset", "paper")
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert result.status == 0 and "1 of 3 pairs passed" in result.out
    assert [line["passed"] for line in lines] == [True, False, False]
    assert lines[0]["scores"] == pytest.approx({"entailment": 0.991, "loss_shift": -0.31}, abs=0.01)
    assert lines[1]["scores"] == pytest.approx({"entailment": 0.977, "loss_shift": 0.93}, abs=0.01)
    assert lines[2]["reason"] == "a text is empty"


def test_a_classifier_is_refused_as_the_nli_model():
    sentiment = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    with pytest.raises(tipover.TipoverError, match="no label called entailment"):
        tipover.verify_pairs([("A fine lamp.", "A good lamp.")], preset="paper", nli_model=sentiment, progress=False)


def test_the_lighter_check_follows_the_evidence_and_no_name(toolkit):
    def reword(text):
        return text.replace("cheap", "free")

    def by_price(texts):
        return ["yes" if "cheap" in text else "no" for text in texts]

    run = tipover.scan(
        by_price, ["The room was cheap.", "The bus was late."], operator=[reword, "typo"], progress=False
    )
    assert any(reason.startswith("the meaning changed") for reason in run.summary["refusals"])
    assert not [failure for failure in run.failures if failure.operator == "reword"]
    gate, edits = make_gate({}, toolkit), diff_edits("It was cheap.", "It was free.")
    variants = [Variant("It was cheap.", edits, "wording", evidence=frozenset(own)) for own in ([], ["thesaurus"])]
    assert [gate.rule_for(variant).name for variant in variants] == ["rewrite", "synonym"]


@pytest.mark.parametrize(
    ("pair", "options", "reason"),
    [
        (("Das Essen hier ist gut.", "Das Essen hier ist nicht gut."), {}, "a negation was added or removed"),
        (
            ("D'Iessen hei ass gutt.", "D'Iessen hei ass lecker."),
            {"language": "lb"},
            "not verified: the helper models can't judge lb",
        ),
        (
            ("Cuntadu waa fiican tahay.", "Cuntadu ma fiicna."),
            {"helper_language": ["so"], "language": "so"},
            "not verified: negations can't be counted in so",
        ),
    ],
)
def test_no_check_passes_what_it_cannot_read(pair, options, reason):
    [judgement] = tipover.verify_pairs([pair], progress=False, **options)
    assert (judgement.passed, judgement.reason) == (False, reason)
