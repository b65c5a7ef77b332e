import sys

import pytest
import regex

from tipover.core.language import Language, swaps
from tipover.helpers import multilingual
from tipover.lang import ja
from tipover.lang.registry import language_pack, listed_packs


def test_every_pack_is_well_formed_and_every_judged_language_has_negations():
    for code, listed in listed_packs().items():
        assert all(name == "like" or hasattr(Language, name) for name in listed)
        listings = [listed.get(name, "") for name in ("mixups", "to_upper", "to_lower")] + listed.get("habits", [])
        for pattern in [listed.get("negated", ""), *(old for listing in listings for old, _ in swaps(listing))]:
            regex.compile(pattern)
        assert listed.get("negations") or listed_packs()[listed["like"]]["negations"], code
    assert set(listed_packs()) >= multilingual.LANGUAGES


@pytest.mark.parametrize(
    ("code", "key", "beside"),
    [
        ("de", "z", "tu"),
        ("fr", "z", "ae"),
        ("ru", "п", "ар"),
        ("ar", "ب", "يل"),
        ("ko", "ㄴ", "ㅁㅇ"),
        ("th", "ก", "หด"),
        ("hi", "क", "रत"),
        ("bn", "ক", "রত"),
        ("tt", "п", "ар"),
    ],
)
def test_keyboards(code, key, beside):
    assert language_pack(code).keys_beside[key] == beside


@pytest.mark.parametrize(
    ("code", "plain", "negated"),
    [
        ("zh", "这个非常好，很不错", "这个不好"),
        ("ja", "とても美味しいです", "美味しくないです"),
        ("ja", "予約できます", "予約できません"),
        ("ko", "음식이 맛있어요", "음식이 맛없어요"),
        ("th", "ฉันชอบอาหาร", "ฉันไม่ชอบอาหาร"),
        ("tr", "Sipariş geldi", "Sipariş gelmedi"),
        ("cs", "Funguje to nebo bude", "Nefunguje to"),
        ("ar", "الطلب وصل", "الطلب لم يصل"),
        ("fa", "سفارش می‌رسد", "سفارش نمی‌رسد"),
    ],
)
def test_negations_are_found_inside_words_too(code, plain, negated):
    pack = language_pack(code)
    assert [sum(pack.is_negation(word.text) for word in pack.words(text)) for text in (plain, negated)] == [0, 1]


def test_case_follows_the_language():
    turkish, greek, dutch = map(language_pack, ("tr", "el", "nl"))
    assert (turkish.upper("ılık çiğ"), turkish.lower("ILIK İÇ"), turkish.capitalised("iyi")) == (
        "ILIK ÇİĞ",
        "ılık iç",
        "İyi",
    )
    assert (greek.upper("όχι"), greek.capitalised("όχι")) == ("ΟΧΙ", "Όχι")
    assert (dutch.capitalised("ijs"), language_pack("ka").capitalised("არა")) == ("IJs", "არა")


def test_japanese_without_its_extra_says_what_to_install(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "janome.tokenizer", None)
    monkeypatch.setattr(ja, "_reader", ja._reader.__wrapped__)
    monkeypatch.setattr(ja.log, "propagate", True)
    assert language_pack("ja").spellings("全て") == ["すべて"]
    assert "pip install janome" in caplog.text
