"""Dutch. The word lists are model-written."""

from tipover.core.language import Language, word_set


class Dutch(Language):
    code = "nl"
    negations = word_set("niet niets niks geen nooit niemand nergens noch zonder nee nauwelijks")
    contrasts = word_set("maar echter hoewel ondanks behalve tenzij")
    number_words = word_set(
        "nul twee drie vier vijf zes zeven acht negen tien elf twaalf twintig dertig veertig vijftig honderd "
        "duizend miljoen"
    )
