"""The rules for edits that no relation vouches for, and how credible a passed variant is."""

from functools import partial
from math import exp

from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate import stages
from tipover.gate.changes import changes
from tipover.gate.meaning import LocalEntailment
from tipover.gate.naturalness import Surprise
from tipover.gate.routing import ByLanguage
from tipover.helpers.toolkit import Toolkit


def typing_rule(toolkit: Toolkit) -> Rule:
    """The same words, in another case, spacing or punctuation."""
    checks = (stages.witness_of_messages(toolkit), stages.PLACEHOLDERS)
    return Rule("typing", lambda variant: not changes(variant), checks, trust=0.9)


def rewrite_rule(toolkit: Toolkit) -> Rule:
    """Any edit at all."""
    blind = stages.beyond_helpers(toolkit)
    natural = Limit("surprise", stages.READS_WORSE, at_most=5)
    entailed = Limit("entailment", stages.MEANING_CHANGED, above=0.5)
    early = partial(LocalEntailment, enough_to_refuse=entailed.above)
    checks = (
        stages.witness_of_messages(toolkit),
        stages.SURFACE,
        stages.PLACEHOLDERS,
        # Of many edited sentences, one that says something else spares reading the others.
        Stage(ByLanguage(toolkit, early), (entailed,), lambda variant: len(changes(variant)) > 1, blind),
        Stage(ByLanguage(toolkit, Surprise), (natural,), cannot_judge=blind),
        Stage(ByLanguage(toolkit, LocalEntailment), (entailed,), cannot_judge=blind),
    )
    return Rule("rewrite", lambda variant: True, checks, trust=0.9)


def credibility(variant: Variant, scores: dict[str, float]) -> float:
    naturalness = exp(-max(0.0, scores.get("surprise", 0.0)) / 20)
    meaning = 0.5 + 0.5 * scores.get("entailment", 1 - scores.get("contradiction", 0.0))
    return naturalness * meaning * 0.96 ** min(3, len(variant.edits) - 1)
