import pytest

from tipover.report.direction import direction, isolated


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Samsung Galaxy رائع", "rtl"),
        ("@dana המשלוח שוב איחר", "rtl"),
        ("خطأ: TypeError at line 3 of the file main.js", "rtl"),
        ("What does the word مرحبا mean?", "ltr"),
        ("配送が遅い 123", "ltr"),
        ("", "ltr"),
    ],
)
def test_a_texts_direction_is_that_of_its_language(text, expected):
    assert direction(text) == expected


def test_names_in_a_sentence_are_kept_apart_and_stay_text():
    assert isolated("“<b> رائع”, طلب جديد → a_b") == "“<bdi>&lt;b&gt; رائع</bdi>”, <bdi>طلب جديد</bdi> → a_<wbr>b"
