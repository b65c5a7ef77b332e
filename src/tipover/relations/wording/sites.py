"""The places where a text may be reworded, and what the masked model reads there."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from typing import TYPE_CHECKING

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import Span, Word, match_case, sentence_around
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH, english
from tipover.lang.en.tagger import class_shares, is_function_word, tag_by_rules, word_classes
from tipover.lang.en.thesaurus import Sense, known_classes, senses
from tipover.lang.en.usages import Usage, usages_in
from tipover.lang.en.verdicts import verdicts
from tipover.lang.spelling import zipf

if TYPE_CHECKING:
    from tipover.helpers.masked import Fit

_MOST_READ = 12
#: The rules' tag weighs this much, beside the masked model's shares, which add up to 1.
_VOTE_OF_THE_RULES = 0.25


@dataclass
class Site:
    """A word, or the head of a usage. `tags` are the rules' for the word before, itself and the next; "" for none."""

    target: Target
    span: Span
    tags: tuple[str, str, str]
    usages: list[Usage]
    fit: "Fit" = field(default_factory=dict)

    @property
    def written(self) -> str:
        return self.target.text[slice(*self.span)]

    @property
    def word(self) -> str:
        return self.written.lower()

    @cached_property
    def neighbours(self) -> tuple[str, str]:
        return english.neighbours(self.target.text, *self.span)

    @cached_property
    def classes(self) -> list[str]:
        """Those that the lexicon and the dictionary allow."""
        own = {usage.word_class for usage in self.usages} | ({"ADJ"} if self.word in verdicts() else set())
        return sorted(own | known_classes(self.word.partition(" ")[0]) - {"AUX"})

    @cached_property
    def word_class(self) -> str:
        shares = class_shares(self.fit)
        return max(self.classes, key=lambda kind: shares.get(kind, 0) + _VOTE_OF_THE_RULES * (kind == self.tags[1]))

    @cached_property
    def senses(self) -> list[Sense]:
        """Those of its class, the commonest first."""
        return [sense for sense in senses(self.word) if sense.word_class == self.word_class]

    @property
    def modifies_a_noun(self) -> bool:
        after, tag = self.neighbours[1], self.tags[2]
        is_other = is_function_word(after) or tag == "ADV" or (tag == "VERB" and after.endswith(("s", "ed", "ing")))
        return tag in ("NOUN", "PROPN") or ("NOUN" in word_classes(after) and not is_other)

    def lift(self, word: str) -> float | None:
        """How much likelier the word is here than anywhere else, in nats; None if the masked model can't spell it."""
        return self.fit[word] - log(10) * (max(zipf(word, ENGLISH.code), 2.5) - 9) if word in self.fit else None

    def best_lift(self, words: Iterable[str], default: float) -> float:
        return max((lift for word in words if (lift := self.lift(word)) is not None), default=default)

    def is_said_nearby(self, other: str) -> bool:
        start, end = self.span
        around = f"{self.target.text[max(0, start - 60) : start]} {self.target.text[end : end + 60]}"
        return other.lower() in regex.findall(r"[\w'’-]+", around.lower())

    def move(self, other: str) -> Move:
        return Move(
            english.mend_article(self.target.text, Edit(*self.span, match_case(other, self.written))), self.written
        )


def read_sites(targets: Sequence[Target], toolkit: Toolkit) -> list[list[Site]]:
    """For each target, those that the model leans on most first."""
    sites = [_sites(target) for target in targets]
    due = [[site for site in own if _needs_reading(site)][:_MOST_READ] for own in sites]
    asked = [(t.text, {site.span: _words_to_try(site) for site in own}) for t, own in zip(targets, due, strict=True)]
    for own, fits in zip(due, toolkit.masked.fit_spans(asked) if any(due) else [{}] * len(due), strict=True):
        for site in own:
            site.fit = fits[site.span]
    return [[site for site in own if site.fit or not _needs_reading(site)] for own in sites]


def _needs_reading(site: Site) -> bool:
    return not site.usages or (len(site.classes) > 1 and "" not in site.classes)


def _words_to_try(site: Site) -> list[str]:
    verdict = verdicts().get(site.word)
    listed = (other for sense in senses(site.word) for other in sense.substitutes)
    return [site.word, *listed, *(verdict.substitutes if verdict else ())]


def _sites(target: Target) -> list[Site]:
    text = target.text
    tags = tag_by_rules(text[: target.visible + 1])
    starting = {word.start: tag for word, tag in tags.items()}
    ending = {word.end: tag for word, tag in tags.items()}
    usages, sites = usages_in(text, target.visible), {}
    for word in target.words:
        here = [usage for usage in usages if word.touches(usage.span)]
        start, end = span = here[0].span if here else (word.start, word.end)
        plain = word.text.lower()
        listed = here or (plain not in english.FIXED_WORDS and (plain in verdicts() or senses(plain)))
        if listed and span not in sites and not _is_name(text, Word(text[start:end], start, end), bool(here)):
            around = ending.get(start - 1, ""), starting.get(start, ""), starting.get(end + 1, "")
            sites[span] = Site(target, span, around, here)
    return list(sites.values())


def _is_name(text: str, word: Word, framed: bool) -> bool:
    """A capital inside a sentence marks a name, except in a headline, where all long words have one.

    In a frame, "I" and "ATM" are no names.
    """
    start = sentence_around(text, word.start, word.end)[0]
    if not word.text[0].isupper() or not any(map(str.isalpha, text[start : word.start].rpartition(":")[2])):
        return False
    if framed and word.text.split()[0].isupper():
        return False
    opening = text[start : word.end].split()
    return len(opening) > 10 or any(other.islower() and len(other) > 4 for other in opening + text[start:].split()[:5])
