"""Synonyms from the thesaurus. It lists words with no context, so each must be shown to fit and to mean the same."""

from collections.abc import Sequence
from statistics import fmean

from tipover.core.protocols import Move
from tipover.core.words import Span, sentence_around
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH
from tipover.lang.en.thesaurus import Sense, senses
from tipover.lang.en.usages import has_particle
from tipover.lang.spelling import zipf
from tipover.lang.tidy import tidy
from tipover.relations.wording.jargon import Jargon
from tipover.relations.wording.sites import Site

#: In nats. A substitute is this much likelier in its place than anywhere else, and not much less likely than the original.
_LEAST_LIFT = 1.0
_WORST_FIT = -4.0
_RARER_SENSE = 1.3
#: The log probability of a word that is too rare for the masked model to know.
_USUAL_FIT = -8.0
#: The cosine of the two words, each read in the sentence. A wrong sense is mostly below it.
_LEAST_LIKENESS = 0.58
#: On the Zipf scale. A rarer word with one listed sense is taken to have no other.
_COMMON = {"ADJ": 4.0, "ADV": 4.2, "NOUN": 3.6, "VERB": 0.0}
_MOST_A_SITE = 4
_REACH = 40


def synonym_moves(sites: Sequence[Site], jargon: Jargon, toolkit: Toolkit) -> list[list[Move]]:
    """A list of moves for each site."""
    free = [_stands_alone(site, jargon) for site in sites]
    options = [_fitting(site, jargon) if ok and not _has_one_sense(site) else [] for site, ok in zip(sites, free, strict=True)]
    places = [_in_place(site, word) for site, own in zip(sites, options, strict=True) if own for word in (site.word, *own)]
    vectors = iter(toolkit.embeddings.embed_spans(places) if places else ())
    moves = []
    for site, ok, own in zip(sites, free, options, strict=True):
        original = next(vectors) if own else None
        kept = [other for other in own if next(vectors) @ original >= _LEAST_LIKENESS]
        moves.append([site.move(other) for other in (_not_misplaced(site, jargon) if ok and _has_one_sense(site) else kept)])
    return moves


def _has_one_sense(site: Site) -> bool:
    """The commoner a word, the more senses it has that no list names."""
    own = [sense for sense in senses(site.word) if sense.word_class == site.word_class]
    return len(own) == 1 and own[0].plain and zipf(site.word, ENGLISH.code) < _COMMON[site.word_class]


def _not_misplaced(site: Site, jargon: Jargon) -> list[str]:
    [sense] = (sense for sense in senses(site.word) if sense.word_class == site.word_class)
    if jargon.is_term(site.word) or jargon.names_a_label(site.word):
        return []
    fitting = (other for other in sense.substitutes if (site.lift(other) or 0.0) >= 0)
    return [other for other in fitting if not (site.is_said_nearby(other) or jargon.names_a_label(other))]


def _stands_alone(site: Site, jargon: Jargon) -> bool:
    """Half of "exchange rate" or of "give up" has no synonym."""
    before, after = site.neighbours
    if jargon.is_compound(before, site.word) or jargon.is_compound(site.word, after):
        return False
    if site.word_class == "NOUN":
        return not site.modifies_a_noun and site.tags[0] not in ("NOUN", "PROPN")
    return site.word_class != "VERB" or not has_particle(site.target.text, site.span[1])


def _fitting(site: Site, jargon: Jargon) -> list[str]:
    """The words of the sense that fits best, the likeliest first."""

    def standing(sense: Sense) -> float:
        best = sorted((lift for other in sense.substitutes if (lift := site.lift(other)) is not None), reverse=True)[:2]
        return (max(fmean(best), best[0] - 1) if best else 0.0) - _RARER_SENSE * sense.rank

    own = [sense for sense in senses(site.word) if sense.word_class == site.word_class]
    if not own or jargon.names_a_label(site.word):
        return []
    floor, is_term = site.fit.get(site.word, _USUAL_FIT) + _WORST_FIT, jargon.is_term(site.word)
    kept = [
        other
        for other in max(own, key=standing).substitutes
        if (site.lift(other) or 0.0) >= _LEAST_LIFT
        and site.fit[other] >= floor
        and (jargon.is_used(other) or not is_term)
        and not (jargon.names_a_label(other) or site.is_said_nearby(other))
    ]
    return sorted(kept, key=site.fit.__getitem__, reverse=True)[:_MOST_A_SITE]


def _in_place(site: Site, word: str) -> tuple[str, Span]:
    text, (start, end) = site.target.text, site.span
    left, right = sentence_around(text, start, end, _REACH)
    before = tidy(text[left:start])
    return before + tidy(word + text[end:right]), (len(before), len(before) + len(word))
