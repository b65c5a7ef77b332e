"""English."""

from collections.abc import Mapping

import regex

from tipover.core.edits import Edit
from tipover.core.language import Language, word_set
from tipover.core.words import Word
from tipover.lang.en import contractions, english
from tipover.lang.en.tagger import tag_by_rules
from tipover.lang.en.thesaurus import senses
from tipover.lang.en.verdicts import verdicts

_WITHOUT_APOSTROPHE = regex.compile(
    r"\b(is|are|was|were|do|does|did|has|have|had|would|should|could)nt\b|\b(that|there)s\b|\byou(re|ve)\b"
)

#: People often leave the question mark out.
_ASKS = regex.compile(
    r"""(?ix)(?:^|[.!]\s+|,\ (?=wh|how))\W*
    (?: how\ come
      | (?:how|what|when|where|why|which|who)(?:['’]s\b|(?:\ \w+){0,2}?\ (?&verb)\b)
      | (?<verb>(?:am|is|are|was|were|do|does|did|has|have|can|could|will|would|should|may)(?:n?['’]t)?)
        \ (?:i|you|we|it|there|my|this|that)\b )"""
)


class English(Language):
    code = "en"
    letters, drops_accents = r"[\p{Latin}\p{Cyrillic}\p{Greek}]", False
    negations = english.NEGATIONS
    contrasts = word_set("but yet however although though despite except unless")
    connectives = english.CONNECTIVES
    number_words = english.NUMBER_WORDS
    function_words = english.FUNCTION_WORDS
    fillers = english.FILLERS
    first_person = word_set("i me my mine myself we us our ours")
    second_person = word_set("you your yours yourself")

    def is_negation(self, word: str) -> bool:
        return english.is_negation(word)

    def is_rare_word(self, word: str) -> bool:
        import lemminflect

        return bool(lemminflect.getAllLemmas(word.lower()))

    def spelt_out(self, text: str) -> str:
        text = text.replace(" & ", " and ")
        text = _WITHOUT_APOSTROPHE.sub(lambda m: f"{m[1]}n't" if m[1] else f"{m[2]}'s" if m[2] else f"you'{m[3]}", text)
        return regex.sub(r"n't\b", " not", contractions.spelt_out(text).replace("cannot", "can not"))

    def respellings(self, text: str) -> list[list[Edit]]:
        return [contractions.expansions(text), contractions.contractions(text), contractions.without_apostrophes(text)]

    def synonyms(self, word: str) -> list[str]:
        known = () if word.lower() in english.FIXED_WORDS else senses(word.lower())
        found = [other for sense in known if sense.rank == 0 for other in sense.substitutes]
        if verdict := verdicts().get(word.lower()):
            found += [*verdict.substitutes, *verdict.idioms(word.lower())]
        return list(dict.fromkeys(found))

    def parts_of_speech(self, sentence: str) -> Mapping[Word, str]:
        return tag_by_rules(sentence)

    def is_question(self, text: str) -> bool:
        return super().is_question(text) or bool(_ASKS.search(text))

    def is_message(self, text: str) -> bool:
        return english.is_message(text)


ENGLISH = English()
