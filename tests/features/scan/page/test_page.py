import re

import pytest

import tipover
from tipover.core.edits import Edit, diff_edits
from tipover.core.records import Attribution
from tipover.core.words import split_words
from tipover.report.page import percent
from tipover.report.pieces import diff_pieces


def words_of(folder):
    page = (folder / "report.html").read_text("utf-8")
    return " ".join(re.sub(r"<(script|style).*?</\1>|<[^>]*>", "", page, flags=re.S).split())


def test_the_command_writes_the_report_again(runs, cli):
    folder = runs.small()
    first = (folder / "report.html").read_bytes()
    (folder / "report.html").unlink()
    result = cli("report", folder)
    assert (result.status, result.out) == (0, f"{folder / 'report.html'}\n")
    assert (folder / "report.html").read_bytes() == first


def test_a_studys_report_is_written_again_unless_its_format_is_newer(runs, cli):
    folder = runs.study(["one"], rows=2)
    first = (folder / "report.html").read_bytes()
    (folder / "report.html").unlink()
    assert (cli("report", folder).status, (folder / "report.html").read_bytes()) == (0, first)
    (folder / "study.json").write_text('{"format_version": 2}')
    assert "Upgrade tipover" in cli("report", folder).err


def test_a_folder_with_no_run_is_refused_and_left_alone(cli, tmp_path):
    result = cli("report", tmp_path / "absent")
    assert (result.status, "holds no run" in result.err, (tmp_path / "absent").exists()) == (2, True, False)


def test_a_run_that_tested_nothing_does_not_look_robust(runs):
    text = words_of(runs.make([], waiting=3))
    assert "Nothing was tested" in text
    assert "cut short" in text
    assert "No failure" not in text


def test_no_failures_is_told_with_its_interval(runs):
    text = words_of(runs.make([runs.flip(f"I like {n}", f"I hate {n}", passed=False) for n in range(10)]))
    assert "No failure, but the gate refused 10 flips 0 of 10 seeds break. The 95% interval reaches 28%" in text
    assert "10 the meaning changed" in text


def test_an_operator_that_made_no_variant_counts_as_not_tested(runs):
    text = words_of(runs.small(operators=["typo", "swap-name"]))
    assert "swap-name: no edit of this kind was made for these texts Edits other than typo A seed" in text


def test_the_plots_count_the_run(runs):
    nouns = {"name": "NOUN", "count": 3, "share": 0.75, "words": [["film", 2]]}
    page = words_of(runs.small(waiting=2, word_profile={"words": 4, "parts_of_speech": [nouns]}))
    assert "Rows 7 Tested as seeds 5 Flipped by some edit 5 Broken by a failure 4" in page
    assert "Variants tried 20 Flip the answer 5 Pass the gate 4 Count as failures 4" in page
    assert re.search("wording 40% .* format 20% .* typo 20% .* 0%50%100%", page)
    assert "badgoodmixed bad 1 good2 1 mixed" in page
    assert "noun film 75%" in page


def test_many_classes_get_their_commonest_flips(runs):
    flips = [runs.flip(f"row {n}", f"rwo {n}", before=f"c{n % 70}", after="other") for n in range(71)]
    assert "c0 → other 2 c1 → other 1" in words_of(runs.make(flips))


def test_long_texts_swell_the_page_only_up_to_a_limit_that_it_tells(runs, monkeypatch):
    monkeypatch.setattr("tipover.features.scan.page.cards._MOST_FOLDED", 100_000)
    filler = "and-so-on-and-so-forth-without-end " * 1000
    folder = runs.make([runs.flip(f"{filler}great {n} {filler}", f"{filler}graet {n} {filler}") for n in range(3)])
    assert 70_000 < (folder / "report.html").read_text("utf-8").count("without-end ") * 35 < 100_000
    assert "Of the last 2 long texts it holds, and searches, only the part around the edit." in words_of(folder)


@pytest.mark.parametrize(
    ("original", "variant"),
    [("A great film.", "A fine movie!"), ("café 很好 🙂 ok", "Hi, café 很棒 🙂 ok"), ("so very good", "so good")],
)
def test_the_pieces_hold_both_texts(original, variant):
    words = tuple(split_words(original))
    scores = tuple(number - 1.5 for number in range(len(words)))
    pieces = diff_pieces(original, diff_edits(original, variant), Attribution(words, scores))
    assert "".join(text for kind, text in pieces if kind != "ins") == original
    assert "".join(text for kind, text in pieces if not kind.startswith("del")) == variant


def test_heat_has_a_sign_and_a_strength():
    text = "good but dull film"
    pieces = diff_pieces(text, [Edit(18, 18, "!")], Attribution(tuple(split_words(text)), (2.0, 0.5, -1.0, 0.1)))
    assert [piece for piece in pieces if piece[0]] == [
        ("for3", "good"), ("for1", "but"), ("against2", "dull"), ("ins", "!")
    ]  # fmt: skip


def test_edits_that_have_no_shape_are_spelt_out():
    pieces = diff_pieces("a b\nc", [Edit(1, 2, "\xa0"), Edit(3, 4, "\u200b\t")], None)
    assert [text for kind, text in pieces if kind] == ["·", "‹U+00A0›", "¶", "‹U+200B›→"]


def test_percentages_are_not_rounded_to_nothing_or_all():
    assert [percent(rate) for rate in (None, 0, 0.001, 0.5, 0.999, 1)] == ["–", "0%", "<1%", "50%", ">99%", "100%"]


def test_a_notebook_gets_a_short_list(runs):
    run = tipover.load_run(runs.make([runs.flip(f"row {n}", f"rwo {n}") for n in range(210)]))
    assert "lists 200; failures.jsonl has all 210" in run._repr_html_()
