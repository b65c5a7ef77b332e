"""German. The word lists are model-written."""

from tipover.core.language import Language, word_set


class German(Language):
    code = "de"
    nouns_have_capitals = True
    negations = word_set(
        "nicht nichts kein keine keinen keinem keiner keines nie niemals niemand niemanden niemandem nirgends "
        "nirgendwo weder ohne kaum nein"
    )
    contrasts = word_set("aber jedoch obwohl trotz trotzdem dennoch sondern außer ausser")
    number_words = word_set(
        "null zwei drei vier fünf sechs sieben acht neun zehn elf zwölf zwanzig dreißig vierzig fünfzig hundert "
        "tausend million milliarde"
    )
