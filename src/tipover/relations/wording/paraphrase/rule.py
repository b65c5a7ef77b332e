"""The rule for a sentence that was written anew. A language model's surprise, which suits one word, can't judge it."""

from collections.abc import Sequence

from tipover.core.records import Variant
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate import stages
from tipover.gate.changes import changes
from tipover.gate.routing import ByLanguage
from tipover.gate.surface import Surface
from tipover.helpers.toolkit import Judges, Toolkit
from tipover.relations.wording.paraphrase import keeping
from tipover.relations.wording.paraphrase.reading import BlindReading

WRITTEN_ANEW = frozenset({"written anew"})


def paraphrase_rule(toolkit: Toolkit) -> Rule:
    """The reading comes last, since it costs the most."""
    intact = tuple(limit for limit in stages.SURFACE.limits if limit.score in ("code", "debris"))
    reading = (
        Limit("same_meaning", "a separate reading finds another meaning", above=0),
        Limit("natural", "a separate reading finds it unnatural", above=0),
        Limit("same_label", "a separate reading does not give it the label", above=0),
    )
    checks = (
        Stage(Surface(), intact),
        Stage(keeping.Kept(), keeping.LIMITS),
        stages.PLACEHOLDERS,
        Stage(
            ByLanguage(toolkit, Polarity),
            (Limit("polarity", "a negation was added or removed", above=0.5),),
            applies=_has_other_negations,
            cannot_judge=stages.beyond_helpers(toolkit),
        ),
        Stage(BlindReading(toolkit), reading),
    )
    return Rule("paraphrase", lambda variant: variant.evidence >= WRITTEN_ANEW, checks, trust=0.95)


class Polarity:
    """Other negations pass only if an entailment model confirms the sense, as from "not come" to "still waiting"."""

    def __init__(self, judges: Judges) -> None:
        self._judges = judges

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        ways = [way for pair in map(_whole, variants) for way in (pair, pair[::-1])]
        found = iter(self._judges.entailment.entails(ways))
        return [{"polarity": max(next(found), next(found))} for _ in variants]


def _whole(variant: Variant) -> tuple[str, str]:
    places = changes(variant)
    return " ".join(place.before for place in places), " ".join(place.after for place in places)


def _has_other_negations(variant: Variant) -> bool:
    """Where a language's negations are not known, the reading alone answers for them."""
    count = variant.language.is_negation
    return sum(sum(map(count, place.added)) - sum(map(count, place.removed)) for place in changes(variant)) != 0
