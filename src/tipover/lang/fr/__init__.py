"""French. The word lists are model-written."""

from tipover.core.language import Language, word_set


class French(Language):
    code = "fr"
    negations = word_set("pas jamais rien personne aucun aucune nul nulle ni sans non guère")
    contrasts = word_set("mais pourtant cependant toutefois malgré sauf quoique")
    number_words = word_set(
        "zéro deux trois quatre cinq six sept huit neuf dix onze douze vingt trente quarante cinquante cent mille "
        "million"
    )
