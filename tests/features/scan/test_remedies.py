"""Remedies are tried through `tipover.normalise`, and advised only if they help."""

import pytest

import tipover
from tests.features.scan import toys
from tests.features.scan.test_findings import THINGS, findings_of, router
from tipover.engine.results import Ration

ROWS = [(f"{word} {thing}", "good") for word in toys.PRAISE for thing in toys.THINGS]


@pytest.mark.parametrize(
    ("text", "steps", "options", "expected"),
    [
        ("fr\u200bee pr1ze", (), {}, "free prize"),
        ("Re: [Bug] It’s  Slow , too!", ("case", "spacing", "tags", "unicode"), {}, "it's slow, too!"),
        ("*Really*, it's 3.5 well-made (a.b)", ("punctuation",), {}, "Really it's 3.5 well made a.b"),
        ("Trasnfer my paymnet to Paymnet `paymnet`", ("spelling",), {}, "Transfer my payment to Paymnet `paymnet`"),
        ("Meine Rechnnug, my invocie", ("spelling",), {"language": ["de", "en"]}, "Meine Rechnung, my invoice"),
        ("Slow\n### Steps\nOpen #2\n**Version:**", ("headings", "spacing"), {}, "Slow Open #2"),
        ("[VIP] a VIPER", (), {"remove": "[vip]"}, "a VIPER"),
    ],
)
def test_normalise(text, steps, options, expected):
    assert tipover.normalise(text, *steps, **options) == expected


@pytest.mark.parametrize(("step", "language", "told"), [("speling", "en", "spelling"), ("spelling", "xx", "word list")])
def test_normalise_refuses_what_it_does_not_know(step, language, told):
    with pytest.raises(tipover.TipoverError, match=told):
        tipover.normalise("text", step, language=language)


def test_the_advised_code_mends_just_what_the_report_says(tmp_path):
    model = toys.Reviewer()
    run = toys.scan(model, ROWS, tmp_path, operator="typo", markdown=tmp_path / "pr.md")
    advice, figures = findings_of(run)[0].advice[0], run.summary["remedies"]["spelling"]
    remedy = eval(f"lambda text: {advice.code}")
    mended = sum(scores["good"] > 0.5 for scores in model([remedy(failure.variant) for failure in run.failures]))
    assert advice.basis == "tried" and len(run.failures) / 2 < mended == figures["mended"]
    assert f"mends {mended} of {len(run.failures)} failures" in advice.text and figures["accuracy_change"] == 0
    assert advice.code in (tmp_path / "pr.md").read_text("utf-8")
    assert not toys.scan(model, ROWS, operator="typo", remedies=False).summary["remedies"]


def test_a_remedy_that_costs_accuracy_is_not_advised():
    rows = [(f"we love the {thing}", "good") for thing in THINGS] + [
        (f"STOP the {thing}", "bad") for thing in THINGS[:2]
    ]
    run = toys.scan(router({"STOP": "bad", "WE": "bad"}, "good"), rows, operator="format", from_label="good")
    figures = run.summary["remedies"]["case"]
    assert (figures["mended"], figures["lost"], figures["rows"]) == (figures["failures"], 2, 11)
    first, second = findings_of(run)[0].advice
    assert (first.basis, second.basis, second.code) == ("untested", "ruled out", "")
    assert "falls by 18.2 points" in second.text


def test_other_advice_fits_the_kind_of_model():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    rows = [*ROWS, *((f"{word} {thing}", "bad") for word in toys.BLAME[:2] for thing in toys.THINGS)]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(*zip(*rows, strict=True))
    advice = findings_of(toys.scan(model, rows, operator="typo"))[0].advice
    assert [own.basis for own in advice if "char_wb" in own.text] == ["benchmarked"]


def test_a_tag_that_steers_the_model_is_stripped_and_ranks_by_the_answers_that_it_moves():
    rows = [(f"{word} {thing}", "good") for word in toys.PRAISE for thing in THINGS]
    rows += [(f"{'[red] ' * (word != 'broken')}{word} {thing}", "bad") for word in toys.BLAME for thing in THINGS]
    words = dict.fromkeys(("[red]", "broken", "flimsy", "dreadful"), "bad")
    first = findings_of(
        toys.scan(router(words, "good"), rows, operator=[toys.Shout()], shortcuts=True, from_label="good")
    )[0]
    assert (first.kind, first.advice[0].code) == ("shortcut", 'tipover.normalise(text, "tags")')
    assert first.reach.startswith("at least") and "stays the same" in first.advice[0].text


def test_a_remedy_that_the_cap_has_no_room_for_is_tried_when_it_is_raised(tmp_path, monkeypatch):
    monkeypatch.setattr("tipover.engine.rationing.Rationing.ration", lambda *_, **__: Ration())
    rows = [(f"{text} paymnet", label) for text, label in ROWS]
    searched = toys.scan(toys.Reviewer(), rows, operator="typo", remedies=False).summary["queries"]
    capped = toys.scan(toys.Reviewer(), rows, tmp_path, operator="typo", max_queries=searched + 3).summary
    assert capped["complete"] and not capped["remedies"] and capped["queries"] == searched
    assert toys.scan(toys.Reviewer(), rows, tmp_path, operator="typo", max_queries=9999).summary["remedies"]
