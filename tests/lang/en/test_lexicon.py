from importlib.resources import files

import pytest
import regex

from tipover.core.edits import Edit, apply_edits
from tipover.core.errors import OptionError
from tipover.lang.detect import detect_language
from tipover.lang.en import english
from tipover.lang.en.thesaurus import phrases, senses
from tipover.lang.protect import Protection


def test_every_line_of_the_lexicon_is_well_formed():
    entry = r"[\p{Ll}\d][\p{Ll}\d '.-]*"
    lists = [path for path in files("tipover.lang.en.thesaurus").iterdir() if path.name.endswith(".txt")]
    lines = [line for path in lists for line in path.read_text(encoding="utf-8").splitlines()]
    assert len(lines) > 5000
    assert [line for line in lines if not regex.fullmatch(rf"{entry}(\|{entry})*: {entry}(, {entry})*", line)] == []


def test_no_phrase_brings_or_loses_a_negation():
    def negated(phrase):
        return any(map(english.is_negation, phrase.split()))

    assert [(a, b) for a, others in phrases().items() for b in others if negated(a) != negated(b)] == []


@pytest.mark.parametrize(("word", "twin"), [("stories", "tales"), ("begins", "starts"), ("buying", "purchasing")])
def test_substitutes_are_inflected(word, twin):
    assert any(twin in sense.substitutes for sense in senses(word))


@pytest.mark.parametrize(
    ("word", "expected"), [("honest", "An honest"), ("unique", "A unique"), ("uneven", "An uneven"), ("fine", "A fine")]
)
def test_articles_follow_the_sound(word, expected):
    assert apply_edits("An odd film", english.mend_article("An odd film", Edit(3, 6, word))) == f"{expected} film"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("crackerjack entertainment", "en"),
        ("videoio: add Orbbec Gemini 2 camera support", "en"),
        ("Die Lampe ist hell, aber der Schalter ist kaputt.", "de"),
        ("La comida estaba fría y el servicio fue lento.", "es"),
        ("这盏灯很亮，但是开关坏了", "zh"),
        ("保存ボタンでcrashします", "ja"),
    ],
)
def test_languages(text, code):
    assert detect_language(text) == code


@pytest.mark.parametrize(
    "code",
    [
        "`bad call`",
        "\n```\nbad call\n```\n",
        "https://example.com/bad",
        "bad_call",
        "badCall",
        '\nTraceback (most recent call last):\n  File "x.py"\nValueError: bad call\n',
        "\n    at Bad.call(Bad.java:3)\n",
    ],
)
def test_code_is_protected_and_prose_is_not(code):
    text = f"It is slow. {code} It is ugly."
    covered = "".join(text[start:end] for start, end in Protection([])(text))
    assert "bad" in covered.lower() and "slow" not in covered and "ugly" not in covered


def test_protected_words_match_whole():
    assert Protection(["art", "很亮"])("Art is smart 灯很亮") == ((0, 3), (14, 16))
    with pytest.raises(OptionError, match="no regular expression"):
        Protection(["re:("])
