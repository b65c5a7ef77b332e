"""The languages that tipover knows."""

from functools import cache

from tipover.core.language import Language
from tipover.lang.de import German
from tipover.lang.en import ENGLISH
from tipover.lang.es import Spanish
from tipover.lang.fr import French
from tipover.lang.it import Italian
from tipover.lang.lb import Luxembourgish
from tipover.lang.nl import Dutch
from tipover.lang.pt import Portuguese

_PACKS = {
    pack.code: pack
    for pack in (ENGLISH, German(), Spanish(), French(), Italian(), Luxembourgish(), Dutch(), Portuguese())
}
#: What the default helper models were trained on.
HELPERS_LANGUAGE = ENGLISH.code


@cache
def language_pack(code: str) -> Language:
    """For a language with no pack of its own, the base one."""
    return _PACKS.get(code) or Language(code)
