"""Other words from the lexicon, and the rules that judge them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import regex

from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate import stages
from tipover.gate.changes import changes
from tipover.gate.meaning import LocalContradiction
from tipover.gate.naturalness import Surprise
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH
from tipover.lang.en.style import quotations
from tipover.relations.legible import legible_label
from tipover.relations.wording.degree import degree_moves
from tipover.relations.wording.jargon import Jargon
from tipover.relations.wording.judgements import judgement_moves, understatement_moves, verdict_at
from tipover.relations.wording.negations import negation_moves
from tipover.relations.wording.phrases import phrase_moves, usage_moves
from tipover.relations.wording.sites import read_sites
from tipover.relations.wording.synonyms import synonym_moves

#: A variant has the evidence that all its moves share. So one with an idiom among its synonyms is only listed.
_LISTED, _THESAURUS = "listed", "thesaurus"
_MISFIT = Limit("misfit", "what follows no longer fits", at_most=4)
_TOKENISED_QUOTATION = regex.compile(r"(?<!\S)``? .{1,120}? ''?(?!\w)")
_jargon = lru_cache(maxsize=1)(Jargon)


class Reword(Operator):
    """Synonyms, idioms and modifiers are one operator, so that a variant can combine them."""

    name, relation = "reword", "wording"
    languages, needs_judges = (ENGLISH.code,), True
    max_moves, share, costly = 3, 6.0, True
    swaps_words = True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        places: list[list[list[Move]]] = [[] for _ in targets]
        unsettled = []
        for own, sites in zip(places, read_sites(targets, self._toolkit), strict=True):
            for site in sites:
                if site.usages:
                    own.append(usage_moves(site))
                elif verdict := verdict_at(site):
                    synonyms, idioms = judgement_moves(site, verdict), _as_idioms(understatement_moves(site, verdict))
                    own.append([*synonyms[:2], *idioms[:3], *synonyms[2:], *idioms[3:]])
                else:
                    unsettled.append((own, site))
        found = synonym_moves([site for _, site in unsettled], _jargon(self._toolkit.examples), self._toolkit)
        for (own, _), moves in zip(unsettled, found, strict=True):
            own.append(moves)
        for own, target in zip(places, targets, strict=True):
            own += [*phrase_moves(target), *degree_moves(target), *map(_as_idioms, negation_moves(target))]
        return [Proposal(_in_turn(target, own)) for target, own in zip(targets, places, strict=True)]


def synonym_rule(toolkit: Toolkit) -> Rule:
    """The lexicon vouches for the meaning, so it is enough that a swap fits and contradicts nothing."""
    blind = stages.beyond_helpers(toolkit)
    agrees = Limit("contradiction", stages.MEANING_CHANGED, at_most=0.5)
    checks = (
        legible_label(toolkit),
        stages.witness_of_messages(toolkit),
        stages.SURFACE,
        stages.PLACEHOLDERS,
        Stage(Surprise(toolkit), (Limit("surprise", stages.READS_WORSE, at_most=8), _MISFIT), cannot_judge=blind),
        Stage(LocalContradiction(toolkit), (agrees,), cannot_judge=blind),
    )
    return Rule("synonym", lambda variant: _THESAURUS in variant.evidence and bool(changes(variant)), checks, trust=1.0)


def idiom_rule(toolkit: Toolkit) -> Rule:
    """An idiom such as "far from dull" gains or loses a negation on purpose, and has more words to be surprised by."""
    surface = tuple(limit for limit in stages.SURFACE.limits if limit.score not in ("negations", "contrasts"))
    fits = (Limit("surprise", stages.READS_WORSE, at_most=18), _MISFIT)
    checks = (
        legible_label(toolkit),
        stages.witness_of_messages(toolkit),
        Stage(stages.SURFACE.check, surface),
        stages.PLACEHOLDERS,
        Stage(Surprise(toolkit), fits, cannot_judge=stages.beyond_helpers(toolkit)),
    )
    return Rule("idiom", lambda variant: variant.evidence == {_LISTED}, checks, trust=1.0)


def _as_idioms(moves: Iterable[Move]) -> list[Move]:
    return [replace(move, evidence=frozenset({_LISTED})) for move in moves]


def _in_turn(target: Target, places: list[list[Move]]) -> list[Move]:
    """The strongest words' moves first, but each word's best before any word's last."""

    def strength(moves: list[Move]) -> int:
        span = moves[0].edits[-1].start, moves[0].edits[-1].end
        return next((i for i, word in enumerate(target.words) if word.touches(span)), 0)

    seen = target.text[: target.visible + 300]
    quoted = [*quotations(seen), *(match.span() for match in _TOKENISED_QUOTATION.finditer(seen))]
    free = (moves for moves in places if moves and not any(map(moves[0].edits[-1].touches, quoted)))
    ranked = sorted(free, key=strength)
    turns = [((i + 2) * (j + 2), i, j) for i, moves in enumerate(ranked) for j in range(len(moves))]
    moves = (ranked[i][j] for _, i, j in sorted(turns))
    return [replace(move, evidence=move.evidence or frozenset({_LISTED, _THESAURUS})) for move in moves]
