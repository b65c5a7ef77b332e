import pytest

from tipover.core.errors import DataError


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "Café 很好 👍🏽"),
        ("utf-16", "Café 很好 👍🏽"),
        ("utf-16-le", "Café 很好 👍🏽"),
        ("utf-16-be", "Café 很好 👍🏽"),
        ("utf-16-le", "这盏灯很亮，但是开关坏了" * 3),
        ("utf-16", "Очень хорошая лампа"),
        ("utf-32", "Café 很好 👍🏽"),
        ("cp1252", "It’s a “café” lamp that I bought for £5 – and it was naïve of me to think that it would last"),
        ("cp1252", "Gaë Däbö-Suçsävä"),
        ("latin-1", "Größe und Qualität, übrigens à 5 µm"),
        ("mac_roman", "The café is naïve, Müller said"),
        ("cp1250", "Była to bardzo słaba książka"),
        ("cp1251", "Очень хорошая лампа, но выключатель сломался через неделю"),
        ("cp932", "保存ボタンを押すとアプリが落ちます。とても困っています。"),
        ("gb18030", "这盏灯很亮，但是开关用了一个星期就坏了，我们不会再买了"),
        ("cp949", "이 램프는 정말 밝지만 스위치가 일주일 만에 고장났습니다"),
    ],
)
def test_the_encoding_is_found(load, encoding, text):
    reading = load(f"text\tlabel\r\n{text}\tgood\r\nIt broke\tbad\r\n".encode(encoding), "Unicode Text.txt")
    assert reading.seeds == [(text, "good"), ("It broke", "bad")]
    assert ("--encoding" in reading.said) != encoding.startswith("utf")


def test_the_only_accent_may_be_in_the_last_row(load):
    content = "text,label\n" + f"{'plain ' * 50},good\n" * 2000 + "A café,bad\n"
    assert load(content.encode("cp1252")).seeds[-1] == ("A café", "bad")


def test_a_damaged_byte_costs_only_its_row(load):
    start, end = "text,label\nCafé crème,good\n".encode(), b"Cut \xc3,bad\nFine,good\n"
    reading = load(start + end, encoding="utf-8")
    assert reading.seeds == [("Café crème", "good"), ("Fine", "good")]
    assert reading.skipped == {1: "bad_encoding"}
    assert "If that is garbled, give --encoding" in load(start + end).said


def test_english_with_a_few_symbols_is_read_as_windows_saves_it(load):
    texts = [f"The card costs £{i} and it’s late" for i in range(30)]
    assert load("\n".join(texts).encode("cp1252"), "texts.txt").seeds == [(text, None) for text in texts]


def test_a_guess_from_few_words_shows_them_all(load):
    reading = load("text\nIt’s a “café” for £5 – naïve\n".encode("cp1252"))
    assert all(word in reading.said for word in reading.seeds[0][0].split() if not word.isascii())


def test_the_option_overrules_the_guess(load):
    assert load("text\nışık\n".encode("cp1254"), encoding="cp1254").seeds == [("ışık", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n", "not a table"),
        (bytes(range(256)) * 9, "not a table"),
        (b"<!DOCTYPE html>\n<p>Sign in", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        (b"PAR1\x15 cut off", "Parquet"),
        (b"PK\x03\x04 cut off", "unpacked"),
        (b"\xd0\xcf\x11\xe0 cut off", "workbook"),
    ],
)
def test_what_is_no_data_is_refused(load, content, message):
    with pytest.raises(DataError, match=message):
        load(content)
