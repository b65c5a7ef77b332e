"""What a run keeps of the user's own relations, so that its report can be written without their code."""

from collections.abc import Iterable

from tipover.core.relation import Relation
from tipover.engine.store import Reader
from tipover.relations.registry import RELATIONS

_KEPT = ("title", "advice", "adds_words")


def describe_relations(relations: Iterable[Relation]) -> dict[str, dict[str, object]]:
    own = (relation for relation in relations if relation.name not in RELATIONS)
    return {relation.name: {name: getattr(relation, name) for name in _KEPT} for relation in own}


def stored_relations(store: Reader) -> dict[str, Relation]:
    relations = dict(RELATIONS)
    for name, described in store.get("about", {}).get("relations", {}).items():
        relations[name] = Relation()
        vars(relations[name]).update(described, name=name)
    return relations
