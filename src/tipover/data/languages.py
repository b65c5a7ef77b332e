"""The column that says which language each row is in."""

from collections import Counter
from functools import lru_cache

from tipover.data.cells import as_string
from tipover.data.names import name_key
from tipover.data.seeds import cell
from tipover.data.source import Broken, Record, Source

_COLUMNS = ("language", "lang", "languagecode", "langcode", "locale", "sprache", "langue", "idioma", "lingua")
#: A column of programming languages has a few values that are also codes.
_SHARE_OF_LANGUAGES = 0.8
_NAMES = (
    "af afrikaans, am amharic, ar arabic العربية, az azerbaijani, be belarusian, bg bulgarian, bn bengali bangla, "
    "bs bosnian, ca catalan, cs czech, cy welsh, da danish dansk, de german deutsch, el greek, en english, "
    "es spanish español, et estonian, eu basque, fa persian farsi, fi finnish suomi, fr french français, gl galician, "
    "gu gujarati, he hebrew, hi hindi, hr croatian, hu hungarian, hy armenian, id indonesian, is icelandic, "
    "it italian italiano, ja japanese 日本語, ka georgian, kk kazakh, km khmer, kn kannada, ko korean 한국어, "
    "lt lithuanian, lv latvian, mk macedonian, ml malayalam, mn mongolian, mr marathi, ms malay, my burmese, "
    "ne nepali, nl dutch nederlands, no norwegian norsk nb nn, pa punjabi, pl polish polski, pt portuguese português, "
    "ro romanian, ru russian русский, sk slovak, sl slovenian, sq albanian, sr serbian, sv swedish svenska, "
    "sw swahili, ta tamil, te telugu, th thai, tl tagalog filipino fil, tr turkish türkçe, uk ukrainian, ur urdu, "
    "uz uzbek, vi vietnamese, zh chinese mandarin cantonese yue 中文"
)
_CODES = {name: names.split()[0] for names in _NAMES.split(", ") for name in names.split()}


def language_column(source: Source) -> str | None:
    named = [column for name in _COLUMNS for column in source.columns if name_key(column) == name]
    for column in named:
        values = filter(None, (as_string(cell(record, column)).strip() for record in source.preview()))
        known = Counter(bool(language_code(value)) for value in values)
        if known and known[True] >= _SHARE_OF_LANGUAGES * known.total():
            return column
    return None


def language_in(record: Record | Broken, column: str) -> str:
    return "" if isinstance(record, Broken) else language_code(as_string(cell(record, column))[:40])


@lru_cache(maxsize=1024)
def language_code(value: str) -> str:
    """The shortest code of "de", "pt_BR", "deu_Latn" or "German". Empty for what is no language."""
    first = value.strip().lower().replace("_", " ").replace("-", " ").partition(" ")[0]
    if first in _CODES or not (first.isascii() and first.isalpha() and len(first) in (2, 3)):
        return _CODES.get(first, "")
    import langcodes

    if first in ("und", "mul", "zxx", "mis", "nan", "na", "unk") or not langcodes.tag_is_valid(first):
        return ""
    code = langcodes.standardize_tag(first, macro=True).partition("-")[0]
    return _CODES.get(code, code)
