"""Near-synonyms in the sense that the sentence calls for."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log
from statistics import fmean
from typing import TYPE_CHECKING

from tipover.core.edits import Edit
from tipover.core.protocols import Move, Target
from tipover.core.words import Word, match_case, sentence_around
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH, english
from tipover.lang.en.tagger import tag_by_rules
from tipover.lang.en.thesaurus import Sense, kindred, senses
from tipover.lang.spelling import zipf
from tipover.relations.genre import reads_as_message

if TYPE_CHECKING:
    from tipover.helpers.masked import Fit

_MOST_SITES = 12
#: How much worse than the original a sense's best words may fit, in nats. In an idiom or a title they fit far worse.
_WORST_SENSE = -6.5
_WORST_WORD = -8.0
#: A word that is this much less likely here than anywhere else does not belong, however badly the original fits.
_OUT_OF_PLACE = -1.0
#: A word with a higher log probability than this is probably part of a fixed phrase.
_EXPECTED = -3.0
_WORST_SENSE_IF_EXPECTED = -3.5
_SURELY_FITS = -7.0
_RARER_SENSE = 1.3
_OTHER_CLASS = 3.0
#: Senses that fit within this of the best are used too.
_CLOSE = 1.0
#: The fit of a word that is too rare for the masked model to know.
_USUAL_FIT = 4.0


@dataclass(frozen=True, slots=True)
class Site:
    word: Word
    senses: tuple[Sense, ...]
    tag: str

    def doubt(self, sense: Sense) -> float:
        """What speaks against a sense before its words are tried. The tagger errs, so it has no veto."""
        participle = self.word.text.endswith(("ing", "ed")) and {sense.word_class, self.tag} <= {"ADJ", "VERB"}
        return _RARER_SENSE * sense.rank + _OTHER_CLASS * (sense.word_class != self.tag and not participle)


def synonym_moves(targets: Sequence[Target], toolkit: Toolkit) -> list[list[list[Move]]]:
    """For each target, a list of moves for each of the words that the model leans on most."""
    sites = [{(site.word.start, site.word.end): site for site in _sites(target)} for target in targets]
    asked = [
        (target.text, {span: [site.word.text.lower(), *_substitutes(site)] for span, site in own.items()})
        for target, own in zip(targets, sites, strict=True)
    ]
    fits = toolkit.masked.fit_spans(asked) if any(sites) else [{}] * len(targets)
    return [
        [_moves(target, site, fit[span]) for span, site in own.items()]
        for target, own, fit in zip(targets, sites, fits, strict=True)
    ]


def _substitutes(site: Site) -> list[str]:
    return [*(word for sense in site.senses for word in sense.substitutes), *kindred(site.word.text.lower())]


def _sites(target: Target) -> list[Site]:
    sites, tags = [], tag_by_rules(target.text[: target.visible + 1])
    for word in target.words:
        if (
            word.text.lower() not in english.FIXED_WORDS
            and (own := senses(word.text.lower()))
            and not _is_name(target.text, word)
        ):
            sites.append(Site(word, own, tags.get(word, "")))
            if len(sites) == _MOST_SITES:
                break
    return sites


def _is_name(text: str, word: Word) -> bool:
    """A capital inside a sentence marks a name, except in a headline, where all long words have one."""
    start = sentence_around(text, word.start, word.end)[0]
    if not word.text[0].isupper() or not any(map(str.isalpha, text[start : word.start].rpartition(":")[2])):
        return False
    opening = text[start : word.end].split()
    return len(opening) > 10 or any(other.islower() and len(other) > 4 for other in opening + text[start:].split()[:5])


def _moves(target: Target, site: Site, fit: "Fit") -> list[Move]:
    word = site.word
    # How much likelier a word is here than anywhere else.
    lift = {other: value - log(10) * (max(zipf(other, ENGLISH.code), 2.5) - 9) for other, value in fit.items()}
    if english.neighbours(target.text, word.start, word.end)[0] in ("a", "an"):
        # The article that stands there now speaks against words that need the other one.
        lift = {other: x for other, x in lift.items() if len(_edits(target, word, other)) == 1}
    own = lift.get(word.text.lower(), _USUAL_FIT)

    def standing(sense: Sense) -> float:
        best = sorted((lift[other] for other in sense.substitutes if other in lift), reverse=True)[:2]
        return (max(fmean(best), best[0] - 1) if best else min(own - 2, 1.0)) - site.doubt(sense)

    sense = max(site.senses, key=standing)
    expected = fit.get(word.text.lower(), -inf) > _EXPECTED
    if standing(sense) - own < (_WORST_SENSE_IF_EXPECTED if expected else _WORST_SENSE):
        return []
    said = target.text[max(0, word.start - 60) : word.end + 60].lower().split()
    further = kindred(word.text.lower()) if sense.word_class == "ADJ" and sense.rank == 0 else ()
    close = (s for s in site.senses if s.word_class == sense.word_class and standing(s) > standing(sense) - _CLOSE)
    options = list(dict.fromkeys((*sense.substitutes, *(word for s in close for word in s.substitutes), *further)))
    floor = max(_OUT_OF_PLACE, own + _WORST_WORD)
    kept = [other for other in options if lift.get(other, inf) > floor and other not in said]
    if sense.word_class in ("NOUN", "VERB") or word.text.endswith("ed"):
        # In a ticket these are mostly terms of art: a "wallet" is no "billfold".
        in_ticket = reads_as_message(target)
        kept = [other for other in kept if not in_ticket or fit.get(other, -inf) > _SURELY_FITS]
    # The search reports the first flips in this order, so the words that fit best come first.
    kept.sort(key=lambda other: options.index(other) / 4 - min(0.0, lift.get(other, own - 2) - own))
    return [Move(_edits(target, word, other), word.text) for other in kept]


def _edits(target: Target, word: Word, other: str) -> tuple[Edit, ...]:
    return english.mend_article(target.text, Edit(word.start, word.end, match_case(other, word.text)))
