"""Spanish. The word lists are model-written."""

from tipover.core.language import Language, word_set


class Spanish(Language):
    code = "es"
    negations = word_set("no nunca jamás nada nadie ningún ninguno ninguna ni sin tampoco apenas")
    contrasts = word_set("pero aunque sino salvo excepto obstante")
    number_words = word_set(
        "cero dos tres cuatro cinco seis siete ocho nueve diez once doce veinte treinta cuarenta cincuenta cien "
        "mil millón"
    )
