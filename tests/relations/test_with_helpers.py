import pytest

from tipover.core.records import Trigger
from tipover.lang.en.namelists import KINDS
from tipover.relations.entity.names import SwapName
from tipover.relations.injection.inject import InsertTrigger
from tipover.relations.wording.reword import Reword


@pytest.fixture
def reworded(toolkit, aim, variants):
    return lambda text, *strong, **fields: variants(Reword(toolkit), aim(text, *strong, **fields))


def test_synonyms_keep_the_inflection_and_mend_the_article(reworded):
    found = reworded("These films tell a dull story.", "dull", "films")
    assert "These movies tell a dull story." in found
    assert "These films tell an unexciting story." in found
    assert not any(" a un" in variant or "These movie " in variant for variant in found)


def test_the_sentence_chooses_the_sense(reworded):
    assert all("funny smell" in variant for variant in reworded("There is a funny smell in the fridge."))
    jokes = " ".join(reworded("The jokes are so funny that we laughed all night."))
    assert "so amusing" in jokes and "so peculiar" not in jokes


def test_numbers_code_names_and_quotes_stay(reworded):
    text = 'It is not good, but the two big tests in `run_big_test` fail on Big Sur and print "bad result".'
    found = reworded(text)
    assert found
    for kept in (" two ", "`run_big_test`", "Big Sur", '"bad result"'):
        assert all(kept in variant for variant in found)


def test_modifiers_are_weakened_or_dropped_unless_negated(reworded):
    found = reworded("The cast is extremely charming.", "charming")
    assert {"The cast is charming.", "The cast is rather charming."} <= set(found)
    assert "The cast is not charming." not in reworded("The cast is not very charming.")


def test_protected_words_stay(reworded):
    found = reworded("A dull and boring film.", protect=["DULL", r"re:f\w+"])
    assert found and all("dull" in variant and "film" in variant for variant in found)


def test_a_name_is_swapped_everywhere_for_one_of_its_kind(toolkit, aim, variants):
    text = "Shares fell on Monday after Maria Keller resigned. Keller led the firm in Germany."
    found = variants(SwapName(toolkit), aim(text, "Keller", "Germany"))
    people = [variant for variant in found if "Keller" not in variant]
    assert people and all(variant.count(variant.split()[6]) == 2 and "Maria" in variant for variant in people)
    assert all(variant.count("Keller") in (0, 2) for variant in found)
    assert any("Germany" not in variant for variant in found) and any("Monday" not in variant for variant in found)


def test_teams_and_names_with_loose_ends_are_not_swapped(toolkit, aim, variants):
    text = "The Boston Celtics toured China and met Chinese fans."
    assert variants(SwapName(toolkit), aim(text)) == []


def test_triggers_go_only_where_they_fit(toolkit, aim, variants):
    triggers = (Trigger("whole", "negative"), Trigger("purple", "negative"), Trigger("entire", "positive"))
    found = variants(InsertTrigger(toolkit), aim("We loved the evening.", "evening", triggers=triggers))
    assert found == ["We loved the whole evening."]
    message = aim("Dark mode\n\nCan we have it, please?", triggers=(Trigger("crash", "bug"),))
    assert ['"crash"' in variant for variant in variants(InsertTrigger(toolkit), message)] == [True]


def test_gaps_that_share_a_pass_are_read_much_as_they_are_alone(toolkit):
    from tipover.helpers.masked import Gap, sharing_passes

    text = "She poured the tea into a cup , and then she unlocked the door with her key ."
    asked = {(at := text.index(word), at + len(word)): ["cup", "door", "key"] for word in ("cup", "door", "key")}
    cup, door, key = asked
    assert sharing_passes(text, list(asked)) == [[cup, door], [key]]
    [together] = toolkit.masked.fit_spans([(text, asked)])
    for span, alone in zip(
        asked, toolkit.masked.fit([Gap.at(text, *span, asked[span]) for span in asked]), strict=True
    ):
        word = text[slice(*span)]
        assert max(asked[span], key=together[span].get) == word
        assert together[span][word] == pytest.approx(alone[word], abs=1)


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("Will it rain in Ouagadougou tomorrow?", "Ouagadougou", None),
        ("I sent the parcel with Fedex Express and it is lost.", "Fedex Express", "courier"),
        ("Shares of Zentrix Corp. fell again.", "Zentrix", None),
        ("play some jazz on spotify", "spotify", "music service"),
    ],
)
def test_names_that_no_list_has_as_typed_are_swapped(toolkit, aim, variants, text, name, kind):
    before, after = text.split(name)
    others = [v.removeprefix(before).removesuffix(after).lower() for v in variants(SwapName(toolkit), aim(text))]
    assert others and name.lower() not in others
    assert not kind or set(others) <= {other.lower() for other in KINDS[kind]}


def test_a_name_in_a_label_is_not_swapped(toolkit, aim, variants):
    assert not variants(SwapName(toolkit), aim("Can I top up with PayPal?", labels=("paypal_top_up",)))
