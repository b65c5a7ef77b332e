"""Which language a text is in."""

from collections.abc import Callable
from functools import cache
from math import log10
from typing import cast

import regex

from tipover.lang.spelling import frequencies
from tipover.runtime.clock import loading

_WORD = regex.compile(r"\p{L}{2,}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LETTER = regex.compile(r"\p{L}")
_CHARACTERS_READ = 1000


def detect_language(text: str) -> str:
    """An ISO 639-1 code. Identifiers err on short and technical texts, so one that is not English needs proof."""
    text = text[:_CHARACTERS_READ]
    other_script = len(_OTHER_SCRIPT.findall(text)) > len(_LETTER.findall(text)) / 5
    words = _WORD.findall(text.lower())
    if not other_script and _plainly_english([_zipf(word, "en") for word in words]):
        return "en"
    guess = str(_identifier()(text)[0])
    if other_script:
        return "und" if guess == "en" else guess
    known = [word for word in words if _zipf(word, "en") >= 2.5]
    if guess in ("zh", "ja", "ko") or not frequencies(guess, "small"):
        return "en" if len(known) >= len(words) / 2 else guess
    lead = sum(_zipf(word, guess) - _zipf(word, "en") for word in words)
    return guess if lead > max(1.5, 0.3 * len(words)) else "en"


def _plainly_english(commonness: list[float]) -> bool:
    """Mostly common words, or some common ones and hardly an unknown. It spares loading the identifier's 120 MB."""
    common, known = (sum(value >= least for value in commonness) for least in (4.5, 3.3))
    return common >= 0.7 * len(commonness) or (common >= 0.4 * len(commonness) and known >= 0.95 * len(commonness))


@cache
def _identifier() -> Callable[[str], tuple[object, float]]:
    with loading():
        import py3langid

        # Its model is read on first use.
        py3langid.classify("word")
    return cast("Callable[[str], tuple[object, float]]", py3langid.classify)


def _zipf(word: str, language: str) -> float:
    return 9 + log10(frequencies(language, "small").get(word, 1e-7))
