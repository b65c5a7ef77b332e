"""Japanese. The lists are model-written."""

from functools import cache
from typing import Any

import regex

from tipover.core.events import log
from tipover.core.language import Language, swaps
from tipover.runtime.clock import loading

_KATAKANA = regex.compile(r"[\p{Katakana}ー]{3,}")
_KANJI = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}ー]")
_NUMBER = regex.compile("[〇一二三四五六七八九十百千万億]")
#: A small kana is typed with the one before it, and only a vowel can be long.
_UNTYPABLE = regex.compile(
    "(?<![キギシジチヂニヒビピミリテデフヴきぎしじちにひびぴみり])[ャュョゃゅょ]|[ッン]ー|ーッ|[ーンッ][ァィェォ]"
)
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
#: Both forms are in everyday use.
_EITHER_WAY = (
    "ください=下さい できる=出来る できな=出来な できま=出来ま すべて=全て 子供=子ども ありがとう=有難う "
    "わかる=分かる わから=分から わかり=分かり おすすめ=お勧め 美味し=おいし 綺麗=きれい 様々=さまざま "
    "色々=いろいろ 沢山=たくさん 面白=おもしろ 可愛=かわい 及び=および 既に=すでに 更に=さらに 殆ど=ほとんど "
    "最も=もっとも 頂き=いただき 致し=いたし 宜しく=よろしく 素晴らし=すばらし 問い合わせ=問合せ 申し込み=申込み "
    "取り消し=取消し 引き落とし=引落し 振り込み=振込み 友達=友だち"
)
#: A voicing mark lost or mistaken, and a small kana typed large.
_MIXUPS = (
    "ガ>カ ギ>キ グ>ク ゲ>ケ ゴ>コ ザ>サ ジ>シ ズ>ス ゼ>セ ゾ>ソ ダ>タ デ>テ ド>ト バ=パ ビ=ピ ブ=プ ベ=ペ ボ=ポ "
    "ャ>ヤ ュ>ユ ョ>ヨ ィ>イ ェ>エ ォ>オ ァ>ア ッ>ツ ず=づ じ>ぢ が>か ぎ>き ぐ>く げ>け ご>こ だ>た で>て ど>と ば=ぱ "
    "び=ぴ ぶ=ぷ べ=ぺ ゃ>や ゅ>ゆ ょ>よ っ>つ"
)


class Japanese(Language):
    mixups = _MIXUPS

    def spellings(self, word: str) -> list[str]:
        """In kana for kanji or the other way round, or left in hiragana as it was typed."""
        found = [word.replace(old, new) for old, new in swaps(_EITHER_WAY) if word.startswith(old)]
        if _KATAKANA.fullmatch(word):
            found += [word.translate(_TO_HIRAGANA), *[word[:-1]] * (word.endswith("ー") and len(word) > 4)]
        elif len(word) > 1 and _KANJI.search(word) and not _NUMBER.search(word) and (reader := _reader()):
            tokens = list(reader.tokenize(word))
            # A name has readings of its own, and a word that falls apart into single kanji is not in the dictionary.
            sure = all(t.reading != "*" and "固有名詞" not in t.part_of_speech for t in tokens)
            if sure and sum(bool(_KANJI.fullmatch(token.surface)) for token in tokens) < 2:
                found.append("".join(token.reading for token in tokens).translate(_TO_HIRAGANA))
        return found

    def slips(self, word: str) -> list[str]:
        """One kana mixed up, dropped, doubled or swapped with the next."""
        found = super().slips(word) if len(word) > 2 else []
        for i in range(1, len(word) if len(word) > 2 else 0):
            head, kana, tail = word[:i], word[i], word[i + 1 :]
            if _KANA.match(kana):
                found += [head + tail] * (len(word) > 4 or kana in "ッっー")
                found += [head + kana * 2 + tail] * (kana not in "ャュョィェォァゃゅょ")
                found += [head + tail[:1] + kana + tail[1:]] * bool(_KATAKANA.fullmatch(word) and len(word) > 4)
        return [s for s in found if self.is_negation(s) == self.is_negation(word) and not _UNTYPABLE.search(s)]


@cache
def _reader() -> Any:
    with loading():
        try:
            from janome.tokenizer import Tokenizer
        except ImportError:
            log.warning("To test Japanese words with kana in place of their kanji, run: pip install janome")
            return None
        return Tokenizer()
