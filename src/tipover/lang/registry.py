"""The languages that tipover knows. Most are only data, in packs.toml."""

import tomllib
from functools import cache
from importlib import import_module, resources
from typing import Any

from tipover.core.language import Language, word_set
from tipover.lang.en import ENGLISH
from tipover.lang.spelling import commonest_words

#: What the default helper models were trained on.
HELPERS_LANGUAGE = ENGLISH.code
#: Those that need code too, each in the folder of its name.
_CLASSES = {"ja": "Japanese", "ko": "Korean", "zh": "Chinese"}


@cache
def language_pack(code: str) -> Language:
    """For a language with no pack of its own, the base one."""
    if code == ENGLISH.code:
        return ENGLISH
    pack: Language = (getattr(import_module(f"tipover.lang.{code}"), _CLASSES[code]) if code in _CLASSES else Language)(
        code
    )
    own = dict(listed_packs().get(code, {}))
    like = listed_packs().get(own.pop("like", ""), {})
    for name, value in (like | own).items():
        usual = getattr(Language, name)
        if isinstance(usual, frozenset):
            value = word_set(value)
        elif isinstance(usual, tuple):
            value = tuple(value.split() if isinstance(value, str) else value)
        setattr(pack, name, value)
    pack.function_words = commonest_words(code) | pack.negations
    return pack


@cache
def listed_packs() -> dict[str, dict[str, Any]]:
    return tomllib.loads(resources.files(__package__).joinpath("packs.toml").read_text("utf-8"))
