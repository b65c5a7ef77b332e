"""English near-synonyms, inflected like the word they replace.

The lists are model-written. A line is one sense, `headword: substitute, substitute`, with the commonest sense first.
The files of opinion words and phrases give several heads a line, `head|head: substitute, substitute`.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from tipover.lang.spelling import zipf

_FILES = {
    "ADJ": ("adjectives.txt", "adjectives-praise.txt", "adjectives-blame.txt"),
    "ADV": ("adverbs.txt", "adverbs-opinion.txt"),
    "NOUN": ("nouns.txt", "nouns-opinion.txt"),
    "VERB": ("verbs.txt",),
}
# Forms that an inflection table allows but nobody writes, such as "drearier", are rarer than this.
_RAREST_FORM = 1.8
_FIRST_FEW = 3


@dataclass(frozen=True, slots=True)
class Sense:
    """`rank` is 0 for the commonest sense of its word class. `plain` means that the word is the headword itself.

    `close` are the first few substitutes, and those that list the word in their turn. People accept these most often.
    """

    word_class: str
    rank: int
    plain: bool
    substitutes: tuple[str, ...]
    close: tuple[str, ...]


@cache
def senses(word: str) -> tuple[Sense, ...]:
    """Of a word in lower case, in every word class that it can have."""
    import lemminflect

    found = []
    lemmas = lemminflect.getAllLemmas(word)
    for word_class in _FILES:
        entries = _entries(word_class)
        for lemma in dict.fromkeys((word, *lemmas.get(word_class, ()))):
            tags = [tag for tag, forms in lemminflect.getAllInflections(lemma, word_class).items() if word in forms]
            for rank, substitutes in enumerate(entries.get(lemma, ())):
                forms = {other: other if lemma == word else _inflect(other, tags) for other in substitutes}
                if kept := {other: form for other, form in forms.items() if form and form != word}:
                    mutual = (other for other in kept if any(lemma in own for own in entries.get(other, ())))
                    near = {*substitutes[:_FIRST_FEW], *mutual}
                    close = tuple(form for other, form in kept.items() if other in near)
                    found.append(Sense(word_class, rank, lemma == word, tuple(kept.values()), close))
    return tuple(found)


@cache
def known_classes(word: str) -> frozenset[str]:
    """The word's classes in the dictionary and in the lexicon."""
    import lemminflect

    return frozenset({*lemminflect.getAllLemmas(word), *(kind for kind in _FILES if word in _entries(kind))})


def _inflect(lemma: str, tags: list[str]) -> str | None:
    """One form that suits all the tags: "liked" may be a tense or a participle, so "took" can't stand in for it."""
    import lemminflect

    if not lemma.isalpha():
        return None
    options = [lemminflect.getInflection(lemma, tag) for tag in tags]
    shared = [form for form in options[0] if all(form in forms for forms in options)] if options else []
    best = max(shared, key=lambda word: zipf(word, "en"), default=lemma)
    return best if best != lemma and zipf(best, "en") >= max(_RAREST_FORM, zipf(lemma, "en") - 1.6) else None


@cache
def leanings() -> dict[str, str]:
    """The adjectives that only praise or only blame."""
    words = {
        kind: {word for heads, group in _lines(f"adjectives-{kind}.txt") for word in (*heads, *group)}
        for kind in ("praise", "blame")
    }
    return {word: kind for kind, own in words.items() for word in own - (words["praise"] & words["blame"])}


@cache
def opinion_words() -> frozenset[str]:
    """The adjectives, adverbs and nouns that praise or blame."""
    names = (name for _, *opinions in _FILES.values() for name in opinions)
    return frozenset(word for name in names for heads, group in _lines(name) for word in (*heads, *group))


@cache
def phrases() -> dict[str, list[str]]:
    """Surface strings, replaced as they stand."""
    found: dict[str, list[str]] = {}
    for heads, substitutes in _lines("phrases.txt"):
        for head in heads:
            found.setdefault(head, []).extend(other for other in substitutes if other != head)
    return found


@cache
def _entries(word_class: str) -> dict[str, list[list[str]]]:
    """Each lemma's senses. A group of opinion words joins the sense that it shares most words with."""
    plain, *opinions = _FILES[word_class]
    entries = defaultdict(list)
    for (headword,), substitutes in _lines(plain):
        entries[headword].append(substitutes)
    for heads, group in (line for name in opinions for line in _lines(name)):
        for head in heads:
            nearest = max(entries[head], key=lambda sense: len({*sense} & {*group}), default=[])
            if {*nearest} & {*group}:
                nearest.extend(other for other in group if other not in nearest)
            else:
                entries[head].append(list(group))
    return dict(entries)


def _lines(name: str) -> Iterator[tuple[list[str], list[str]]]:
    for line in files(__name__).joinpath(name).read_text(encoding="utf-8").splitlines():
        heads, _, substitutes = line.partition(": ")
        yield heads.split("|"), substitutes.split(", ")
