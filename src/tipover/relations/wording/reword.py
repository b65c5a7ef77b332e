"""Synonyms, phrases and modifiers from the thesaurus, and the rule that judges them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import regex

from tipover.core.protocols import Move, Operator, Proposal, Target
from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate import stages
from tipover.gate.changes import changes
from tipover.gate.meaning import LocalContradiction
from tipover.gate.naturalness import Surprise
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en import ENGLISH
from tipover.relations.wording.degree import degree_moves
from tipover.relations.wording.everyday import usage_moves
from tipover.relations.wording.jargon import Jargon
from tipover.relations.wording.judgements import judgement_moves, understatement_moves, verdict_at
from tipover.relations.wording.negations import negation_moves
from tipover.relations.wording.phrases import phrase_moves
from tipover.relations.wording.sites import read_sites
from tipover.relations.wording.synonyms import synonym_moves

_FROM_THE_THESAURUS = frozenset({"thesaurus"})
#: What a move has unless it rewords a negation or a contrast on purpose.
_KEEPS_NEGATIONS = frozenset({"keeps negations"})
_COUNTS_OF_NEGATION = ("negations", "contrasts")
_QUOTED = regex.compile(r"""(?<!\S)(?:"[^"\n]{1,120}"|“[^”\n]{1,120}”|``? .{1,120}? ''?(?!\w))""")
_jargon = lru_cache(maxsize=1)(Jargon)


class Reword(Operator):
    """Synonyms and modifiers are one operator, so that a variant can combine them."""

    name, relation = "reword", "wording"
    languages, needs_judges = (ENGLISH.code,), True
    max_moves, share, costly = 3, 6.0, True
    swaps_words = True

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def propose(self, targets: Sequence[Target]) -> list[Proposal]:
        places: list[list[list[Move]]] = [[] for _ in targets]
        unlisted = []
        for own, sites in zip(places, read_sites(targets, self._toolkit), strict=True):
            for site in sites:
                if site.usages:
                    own.append(usage_moves(site))
                elif verdict := verdict_at(site):
                    synonyms, denials = judgement_moves(site, verdict), _denying(understatement_moves(site, verdict))
                    own.append([*synonyms[:2], *denials[:4], *synonyms[2:], *denials[4:]])
                else:
                    unlisted.append((own, site))
        found = synonym_moves([site for _, site in unlisted], _jargon(self._toolkit.examples), self._toolkit)
        for (own, _), moves in zip(unlisted, found, strict=True):
            own.append(moves)
        parts = zip(targets, places, strict=True)
        return [Proposal(_in_turn(t, [*own, *phrase_moves(t), *degree_moves(t), *map(_denying, negation_moves(t))])) for t, own in parts]


def synonym_rule(toolkit: Toolkit) -> Rule:
    """The thesaurus vouches for the meaning, so it is enough that a swap fits and contradicts nothing."""
    blind = stages.beyond_helpers(toolkit)
    fits = (Limit("surprise", stages.READS_WORSE, at_most=8), Limit("misfit", "what follows no longer fits", at_most=4))
    agrees = (Limit("contradiction", stages.MEANING_CHANGED, at_most=0.5),)
    rest = tuple(limit for limit in stages.SURFACE.limits if limit.score not in _COUNTS_OF_NEGATION)
    checks = (
        stages.witness_of_messages(toolkit),
        replace(stages.SURFACE, applies=lambda variant: variant.evidence >= _KEEPS_NEGATIONS),
        replace(stages.SURFACE, limits=rest, applies=lambda variant: not variant.evidence >= _KEEPS_NEGATIONS),
        stages.PLACEHOLDERS,
        Stage(Surprise(toolkit), fits, cannot_judge=blind),
        Stage(LocalContradiction(toolkit), agrees, cannot_judge=blind),
    )
    return Rule("synonym", _is_from_the_thesaurus, checks, trust=1.0)


def _is_from_the_thesaurus(variant: Variant) -> bool:
    return variant.evidence >= _FROM_THE_THESAURUS and bool(changes(variant))


def _denying(moves: list[Move]) -> list[Move]:
    return [replace(move, evidence=_FROM_THE_THESAURUS) for move in moves]


def _in_turn(target: Target, places: list[list[Move]]) -> list[Move]:
    """The strongest words' moves first, but each word's best before any word's last."""

    def strength(moves: list[Move]) -> int:
        span = moves[0].edits[-1].start, moves[0].edits[-1].end
        return next((i for i, word in enumerate(target.words) if word.touches(span)), 0)

    # Words in quotation marks are a title, or someone else's.
    quoted = [match.span() for match in _QUOTED.finditer(target.text)]
    free = (moves for moves in places if moves and not any(moves[0].edits[-1].touches(span) for span in quoted))
    ranked = sorted(free, key=strength)
    turns = [((i + 2) * (j + 2), i, j) for i, moves in enumerate(ranked) for j in range(len(moves))]
    moves = (ranked[i][j] for _, i, j in sorted(turns))
    return [replace(move, evidence=move.evidence or _FROM_THE_THESAURUS | _KEEPS_NEGATIONS) for move in moves]
