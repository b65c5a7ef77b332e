"""Everyday words and phrases, each in a frame that settles its sense: "charged me twice", not "charged the battery".

The lists are model-written. A line is `before [head|head] after: substitute, substitute`. `before` and `after` are
regular expressions for the text to each side, in lower case, with the shorthands of `_SHORTHANDS`. To them the head
stands in ⟦ ⟧. A verb is inflected in its first word and a noun in its last. In "turn ~down", an object pronoun goes
before the particle.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import regex

from tipover.core.edits import Edit
from tipover.core.language import word_set
from tipover.core.words import Span, match_case, sentence_around, split_words
from tipover.lang.tidy import tidy

_FILES = {"VERB": "verbs.txt", "NOUN": "nouns.txt", "ADJ": "adjectives.txt", "": "phrases.txt"}
_LINE = regex.compile(r"(?P<before>.*?) ?\[(?P<heads>[a-zé' |-]{2,})\] ?(?P<after>.*): (?P<substitutes>[^:]+)")
_BE = r"(?:is|are|was|were|be|been|being|am|get|gets|got|getting|gotten|\w+'(?:s|re|m))(?:n'?t)?"
_NO_OBJECT = (
    "to|that|of|in|on|at|by|for|from|with|into|as|about|and|or|but|so|if|when|because|since|after|before|while|until|yet"
    "|now|today|tomorrow|yesterday|again|here|there|anymore|is|was|are|were|has|have|i|we|online|abroad|please|via|using"
    r"|through|like|last|too|\w+ly"
)
_PARTICIPLE = r"\w+(?:ed|en|ent|wn|ught|aid|ost)\b"
#: Each may use those above it.
_SHORTHANDS = {
    "...": r" ?(?:[\w'$£€-]+ ){0,3}",
    "START": r"(?<=^|[.,:;!?] |\bplease )",
    "END": r" ?(?=[.,;:!?)]|--|$)",
    "WH": r"(?:what|why|how|when|where|which|who)\b",
    "BE": rf"{_BE}(?: (?:not|still|just|so|very|really|now|also|always|all|\w+ly))*",
    "PASSIVE": rf"(?<=\b{_BE}(?: (?!i |you |we |they |to )[\w'-]+| i| we){{0,4}} ⟦{_PARTICIPLE}[^⟧]*⟧ ?)",
    "OBJECT": rf"(?:(?=[\w$£€])(?!(?:{_NO_OBJECT})\b)|PASSIVE)",
    "ALONE": rf"(?:END|(?=(?:{_NO_OBJECT})\b))",
    "MONEY": r"(?:money|cash|funds|[$£€] ?\d+|\d+ (?:dollars|euros|pounds))",
    "GOODS": r"(?:card|order|package|parcel|item|phone|laptop|device|charger|ticket|passport|product|sim)s?",
    "PRAISE": r"(?:useful|helpful|hard|difficult|easy|confusing|interesting|boring|annoying)",
}
_UNCOUNTED = word_set(
    "help assistance advice guidance information info money cash mail post shipping documentation identification "
    "personnel staff children trouble charm appeal allure energy vitality vigor garbage trash junk rubbish progress "
    "state dreck tripe"
)
_PARTICLE = regex.compile(
    r"(?i)(?: (?:it|them|me|us|this|that))? (?:up|out|off|down|back|away|over|around)\b(?! to \d)"
)
_PRONOUN = regex.compile(r"(?i) (?:it|them|me|us|you|him|(?:this|that)(?= ?[.,!?]| (?:for|please)\b|$))(?![\w'’])")
_NO_VERB_FOLLOWS = regex.compile(r"\b(?:an?|the|my|your|our|their|his|its|no|any|every|another) ⟦")
_PARTICIPLE_FOLLOWS = regex.compile(
    rf"(?:\b(?:{_BE}|ha(?:ve|s|d)(?:n'?t)?)|'ve)(?: (?:i|you|we|it|not|still|just|yet|\w+ly))* ⟦"
)
_TENSE_FOLLOWS = regex.compile(r"\b(?:i|we|you|he|she|they|someone|somebody)(?: (?:just|also|\w+ly))* ⟦")
_BARE_VERB_FOLLOWS = regex.compile(r"(?:^|\b(?:to|please|can|could|will|would|(?:do|can|could|should) (?:i|you|we)) )⟦")


@dataclass(frozen=True, slots=True)
class Usage:
    """`word_class` is empty for a phrase. `edits` are the ways to say it otherwise."""

    span: Span
    word_class: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class _Entry:
    word_class: str
    before: str
    after: str
    substitutes: tuple[str, ...]


def usages_in(text: str, end: int) -> list[Usage]:
    """Those that start before `end`. Where two heads start at one word, the longer one stands."""
    found, taken = [], 0
    for word in split_words(text[: end + 1]):
        for surface, entries in _index().get(_plain(word.text), ()) if word.start >= taken else ():
            span = word.start, word.start + len(surface)
            whole = _plain(text[slice(*span)]) == surface and not regex.match(r"[\w'’/-]", text[span[1] : span[1] + 1])
            if whole and (here := _usages_at(text, span, entries)):
                found += here
                taken = span[1]
                break
    return found


def has_particle(text: str, end: int) -> bool:
    """Whether the verb that ends there is half of one such as "send it back"."""
    return _PARTICLE.match(text, end) is not None


def _usages_at(text: str, span: Span, entries: list[tuple[_Entry, frozenset[str]]]) -> list[Usage]:
    left, right = sentence_around(text, *span, 90)
    marked = tidy(_plain(f"{text[left : span[0]]}⟦{text[slice(*span)]}⟧{text[span[1] : right]}"))
    edits: dict[str, list[Edit]] = defaultdict(list)
    for entry, tags in entries:
        if entry.word_class == "VERB" and (_NO_VERB_FOLLOWS.search(marked) or has_particle(text, span[1])):
            continue
        if _frame(entry.before, entry.after).search(marked):
            forms = (_inflected(other, entry.word_class, _narrowed(tags, marked)) for other in entry.substitutes)
            edits[entry.word_class] += [_edit(text, span, form) for form in forms if form]
    said = _plain(text[slice(*span)])
    distinct = {
        kind: tuple(dict.fromkeys(e for e in own if _plain(e.replacement) != said)) for kind, own in edits.items()
    }
    return [Usage(span, kind, own) for kind, own in distinct.items() if own]


def _edit(text: str, span: Span, form: str) -> Edit:
    (start, end), pronoun = span, _PRONOUN.match(text, span[1])
    said = text[start:end]
    form = regex.sub(r"\bi\b", "I", form) if regex.search(r"\bI\b|^\p{Lu}", said) else form
    form = (
        regex.sub(r"\b(?:pin|id|fx|pc|atm)\b", lambda short: short[0].upper(), form) if text != text.lower() else form
    )
    # "ATM" is short for something, and not shouted.
    like = said.lower() if said[:2].isupper() and not text.isupper() else said
    if pronoun and " ~" in form:
        return Edit(start, pronoun.end(), match_case(form.replace(" ~", f"{pronoun[0]} "), like))
    return Edit(start, end, match_case(form.replace("~", ""), like))


def _narrowed(tags: frozenset[str], marked: str) -> frozenset[str]:
    """Of the forms that "lost" or "set" may be, those that the words before it allow."""
    for pattern, tag in ((_PARTICIPLE_FOLLOWS, "VBN"), (_BARE_VERB_FOLLOWS, "VB"), (_TENSE_FOLLOWS, "VBD")):
        if tag in tags and pattern.search(marked) and not (tag == "VBD" and "VB" in tags):
            return frozenset({tag})
    return tags


@cache
def _inflected(phrase: str, word_class: str, tags: frozenset[str]) -> str | None:
    """None if no one form suits all the tags."""
    forms = {_forms(phrase, word_class).get(tag) for tag in tags}
    return forms.pop() if len(forms) == 1 else None


@cache
def _forms(phrase: str, word_class: str) -> dict[str, str]:
    import lemminflect

    if word_class == "VERB":
        verb, space, rest = phrase.partition(" ")
        prefix, hyphen, verb = verb.rpartition("-")
        tags = ("VB", "VBZ", "VBG", "VBD", "VBN")
        return {tag: prefix + hyphen + lemminflect.getInflection(verb, tag)[0] + space + rest for tag in tags}
    if (
        word_class == "NOUN"
        and " of " not in phrase
        and phrase not in _UNCOUNTED
        and not regex.search("[^s]s$", phrase)
    ):
        return {
            "": phrase,
            "NNS": regex.sub(r"(?<=[^aeiou])y$", "ie", regex.sub(r"(?<=s|x|ch|sh)$", "e", phrase)) + "s",
        }
    return {"": phrase}


@cache
def _index() -> dict[str, list[tuple[str, list[tuple[_Entry, frozenset[str]]]]]]:
    """By first word: each form of each head, the longest first, with its entries and the tags that it may have."""
    by_surface = defaultdict(list)
    for heads, entry in _entries():
        for forms in (_forms(head, entry.word_class) for head in heads):
            for surface in dict.fromkeys(forms.values()):
                by_surface[surface].append((entry, frozenset(tag for tag in forms if forms[tag] == surface)))
    index = defaultdict(list)
    for surface in sorted(by_surface, key=len, reverse=True):
        index[surface.partition(" ")[0]].append((surface, by_surface[surface]))
    return dict(index)


def _entries() -> Iterator[tuple[list[str], _Entry]]:
    for word_class, name in _FILES.items():
        for line in files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                parts = _LINE.fullmatch(line)
                assert parts, line
                substitutes = tuple(parts["substitutes"].split(", "))
                yield parts["heads"].split("|"), _Entry(word_class, parts["before"], parts["after"], substitutes)


@cache
def _frame(before: str, after: str) -> regex.Pattern[str]:
    pattern = rf"(?:(?<![\w'])|(?=n't|'))(?:{before}) ?⟦[^⟧]*⟧ ?+{after}(?!(?<=\w)\w)"
    pattern = pattern.replace("... ", "...")
    for name, meaning in reversed(_SHORTHANDS.items()):
        pattern = pattern.replace(name, meaning)
    return regex.compile(pattern)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")
