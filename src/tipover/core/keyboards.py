"""The usual keyboard of each script."""

import unicodedata
from collections.abc import Sequence

_QWERTY = "qwertyuiop asdfghjkl zxcvbnm"
_OTHERS = (
    "йцукенгшщзхъ фывапролджэ ячсмитьбю",
    "ςερτυθιοπ ασδφγηξκλ ζχψωβνμ",
    "ضصثقفغعهخحجد شسيبلاتنمكط ئءؤر ىةوزظ",
    "קראטוןםפ שדגכעיחלךף זסבהנמצתץ",
    "ภถุึคตจขช ๆไำพะัีรนยบล ฟหกดเ้่าสวง ผปแอิืทมใฝ",
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ ㅁㄴㅇㄹㅎㅗㅓㅏㅣ ㅋㅌㅊㅍㅠㅜㅡ",
    "ქწერტყუიოპ ასდფგჰჯკლ ზხცვბნმ",
)
_INSCRIPT = "ौैाीूबहगदजड ोे्िुपरकतचट ंमनवलस"
#: India's scripts share the InScript keyboard, and Unicode lays them out alike, in blocks of 128.
_INDIAN_SCRIPTS = 9


def keys_beside(own_rows: Sequence[str]) -> dict[str, str]:
    """The keys to the left and right of each letter, where most slips land."""
    rows = " ".join([_QWERTY, *_OTHERS, *map(_inscript, range(_INDIAN_SCRIPTS)), *own_rows]).split()
    return {key: row[max(0, i - 1) : i] + row[i + 1 : i + 2] for row in rows for i, key in enumerate(row)}


def _inscript(block: int) -> str:
    keys = (key if key == " " else chr(ord(key) + 128 * block) for key in _INSCRIPT)
    return "".join(key if unicodedata.name(key, "") else " " for key in keys)
