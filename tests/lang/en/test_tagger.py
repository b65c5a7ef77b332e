import pytest

from tipover.lang.en.tagger import tag_by_rules


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("The crash happens after Reuters quickly filed 3 reports", "DET NOUN VERB ADP PROPN ADV VERB NUM NOUN"),
        ("It doesn't crash, and they report a very good film", "PRON AUX VERB CCONJ PRON VERB DET ADV ADJ NOUN"),
        ("Stocks in the US are unfunny", "NOUN ADP DET PROPN AUX ADJ"),
        ("", ""),
    ],
)
def test_rules_settle_a_class_by_its_neighbours(text, tags):
    assert list(tag_by_rules(text).values()) == tags.split()


@pytest.mark.parametrize(
    ("word", "as_noun", "as_verb"),
    [
        ("book", "She lost my book", "Please book a table"),
        ("charge", "There is an extra charge on it", "They charge a fee"),
        ("plays", "Both of the plays were long", "He plays the piano"),
        ("update", "The update is late", "It will update tonight"),
    ],
)
def test_one_word_is_a_noun_or_a_verb_by_its_place(word, as_noun, as_verb):
    tags = [tag for text in (as_noun, as_verb) for own, tag in tag_by_rules(text).items() if own.text == word]
    assert tags == ["NOUN", "VERB"]


def test_a_word_that_the_dictionary_lacks_is_tagged_by_its_form():
    tags = tag_by_rules("The snorkish glimber was blorfing plonkily near Vextor")
    assert [tags[word] for word in tags if word.text not in ("The", "was", "near")] == [
        *("ADJ", "NOUN", "VERB", "ADV", "PROPN")
    ]
