import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core.texts import SEEDED, texts
from tipover.core.words import has_words, match_case, sentence_around, split_sentences, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It isn't well-made and won’t 'last'", "It isn't well-made and won’t last"),
        ("这盏灯很亮，但是", "这 盏 灯 很亮 但是"),
        ("保存ボタンでcrashします", "保存 ボタン で crash します"),
        ("予約を取り消した。𠮷は食べられなかった", "予約 を 取り消した 𠮷 は 食べられなかった"),
        ("ฉันไม่ชอบอาหาร", "ฉัน ไม่ ชอบ อาหาร"),
        ("nice 👍🏽 lamp👩‍👩‍👧🇩🇪", "nice 👍🏽 lamp 👩‍👩‍👧 🇩🇪"),
        ("Cafe\u0301: 1,200.50, snake_case -- it 's", "Cafe\u0301 1,200.50 snake_case it 's"),
        ("यह अच्छा नहीं", "यह अच्छा नहीं"),
        ("??? ÷ !!!", ""),
    ],
)
def test_words(text, words):
    assert [word.text for word in split_words(text)] == words.split()


@SEEDED
@given(texts)
def test_words_are_slices_in_order_and_leave_no_letter_out(text):
    words = split_words(text)
    assert all(word.text == text[word.start : word.end] != "" for word in words)
    assert all(first.end <= second.start for first, second in pairwise(words))
    assert not any(character.isspace() for word in words for character in word.text)
    covered = {index for word in words for index in range(word.start, word.end)}
    assert all(index in covered for index, character in enumerate(text) if character.isalnum())
    assert has_words(text) == bool(words)


@SEEDED
@given(texts)
def test_sentences_hold_all_but_the_white_space(text):
    spans = split_sentences(text)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
    assert "".join("".join(text[start:end].split()) for start, end in spans) == "".join(text.split())


def test_abbreviations_and_numbers_end_no_sentence():
    text = 'Dr. Lee paid 3.5 dollars. "Fine!" Next\nline。完'
    expected = ["Dr. Lee paid 3.5 dollars.", '"Fine!"', "Next", "line。", "完"]
    assert [text[start:end] for start, end in split_sentences(text)] == expected


@SEEDED
@given(texts, st.integers(0, 200), st.integers(0, 20), st.integers(0, 40))
def test_the_sentence_around_a_span_holds_it_and_keeps_within_reach(text, start, length, reach):
    start, end = min(start, len(text)), min(start + length, len(text))
    left, right = sentence_around(text, start, end, reach)
    assert max(0, start - reach) <= left <= start and end <= right <= min(len(text), end + reach)


@pytest.mark.parametrize("unit", ["a", "a-", "_", ".", ". ", " ", "\u0301", "🇩", "👩\u200d", "1,", "好", "ก", "あ"])
def test_no_long_run_of_one_thing_takes_quadratic_time(unit):
    text, began = "a" + unit * 40_000, time.process_time()
    split_words(text), split_sentences(text)
    assert time.process_time() - began < 2


def test_case_is_matched():
    assert [match_case("fine", like) for like in ("GOOD", "Good", "good", "I", "")] == [
        *("FINE", "Fine", "fine", "Fine", "fine")
    ]
