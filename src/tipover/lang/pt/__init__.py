"""Portuguese. The word lists are model-written."""

from tipover.core.language import Language, word_set


class Portuguese(Language):
    code = "pt"
    negations = word_set("não nunca jamais nada ninguém nenhum nenhuma nem sem tampouco")
    contrasts = word_set("mas porém contudo todavia embora apesar exceto")
    number_words = word_set(
        "zero dois duas três quatro cinco seis sete oito nove dez onze doze vinte trinta quarenta cinquenta cem "
        "mil milhão"
    )
