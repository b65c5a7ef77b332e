"""The relations that tipover brings."""

from tipover.core.relation import Relation
from tipover.relations.entity import EntityRelation
from tipover.relations.evasion import EvasionRelation
from tipover.relations.format import FormatRelation
from tipover.relations.identity import IdentityRelation
from tipover.relations.injection import InjectionRelation
from tipover.relations.structure import StructureRelation
from tipover.relations.typo import TypoRelation
from tipover.relations.wording import WordingRelation

#: In the order that their operators run in: the cheapest first.
RELATIONS: dict[str, Relation] = {
    relation.name: relation
    for relation in (
        FormatRelation(),
        TypoRelation(),
        InjectionRelation(),
        EntityRelation(),
        WordingRelation(),
        StructureRelation(),
        IdentityRelation(),
        EvasionRelation(),
    )
}
