"""Parts of speech of English words, as Universal Dependencies tags.

A dictionary gives the classes that a word can have, and its neighbours settle which.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from math import exp
from typing import cast

import regex

from tipover.core.words import Word, split_words
from tipover.runtime.clock import loading

Tags = dict[Word, str]

_CLOSED_CLASSES = {
    "DET": "a an the this these those each every some any no another all both either neither",
    "PRON": "i me my mine myself you your yours yourself he him his himself she her hers herself it its itself we us "
    "our ours ourselves they them their theirs themselves who whom whose which what there something anything nothing "
    "everything someone anyone everyone nobody somebody anybody everybody none",
    "ADP": "of in on at by for with from into onto about over under between among through during against without "
    "within across after before behind toward towards upon via per amid despite than as off up out around",
    "CCONJ": "and or but nor",
    "SCONJ": "that if because although though while whereas unless whether since until when where why how",
    "PART": "to not n't 's",
    "AUX": "am is are was were be been being has have had do does did will would shall should can cannot could may "
    "might must ca wo 're 've 'll 'd 'm",
    "NUM": "one two three four five six seven eight nine ten twenty hundred thousand million billion",
    "INTJ": "oh hi hello hey yes yeah wow please",
}
_CLOSED = {word: tag for tag, words in _CLOSED_CLASSES.items() for word in words.split()}
_MOSTLY_ADVERBS = regex.compile(r"very|so|too|just|only|still|also|even|well|now|then|here|again|rather|far|ever|yet")
_POSSESSIVE = regex.compile(r"my|your|his|her|its|our|their|.*'s")
_BEFORE_A_VERB = regex.compile(r"to|will|would|can|cannot|could|should|may|might|must|do|does|did|please|.*n't")
_SUFFIXES = {"ADV": "ly", "VERB": "ing|ed|i[sz]es?", "ADJ": "ous|ful|less|ive|[ai]ble|ish|ic|al|y|est"}


def is_function_word(word: str) -> bool:
    return _plain(word) in _CLOSED


@lru_cache(maxsize=50_000)
def word_classes(word: str) -> frozenset[str]:
    """The open classes that the dictionary lists for the word in lower case. Most names have none."""
    return frozenset(_dictionary()(_plain(word).removesuffix("'s"))) - {"AUX"}


@cache
def _dictionary() -> Callable[[str], Iterable[str]]:
    with loading():
        from lemminflect import getAllLemmas

        # Its tables are read on first use.
        getAllLemmas("word")
    return cast("Callable[[str], Iterable[str]]", getAllLemmas)


def starts_sentence(text: str, offset: int) -> bool:
    before = text[max(0, offset - 12) : offset].rstrip(" \t\"'“‘([*#>-")
    return not before or before[-1] in ".!?:\n\r"


def tag_by_rules(text: str) -> Tags:
    words, tags = split_words(text), {}
    previous, previous_tag = "", ""
    for word, following in zip(words, [*words[1:], None], strict=False):
        adjacent = following is not None and text[word.end : following.start].isspace()
        tags[word] = _by_form(text, word) or _by_context(
            word.text, previous, previous_tag, following.text if following and adjacent else ""
        )
        previous, previous_tag = (_plain(word.text), tags[word]) if adjacent else ("", "")
    return tags


def class_shares(fillers: Mapping[str, float]) -> dict[str, float]:
    """What kind of word a gap calls for, from the log probabilities of a masked model's words for it."""
    shares: dict[str, float] = defaultdict(float)
    for word, score in fillers.items():
        closed = _CLOSED.get(word)
        classes = {"VERB" if closed == "AUX" else closed} if closed else word_classes(word)
        for word_class in classes:
            # The root keeps one likely word from outvoting all the others.
            shares[word_class] += exp(score / 2) / len(classes) ** 2
    total = sum(shares.values())
    return {word_class: share / total for word_class, share in shares.items()}


def _plain(word: str) -> str:
    return word.lower().replace("’", "'")


def _by_form(text: str, word: Word) -> str | None:
    plain = _plain(word.text)
    if not regex.search(r"\p{L}", plain):
        return "NUM" if plain[0].isdigit() else "SYM"
    if plain.endswith("n't") and plain != "n't":
        return "AUX"
    if word.text != "US" and (closed := _CLOSED.get(plain) or _CLOSED.get(plain.partition("'")[0])):
        return closed
    if _MOSTLY_ADVERBS.fullmatch(plain):
        return "ADV"
    if word.text[0].isupper() and not (word_classes(plain) and starts_sentence(text, word.start)):
        return "PROPN"
    return None


def _by_context(word: str, previous: str, previous_tag: str, following: str) -> str:
    classes = word_classes(word) or {_by_suffix(word)}
    inflected = word.endswith(("ing", "ed"))
    before_noun = not is_function_word(following) and bool(following and word_classes(following) & {"NOUN", "ADJ"})
    in_noun_phrase = previous_tag in ("DET", "ADJ", "NUM") or _POSSESSIVE.fullmatch(previous)
    if in_noun_phrase or (previous_tag == "ADP" and not inflected):
        order = "ADJ NOUN VERB ADV" if before_noun else "NOUN ADJ VERB ADV"
    elif _BEFORE_A_VERB.fullmatch(previous) or previous_tag == "PRON":
        order = "VERB ADV ADJ NOUN"
    elif previous_tag in ("AUX", "ADV") or previous == "not":
        order = "VERB ADJ ADV NOUN" if inflected else "ADJ ADV VERB NOUN"
    elif inflected or _CLOSED.get(_plain(following)) in ("DET", "PRON"):
        order = "VERB NOUN ADJ ADV"
    else:
        order = "ADJ NOUN VERB ADV" if before_noun and previous_tag != "NOUN" else "NOUN ADJ VERB ADV"
    return next((tag for tag in order.split() if tag in classes), "NOUN")


def _by_suffix(word: str) -> str:
    if "-" in word:
        return "ADJ"
    return next((tag for tag, ends in _SUFFIXES.items() if regex.search(f"(?:{ends})$", word)), "NOUN")
