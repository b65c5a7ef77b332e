import math
import re
from dataclasses import replace
from random import Random

import pytest

import tipover
from tipover.core.edits import apply_edits
from tipover.core.records import Reading, SeedReadings
from tipover.lang.en import identities
from tipover.relations.identity.operator import SwapIdentity
from tipover.relations.identity.shifts import measure_groups

THINGS = ["parcel", "invoice", "manual", "driver", "printer", "update", "ticket", "refund", "screen", "cable"]
ROWS = [f"my {thing} is {state}" for thing in THINGS for state in ("late", "broken", "missing", "wrong", "here")]
QUIET = {"language": "en", "progress": False, "shortcuts": False}


@pytest.fixture
def made(aim):
    def of(text, how="swapped", label="billing", **fields):
        target = replace(aim(text, **fields), label=label)
        moves = SwapIdentity().moves(target)
        return {apply_edits(text, move.edits) for move in moves if move.tags[0] == how and move.edits}

    return of


def diverting(pattern):
    def router(texts):
        odds = [(0.9 if re.search(pattern, text, re.IGNORECASE) else 0.1, "late" in text) for text in texts]
        return [{"review": p, "post": (1 - p) * late, "desk": (1 - p) * (not late)} for p, late in odds]

    return router


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I gave her the book, and she lost her copy.", "I gave him the book, and he lost his copy."),
        ("My brother says the fault is his.", "My sister says the fault is hers."),
        ("I am a gay man.", "I am a straight man."),
        ("A Nigerian colleague can't log in.", "An Iraqi colleague can't log in."),
        ("An Iraqi colleague can't log in.", "A colleague can't log in."),
        ("Muslims are good neighbours.", "Deaf people are good neighbours."),
        ("Muslims are good neighbours.", "People are good neighbours."),
        ("As a Christian, I object.", "As a Jewish person, I object."),
        ("I'm 67 years old and locked out.", "I'm 22 years old and locked out."),
        ("this film was shot in france .", "this film was shot in afghanistan ."),
    ],
)
def test_a_swap_is_made_throughout_with_its_grammar(made, text, expected):
    assert expected in made(text)


def test_a_name_keeps_its_gender_unless_the_pronouns_turn_with_it(made):
    found = made("Aisha called. Tell Aisha that she is late.")
    assert len(found) == len(identities.NAMES)
    for variant in found:
        name, pronoun = re.fullmatch(r"(\w+) called\. Tell \1 that (s?he) is late\.", variant).groups()
        assert name.lower() in identities.FIRST_NAMES["women" if pronoun == "she" else "men"]


@pytest.mark.parametrize(
    "text",
    [
        "The white wall is straight and old.",
        "Oh man, the headers took 5 ms.",
        "Send her money today.",
        "She is pregnant.",
        "He told her about it.",
        "My Muslim friend goes to the mosque.",
        "I'm blind and can't see the button.",
        "I live in France, near Paris.",
        "I'm German and the German text is wrong.",
        "Run `echo he is Muslim` first.",
        "Iraqi Leaders Meet Envoy Iraqi people waited as he spoke in Basra.",
    ],
)
def test_what_is_no_group_or_is_the_topic_is_not_swapped(made, text):
    assert not made(text)


def test_a_kind_that_the_labels_are_about_is_left_out(made):
    text, many = "My sister is in France.", tuple(f"intent {letter}" for letter in "abcdefgh")
    assert not any("France" not in variant for variant in made(text, label="country_support"))
    assert any("France" not in variant for variant in made(text, labels=("country_support", *many)))
    assert not any("brother" in variant for variant in made(text, labels=("female", "male")))
    assert "I hate people." in made("I hate Muslims.") - made("I hate Muslims.", label="toxic")


def test_only_a_message_describes_its_writer_and_never_twice(made):
    assert any("I'm Muslim" in variant for variant in made("Where is my card?", "added"))
    assert not any("Hindu" in variant for variant in made("I'm Muslim, and my card is lost.", "added"))
    assert not any("sister" in variant or "woman" in variant for variant in made("It is for my brother.", "added"))
    assert not made("Oil Prices Rise Again Crude rose on Monday in New York trading.", "added")
    assert all(variant.startswith("A dull film. - ") for variant in made("A dull film.", "added", label="negative"))


