"""One slip of the fingers."""

from collections.abc import Sequence

from tipover.core.protocols import Operator
from tipover.core.relation import BY_CHARACTERS, BY_REPAIR, COUNTS_WORDS, FINE_TUNABLE, Relation
from tipover.core.rules import Limit, Rule, Stage
from tipover.gate import stages
from tipover.helpers.toolkit import Toolkit
from tipover.relations.typo.check import OneSlip, is_one_slip
from tipover.relations.typo.slips import Typo


class TypoRelation(Relation):
    name, needs_judges = "typo", False
    title = "One misspelt word changes the answer"
    advice = "If the model counts whole words, give it character n-grams. Otherwise train it on texts with typos."
    advice_for = ((COUNTS_WORDS, BY_CHARACTERS), (FINE_TUNABLE, BY_REPAIR))
    remedies = (("spelling", ""),)

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Typo()]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        """What is offered as a typo must be one. Where nothing is claimed of a pair, a slip speaks for itself."""
        slip = Stage(OneSlip(), (Limit("one_slip", "it is not one slip, or it spells a word", above=0),))
        checks = (slip, stages.witness_of_messages(toolkit), stages.PLACEHOLDERS)
        return [Rule("typo", lambda variant: bool(variant.relation) or is_one_slip(variant), checks, 0.8, evident=True)]
