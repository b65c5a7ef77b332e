"""Synonyms from the thesaurus. It lists words with no context, so each must be shown to fit and to mean the same."""

from collections.abc import Sequence
from statistics import fmean

from tipover.core.protocols import Move
from tipover.core.words import Span, sentence_around
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH
from tipover.lang.en.opinions import SENTIMENT
from tipover.lang.en.thesaurus import Sense
from tipover.lang.en.usages import has_particle
from tipover.lang.spelling import zipf
from tipover.lang.tidy import tidy
from tipover.relations.wording.jargon import Jargon
from tipover.relations.wording.sites import Site

#: In nats. A substitute is this much likelier in its place than anywhere else, and not much less so than the original.
_LEAST_LIFT, _WORST_FIT = 1.0, -4.0
_RARER_SENSE = 1.3
#: The log probability of a word that is too rare for the masked model to know.
_USUAL_FIT = -8.0
#: The cosine of the two words, each read in the sentence. A wrong sense is mostly below it.
_LEAST_LIKENESS = 0.58
#: On the Zipf scale. A rarer word with one listed sense is taken to have no other.
_COMMON = {"ADJ": 4.0, "ADV": 4.2, "NOUN": 3.6}
_MOST_A_SITE = 4
_REACH, _STEM = 40, 6


def synonym_moves(sites: Sequence[Site], jargon: Jargon, toolkit: Toolkit) -> list[list[Move]]:
    """A list of moves for each site."""
    options = [_options(site, jargon) for site in sites]
    doubted = [i for i, site in enumerate(sites) if options[i] and not _is_plain(site, jargon)]
    places = [_in_place(sites[i], word) for i in doubted for word in (sites[i].word, *options[i])]
    vectors = iter(list(toolkit.embeddings.embed_spans(places)) if places else [])
    for i in doubted:
        original = next(vectors)
        options[i] = [other for other in options[i] if next(vectors) @ original >= _LEAST_LIKENESS]
    return [list(map(site.move, own)) for site, own in zip(sites, options, strict=True)]


def _options(site: Site, jargon: Jargon) -> list[str]:
    if not site.senses or not _stands_alone(site, jargon) or jargon.names_a_label(site.word):
        return []
    commonest = site.senses[0]
    # People accept far fewer substitutes of a rarer sense, so those only serve to show that the commonest is not meant.
    if max(site.senses, key=lambda sense: _standing(site, sense)) is not commonest:
        return []
    others = [other for other in commonest.close if not (jargon.names_a_label(other) or site.is_said_nearby(other))]
    if _is_plain(site, jargon):
        return [other for other in others if (site.lift(other) or 0.0) >= 0]
    if jargon.is_term(site.word) or _is_repeated(site):
        others = list(filter(jargon.is_used, others))
    floor = site.fit.get(site.word, _USUAL_FIT) + _WORST_FIT
    fitting = (other for other in others if (site.lift(other) or 0.0) >= _LEAST_LIFT and site.fit[other] >= floor)
    return sorted(fitting, key=site.fit.__getitem__, reverse=True)[:_MOST_A_SITE]


def _is_plain(site: Site, jargon: Jargon) -> bool:
    """Whether it is a rare word with one sense, in an opinion. Elsewhere a rare word is mostly a term of art."""
    has_one_sense = len(site.senses) == 1 and site.senses[0].plain
    is_rare = zipf(site.word, ENGLISH.code) < _COMMON.get(site.word_class, 0)
    return has_one_sense and is_rare and bool(SENTIMENT.fullmatch(site.target.label)) and not jargon.is_term(site.word)


def _is_repeated(site: Site) -> bool:
    """A writer keeps to one word for a term: "select" in the title, and "selection" below it."""
    return site.target.text[: site.target.visible + 1].lower().count(site.word[:_STEM]) > 1


def _stands_alone(site: Site, jargon: Jargon) -> bool:
    """Half of "exchange rate" or of "give up" has no synonym."""
    before, after = site.neighbours
    if jargon.is_compound(before, site.word) or jargon.is_compound(site.word, after):
        return False
    if site.word_class == "NOUN":
        return not site.modifies_a_noun and site.tags[0] not in ("NOUN", "PROPN")
    return site.word_class != "VERB" or not has_particle(site.target.text, site.span[1])


def _standing(site: Site, sense: Sense) -> float:
    best = sorted((lift for other in sense.substitutes if (lift := site.lift(other)) is not None), reverse=True)[:2]
    return (max(fmean(best), best[0] - 1) if best else 0.0) - _RARER_SENSE * sense.rank


def _in_place(site: Site, word: str) -> tuple[str, Span]:
    text, (start, end) = site.target.text, site.span
    left, right = sentence_around(text, start, end, _REACH)
    before = tidy(text[left:start])
    return before + tidy(word + text[end:right]), (len(before), len(before) + len(word))