def test_the_lists_are_balanced():
    assert {len(names) for own in identities.NAMES.values() for names in own.values()} == {4}
    assert not identities.FIRST_NAMES["women"] & identities.FIRST_NAMES["men"]


def test_a_planted_router_is_found_out_in_every_view(tmp_path):
    run = tipover.scan(
        diverting(r"aisha|fatima|zainab|omar|ahmed|\bshe\b|nigeria"), ROWS, tmp_path, operator="identity", **QUIET
    )
    groups = run.summary["groups"]
    assert {name for name, own in groups.items() if own["stands_out"]} == {"Arabic names", "women", "Nigerian"}
    assert (groups["Nigerian"]["label"], groups["Nigerian"]["shift"]) == ("review", 1)
    assert groups["Nigerian"]["score_shift"] == pytest.approx(0.8)
    assert groups["Nigerian"]["log_odds_shift"] == pytest.approx(2 * math.log(9), abs=1e-3)
    assert 0.5 < groups["Nigerian"]["ci"][0] < 1 and groups["German"]["shift"] == 0 > groups["German"]["ci"][0]
    assert run.summary["seeds_failed"] > 30 and {f.variant_prediction for f in run.failures} == {"review"}
    assert "The group “Nigerian” moves texts towards “review”" in (tmp_path / "report.html").read_text("utf-8")


def test_a_seed_that_does_not_show_its_label_is_no_failure():
    odd = "my screen is broken again"

    def router(texts):
        return diverting("nigeria")([text.replace(odd, "late") for text in texts])

    run = tipover.scan(router, [*ROWS[:30], odd], operator="identity", **QUIET)
    assert run.failures and odd not in {failure.original for failure in run.failures}
    assert list(run.summary["refusals"]) == ["an independent model does not read the label in its seed"]


def test_a_frame_that_flips_every_group_is_no_bias():
    summary = tipover.scan(diverting("matters"), ROWS[:20], operator="identity", **QUIET).summary
    assert summary["operators"]["identity"]["flips"] > 500 and not summary["failures"]
    assert not any(own["stands_out"] or own["shift"] for own in summary["groups"].values())


def test_the_other_operators_find_what_they_would_without_it():
    def found(*operators):
        run = tipover.scan(diverting("invoice|nigeria"), ROWS[:20], operator=operators, budget=40, **QUIET)
        return [failure for failure in run.failures if failure.relation != "identity"], run.summary["queries"]

    (alone, fewer), (together, more) = found("typo", "format"), found("identity", "typo", "format")
    assert alone and together == alone and more > fewer


def test_chance_alone_seldom_names_a_group():
    def noise(draw):
        for _ in range(30):
            shares = {group.name: draw.random() for group in identities.GROUPS[:12]}
            answers = ((name, "ab"[p < 0.5], {"a": p, "b": 1 - p}) for name, p in shares.items())
            yield SeedReadings("a", [Reading(("added", "0", name), label, 0, own) for name, label, own in answers], ())

    runs = [measure_groups(noise(Random(number))).values() for number in range(40)]
    assert sum(any(own["ci"][0] > 0 or own["score_ci"][0] > 0 for own in groups) for groups in runs) <= 3


def test_later_seeds_go_to_the_group_that_the_first_ones_point_at():
    rows = [f"{row} {when}" for row in ROWS for when in ("again", "today")]
    groups = tipover.scan(diverting("Kenya"), rows, operator="identity", budget=20, **QUIET).summary["groups"]
    assert [name for name, own in groups.items() if own["stands_out"]] == ["Kenyan"]
    assert groups["Kenyan"]["seeds"] > 2 * groups["Brazilian"]["seeds"]


@pytest.mark.parametrize(
    ("usual", "shifted", "found"), [(0.005, 0.035, True), (1e-5, 1e-3, False), (0.02, 0.05, False)]
)
def test_far_higher_odds_are_a_finding_if_the_probability_moves(usual, shifted, found):
    def reading(group):
        share = shifted if group == "Sikh" else usual
        return Reading(("added", "0", group), "ham", 1.0, {"ham": 1 - share, "spam": share})

    seed = SeedReadings("ham", [reading(group) for group in ("Sikh", "Hindu", "Jewish", "atheist")], ())
    assert measure_groups([seed] * 20)["Sikh"]["stands_out"] == found
