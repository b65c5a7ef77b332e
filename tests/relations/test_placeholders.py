from random import Random
from time import process_time

import pytest

import tipover
from tipover.core.edits import apply_edits, diff_edits
from tipover.core.records import Seed, Variant
from tipover.features.repair.extra_rows import counterexamples
from tipover.features.scan.planning import make_gate
from tipover.features.shortcuts.controls import control_spans
from tipover.features.shortcuts.cues import insert_cue, remove_cue
from tipover.features.shortcuts.records import Cue
from tipover.lang.en import ENGLISH
from tipover.lang.protect import Protection
from tipover.relations.format.habits import Format
from tipover.relations.injection.inject import Aside
from tipover.relations.typo.slips import Typo

TOKENS = [
    *("{{ first name }}", "{{{body}}}", "{parcel}", "${account}", "#{amount}", "{% endblock %}", "<%= member %>"),
    *("{count, plural, one {lamp} other {lamps}}", "%(client)s", "%1$s", "%SURNAME%", "%%coupon%%", "$balance"),
    *("$(branch)", "[[greeting]]", "((reference))", "*|FNAME|*", "<<Company>>", ":attribute", "[masked]", "XXXX"),
    *("[Full Name]", "&lt;DECIMAL&gt;", "****4821", "INV-2291-blue-west", "node-prod-12", "v2.4.0-beta", "KXQJWP"),
    *("+44 (20) 7946 0000 ext. 12", "192.168.0.7", "(@marlow)", "u/quietheron", "(#refunds)", ":partying-face:"),
    *(":smile::wave:", "$9.99/month", "12,50 €", "USD 40", "$5 million", "30 pounds", "£4.20p. w"),
]
FRAMES = ["The note with {} was lovely, and it is here.", "{} is a lovely thing to see.", "It was lovely to get {}"]


@pytest.mark.parametrize("token", TOKENS)
def test_no_rule_edits_a_placeholder_and_the_prose_around_it_stays_free(aim, variants, token):
    for text in (frame.format(token) for frame in FRAMES):
        found = [variant for operator in (Format(), Typo(), Aside()) for variant in variants(operator, aim(text))]
        assert [variant for variant in found if token not in variant] == []
        assert any("lovely" not in variant.lower() for variant in found)


@pytest.mark.parametrize(
    "text",
    [
        "A 90-minute, 21st-century take on the mid-1980s: 50% off, and worth it.",
        "[Question] Note: it fails (twice), and he said:no. Why? 3 of 10 do.",
        "Saving fails [Android]",
        "Il a dit «Bonjour» à 8 heures.",
    ],
)
def test_prose_is_not_protected(text):
    assert Protection(())(text) == ()


@pytest.mark.parametrize("token", TOKENS)
def test_a_probe_neither_goes_into_a_placeholder_nor_cuts_one(token):
    text = f"Send {token} on"
    cues = [Cue("teapot", "x"), Cue("!!", "x", "format")]
    for random in map(Random, range(20)):
        assert all(token in apply_edits(text, [insert_cue(text, cue, random)]) for cue in cues)
        for start, end in control_spans(text, [(0, 4)], random, len(text)):
            assert text[start:end] == "on" or text[start:end] == token.strip("()")


def test_a_cue_is_taken_out_whole_or_not_at_all():
    assert remove_cue("Dear {{client}}, the client left", Cue("client", "x")) == ()
    assert remove_cue("It costs $40", Cue("$", "x", "format")) == ()
    assert apply_edits("Ask @desk now", remove_cue("Ask @desk now", Cue("@desk", "x", "tag"))) == "Ask now"


def test_counterexamples_keep_their_placeholders():
    seeds = [Seed(row, f"Dear {{{{ client {row} name }}}} hello", label="xy"[row % 2]) for row in range(40)]
    for cue in (Cue("teapot", "x"), Cue("client", "x")):
        rows = list(counterexamples(cue, seeds, [100] * 40, 40))
        assert all(f"{{{{ client {row.row} name }}}}" in row.text != seeds[row.row].text for row in rows)
        assert bool(rows) == (cue.text == "teapot")


def test_the_gate_refuses_a_slip_in_a_placeholder(toolkit):
    text = "Hello {{member}}, your parcel is late."
    texts = (text.replace("member", "memebr"), text.replace("member", "Member"), text.replace("parcel", "pacrel"))
    judged = make_gate({}, toolkit).judge(
        [Variant(text, diff_edits(text, variant), language=ENGLISH) for variant in texts]
    )
    assert [judgement.reason for judgement in judged] == ["a placeholder, id or price changed"] * 2 + [""]


def test_a_model_that_reads_only_placeholders_has_no_failure():
    rows = [{"text": f"Kindly check {token} before noon.", "label": "kept"} for token in TOKENS]

    def model(texts):
        return ["kept" if any(token in text for token in TOKENS) else "lost" for text in texts]

    run = tipover.scan(model, rows, operator=["typo", "format"], language="en", shortcuts=False, progress=False)
    assert run.summary["variants"] > 10 * len(rows)
    assert [failure.variant for failure in run.failures] == []


@pytest.mark.parametrize("piece", ["{", "{{a}", "1 ", "1,", "a-", "[a ", "<%", "%%a", "a@"])
def test_the_cost_grows_with_the_text_and_no_faster(piece):
    started = process_time()
    Protection(())(piece * 10_000)
    assert process_time() - started < 2
