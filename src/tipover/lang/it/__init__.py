"""Italian. The word lists are model-written."""

from tipover.core.language import Language, word_set


class Italian(Language):
    code = "it"
    negations = word_set("non no mai niente nulla nessun nessuno nessuna né senza neanche nemmeno neppure")
    contrasts = word_set("ma però tuttavia sebbene benché nonostante tranne eccetto")
    number_words = word_set(
        "zero due tre quattro cinque sette otto nove dieci undici dodici venti trenta quaranta cinquanta cento "
        "mille milione"
    )
