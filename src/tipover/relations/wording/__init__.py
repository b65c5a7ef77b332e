"""The same thing in other words."""

from collections.abc import Sequence

from tipover.core.protocols import Operator
from tipover.core.relation import BY_REPAIR, FINE_TUNABLE, Relation
from tipover.core.rules import Rule
from tipover.helpers.toolkit import Toolkit
from tipover.relations.wording.paraphrase.operator import Paraphrase
from tipover.relations.wording.paraphrase.rule import paraphrase_rule
from tipover.relations.wording.rephrase import Rephrase, request_rule
from tipover.relations.wording.respell import Respell, spelling_rule
from tipover.relations.wording.reword import Reword, idiom_rule, synonym_rule


class WordingRelation(Relation):
    name, lends = "wording", ("embeddings",)
    title = "Rewording changes the answer"
    advice = "Train on these rewordings and on more varied phrasing."
    advice_for = ((FINE_TUNABLE, BY_REPAIR),)

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Respell(), Rephrase(), Reword(toolkit), Paraphrase(toolkit)]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        return [rule(toolkit) for rule in (spelling_rule, request_rule, synonym_rule, idiom_rule, paraphrase_rule)]
