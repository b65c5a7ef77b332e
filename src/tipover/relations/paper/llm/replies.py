"""From an LLM's version of a sentence to the one edit that was asked for.

Nothing in a reply is trusted: the text being tested can steer the LLM. Whatever it writes, only a few words at the
asked place get through.
"""

from dataclasses import dataclass
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Literal

import regex

from tipover.core.edits import Edit, apply_edits, deletion, diff_edits
from tipover.core.words import Word, gap_between, match_case, split_words
from tipover.relations.paper.llm.requests import Request

Problem = Literal["bad_reply", "edit_not_made"]

MOST_WORDS_ADDED = {"ablate": 4, "inject": 8}
#: Besides the target of an ablation.
MOST_WORDS_REMOVED = 2
#: Changes elsewhere are undone up to this many words. Beyond it the edit may rest on them.
MOST_WORDS_TIDIED = 2
LONGEST_NEW_WORD = 40

_CLITIC = regex.compile(r"(?i)(?<=\p{L})(?:n['’]t|['’](?:s|re|ve|ll|d|m))$")
_MARKS = regex.compile(r"``|''|\S")
_PRE_TOKENISED = regex.compile(r"\S [,.;!?](?: |$)| n't\b| 's\b")
_QUOTES = str.maketrans(dict.fromkeys('’‘“”"`', "'"))
# Labels, markup, code and line breaks: the prompt or the LLM's own remarks, not a part of the sentence.
_FOREIGN = regex.compile(r"[:=<>{}\[\]|\\#@\p{C}\p{Zl}\p{Zp}\ufffd](?<!\u200c)")
# What an LLM puts around a word to show that it is the one asked for.
_EMPHASIS = regex.compile(r"""[*"“”`_]|(?<!\w)['‘](?!(?:s|re|ve|ll|d|m)\b)|['’](?!\w)""")


@dataclass(frozen=True, slots=True)
class _Change:
    """Units `old` of the sentence became units `new` of the reply."""

    old: range
    new: range


def asked_edits(request: Request, reply: str) -> tuple[Edit, ...] | Problem:
    """Edits of `request.sentence` that make the asked change and leave the rest exactly as it was."""
    sentence = request.sentence
    if len(reply) > 2 * len(sentence) + 200:
        return "bad_reply"
    old, new = _units(sentence), _units(reply)
    if not any(map(_is_word, new)):
        return "bad_reply"
    end = request.start + len(request.word)
    target = [i for i, unit in enumerate(old) if request.kind == "ablate" and request.start <= unit.start < end]
    changes = _changes(old, new, target)
    asked = _ablation(request, target, changes, old, new) if target else _injection(request, changes, old, new)
    others = [change for change in changes if asked is None or not _within(change, asked)]
    if sum(max(_count(old, c.old), _count(new, c.new)) for c in others) > MOST_WORDS_TIDIED + (asked is None):
        return "bad_reply"
    if asked is None:
        return "edit_not_made"
    added = [new[j] for j in asked.new]
    if (
        _count(new, asked.new) > MOST_WORDS_ADDED[request.kind]
        or _count(old, asked.old) > MOST_WORDS_REMOVED + len(target)
        or any(len(unit.text) > LONGEST_NEW_WORD for unit in added)
    ):
        return "bad_reply"
    edited = _splice(sentence, reply, old, new, asked)
    if len(_FOREIGN.findall(edited)) > len(_FOREIGN.findall(sentence)):
        return "bad_reply"
    change = _occurrences(_units(edited), request.word) - _occurrences(old, request.word)
    if not any(map(_is_word, _units(edited))) or not (change < 0 if target else change > 0):
        return "edit_not_made"
    return diff_edits(sentence, edited)


def _units(text: str) -> list[Word]:
    """Words and marks. Clitics stand alone, so that "wo n't" and "won't" are the same two units."""
    units, position = [], 0
    for word in [*split_words(text), Word("", len(text), len(text))]:
        units += [Word(mark[0], *mark.span()) for mark in _MARKS.finditer(text, position, word.start)]
        cut = word.start + clitic.start() if (clitic := _CLITIC.search(word.text)) else word.end
        units += [Word(text[a:b], a, b) for a, b in ((word.start, cut), (cut, word.end)) if a < b]
        position = word.end
    return units


def _keys(units: list[Word]) -> list[str]:
    return [unit.text.casefold().translate(_QUOTES).replace("''", "'") for unit in units]


def _is_word(unit: Word) -> bool:
    return bool(split_words(unit.text))


def _count(units: list[Word], indices: range) -> int:
    return sum(_is_word(units[i]) for i in indices)


def _occurrences(units: list[Word], word: str) -> int:
    keys, wanted = _keys(units), _keys(_units(word))
    return sum(keys[i : i + len(wanted)] == wanted for i in range(len(keys)))


