"""Which language a text is in."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from math import exp, log, log10
from typing import cast

import regex

from tipover.core.language import UNDETERMINED
from tipover.lang.spelling import frequencies, is_in_another_script, word_list
from tipover.runtime.clock import loading

#: The share of a file's rows that each language has.
Shares = Mapping[str, float]
_Identifier = Callable[[str], list[tuple[str, float]]]

_WORD = regex.compile(r"\p{L}{2,}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
#: Words with capitals inside a sentence, and the short ones between them.
_TITLE = regex.compile(r"(?<=\p{L}\W+)\p{Lu}\p{L}*+(?:(?: \p{Ll}{1,4}){0,2} \p{Lu}\p{L}*+)*+")
_CHARACTERS_READ = 1000
#: The identifier tells these apart, but their writers and their packs do not.
_SAME_AS = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar", "nn": "no", "hbo": "he", "grc": "el", "pcm": "en"}
#: The identifier counts overlapping runs of letters, and so is this many times too sure.
_TOO_SURE = 3.0
#: The share that a language gets where the file does not show it, with a word list and without.
_WIDELY_SERVED, _RARELY_SERVED = 2e-3, 1e-4
_RIVALS = 3
#: What a word counts for in a name or a title, which may be in any language.
_IN_A_TITLE = 0.1
#: Zipf frequencies: of a word that a list lacks, and of any word where there is no list.
_UNLISTED, _NO_LIST = 2.0, 3.5
#: The most that the identifier adds to the word lists' verdict on English.
_MOST_SAY = 2.0
_ROUNDS = 8


def detect_language(text: str, shares: Shares | None = None) -> str:
    """An ISO 639 code, given the `shares` of the text's file. With none, a language other than English needs proof."""
    text = text[:_CHARACTERS_READ]
    if shares is None and not _is_proven_foreign(text):
        return "en"
    fits = _fits(text, shares or {})
    return max(fits, key=lambda code: fits[code] + _prior(code, shares or {}))


def prepare_to_detect(texts: Iterable[str]) -> None:
    """If these will need the identifier, it starts to load. Unpacking it takes a second that a spare core can give."""
    if not all(_plainly_english(text[:_CHARACTERS_READ]) for text in texts):
        _identifier_to_come(os.getpid())


def estimate_shares(texts: Sequence[str]) -> Shares:
    """Each round weighs the texts' languages by the last round's shares, so that rare near misses die out."""
    fits = [_fits(text[:_CHARACTERS_READ], {}) for text in texts]
    shares: dict[str, float] = {}
    for _ in range(_ROUNDS):
        priors = {code: _prior(code, shares) for code in set().union(*fits)}
        shares = dict.fromkeys(priors, 0.0)
        for own in fits:
            weights = {code: exp(fit + priors[code]) for code, fit in own.items()}
            total = sum(weights.values()) * len(fits)
            for code, weight in weights.items():
                shares[code] += weight / total
    return shares


def looks_foreign(text: str) -> bool:
    """A cheap guess that it is not English, which does not load the identifier."""
    words = [word for word in _WORD.findall(text) if word.islower()] or _WORD.findall(text.lower())
    known = Counter(_zipf(word, "en") >= 3 for word in words)
    return is_in_another_script(text) or (known[False] > max(1, known[True]))


def _prior(code: str, shares: Shares) -> float:
    return log(shares.get(code, 0) + (_WIDELY_SERVED if word_list(code) else _RARELY_SERVED))


def _fits(text: str, shares: Shares) -> dict[str, float]:
    """The log-likelihoods of the likeliest languages, with the best at 0."""
    other_script = is_in_another_script(text)
    if other_script:
        # English terms would outweigh the text around them.
        text = regex.sub(r"\p{Latin}+", "", text)
    if not regex.search(r"\p{L}", text):
        return {max(shares, key=shares.__getitem__, default=UNDETERMINED): 0.0}
    fits: dict[str, float] = {}
    for code, score in _identifier()(text):
        fits.setdefault(_SAME_AS.get(code, code), score / _TOO_SURE)
    fits.pop("zxx", None)
    english = fits.pop("en")
    ranked = sorted(fits, key=lambda code: -fits[code] - _prior(code, shares))[: 4 * _RIVALS]
    fits = {code: fits[code] for code in ranked}
    if not other_script:
        rival = fits[ranked[0]]
        fits["en"] = rival + _english_lead(text, ranked[:_RIVALS]) + max(-_MOST_SAY, min(_MOST_SAY, english - rival))
    best = max(fits.values())
    return {code: fit - best for code, fit in fits.items()}


def _english_lead(text: str, rivals: Sequence[str]) -> float:
    """Word lists tell English from the rest better than the identifier does, which an English title leads astray."""
    text = text.lower() if text.isupper() else text
    weights = [(word, 1.0) for word in _WORD.findall(_TITLE.sub(" ", text))]
    weights += [(word, _IN_A_TITLE) for word in _WORD.findall(" ".join(_TITLE.findall(text)))]

    def evidence(code: str) -> float:
        listed = bool(frequencies(code, "small"))
        return sum(weight * (_zipf(word, code) if listed else _NO_LIST) for word, weight in weights)

    return log(10) * (evidence("en") - max(map(evidence, rivals)))


def _is_proven_foreign(text: str) -> bool:
    """Identifiers err on short and technical texts."""
    if len(_OTHER_SCRIPT.findall(text)) > len(regex.findall(r"\p{L}", text)) / 5:
        return True
    if _plainly_english(text):
        return False
    words = _WORD.findall(text.lower())
    guess = _identifier()(text)[0][0]
    if guess in ("zh", "ja", "ko") or not frequencies(guess, "small"):
        return sum(_zipf(word, "en") >= 2.5 for word in words) < len(words) / 2
    return sum(_zipf(word, guess) - _zipf(word, "en") for word in words) > max(1.5, 0.3 * len(words))


def _plainly_english(text: str) -> bool:
    """Mostly common words, or some common ones and hardly an unknown. It spares loading the identifier's 120 MB."""
    commonness = [_zipf(word, "en") for word in _WORD.findall(text.lower())]
    common, known = (sum(value >= least for value in commonness) for least in (4.5, 3.3))
    return common >= 0.7 * len(commonness) or (common >= 0.4 * len(commonness) and known >= 0.95 * len(commonness))


@cache
def _identifier() -> _Identifier:
    with loading():
        return _identifier_to_come(os.getpid()).result()


@cache
def _identifier_to_come(process: int) -> Future[_Identifier]:
    """One for each `process`, as a forked child would wait in vain for its parent's thread."""
    return ThreadPoolExecutor(1).submit(_load_identifier)


def _load_identifier() -> _Identifier:
    import py3langid

    # Its model is read on first use.
    py3langid.classify("word")
    return cast("_Identifier", py3langid.rank)


def _zipf(word: str, language: str) -> float:
    share = frequencies(language, "small").get(word.casefold())
    return 9 + log10(share) if share else _UNLISTED