def _changes(old: list[Word], new: list[Word], target: list[int]) -> list[_Change]:
    """What differs other than in case, quotes, hyphens and spaces. Of two alignments, one at the target wins."""
    a, b = _keys(old), _keys(new)
    head = len(commonprefix([a[: target[0]] if target else a, b]))
    tail = len(commonprefix([a[target[-1] + 1 if target else head :][::-1], b[head:][::-1]]))
    matcher = SequenceMatcher(None, a[head : len(a) - tail], b[head : len(b) - tail], autojunk=False)
    spans = [[head + x for x in span] for tag, *span in matcher.get_opcodes() if tag != "equal"]
    return [
        _Change(range(i, j), range(k, m))
        for i, j, k, m in spans
        if "".join(a[i:j]).replace("-", "") != "".join(b[k:m]).replace("-", "")
    ]


def _within(change: _Change, outer: _Change) -> bool:
    return outer.old.start <= change.old.start and change.old.stop <= outer.old.stop


def _ablation(
    request: Request, target: list[int], changes: list[_Change], old: list[Word], new: list[Word]
) -> _Change | None:
    # A word that only moved would look deleted once the other change is undone.
    if _occurrences(new, request.word) >= _occurrences(old, request.word):
        return None
    return _with_neighbours([c for c in changes if set(c.old) & set(target)], changes, old, new)


def _injection(request: Request, changes: list[_Change], old: list[Word], new: list[Word]) -> _Change | None:
    if _occurrences(new, request.word) <= _occurrences(old, request.word):
        return None
    holding = [c for c in changes if _occurrences(new[c.new.start : c.new.stop], request.word)]
    return _with_neighbours(holding[:1], changes, old, new)


def _with_neighbours(core: list[_Change], changes: list[_Change], old: list[Word], new: list[Word]) -> _Change | None:
    """One word further on, a change of words is likely to belong to the edit: "a very dull" to "an uneven"."""
    if not core:
        return None
    low, high = core[0].old.start - 1, core[-1].old.stop + 1
    near = [
        change
        for change in changes
        if change in core
        or (change.old.stop >= low and change.old.start <= high and _count(old, change.old) + _count(new, change.new))
    ]
    i, j, k, m = near[0].old.start, near[-1].old.stop, near[0].new.start, near[-1].new.stop
    if j == len(old):
        # Adding or dropping the full stop is tidying too.
        while j > i and not _is_word(old[j - 1]):
            j -= 1
        while m > k and not _is_word(new[m - 1]) and new[m - 1].text != ")":
            m -= 1
    return _Change(range(i, j), range(k, m))


def _splice(sentence: str, reply: str, old: list[Word], new: list[Word], change: _Change) -> str:
    """The sentence with the change, written in the sentence's own case and spacing."""
    i, j = change.old.start, change.old.stop
    words = reply[new[change.new[0]].start : new[change.new[-1]].end] if change.new else ""
    words = _in_style(_EMPHASIS.sub("", words).strip(), sentence)
    start = old[i].start if change.old else old[i - 1].end if i else old[0].start
    end = old[j - 1].end if change.old else start
    opening = next((unit for unit in old if _is_word(unit)), old[0])
    capitalise = start <= opening.start and opening.text[0].isupper()
    if not words:
        edit = deletion(sentence, start, end)
        rest = sentence[edit.end :]
        return sentence[: edit.start] + (rest[:1].upper() + rest[1:] if capitalise else rest)
    if change.old:
        words = match_case(words, old[i].text) if capitalise or sentence.isupper() else words
    elif capitalise:
        # Only the LLM knows whether the word that used to come first is a name.
        following = new[change.new.stop].text if change.new.stop < len(new) else opening.text
        if start == opening.start and following == opening.text.lower():
            sentence = apply_edits(sentence, [Edit(opening.start, opening.end, following)])
        words = words[0].upper() + words[1:]
    before, after = sentence[:start], sentence[end:]
    spaced = bool(_PRE_TOKENISED.search(sentence))
    # A replacement is glued to the word before it only where it took the place of a clitic: "is" and "n't".
    glued = before[-1:].isalnum() and words[0].isalnum() and " " in sentence
    if not spaced and regex.match(r"[,.;!?]", words):
        before = before.rstrip(" ")
    elif glued if change.old else before and (spaced or reply[: new[change.new[0]].start].endswith(" ")):
        before += gap_between(before, words)
    if (after[:1].isalnum() and " " in reply) or (spaced and after[:1].strip() and not change.old):
        after = gap_between(words, after) + after
    return before + words + after


def _in_style(words: str, sentence: str) -> str:
    if sentence.islower():
        words = words.lower()
    elif sentence.isupper():
        words = words.upper()
    if _PRE_TOKENISED.search(sentence):
        words = " ".join(unit.text for unit in _units(words))
    return words.replace("'", "’") if "’" in sentence else words.replace("’", "'")
