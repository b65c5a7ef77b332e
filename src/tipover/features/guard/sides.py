"""One model's run in a comparison, and how its labels match the other's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tipover.core.records import LABEL_JOINER
from tipover.data.cells import label_key
from tipover.engine.store import open_store
from tipover.engine.verdicts import read_verdicts
from tipover.features.scan.census import Census, RowResult, take_census
from tipover.features.scan.everyday import everyday_shares
from tipover.features.scan.run import Run
from tipover.features.scan.slices import Slices, cut_slices


@dataclass(frozen=True)
class Side:
    """`everyday` has each seed's share of random edits that change its answer, by relation and row.

    `rejected` has the ids of the failures that a person has rejected in this run.
    """

    run: Run
    labels: tuple[str, ...]
    census: Census
    slices: Slices
    everyday: dict[str, dict[int, float]]
    rejected: frozenset[str]

    @property
    def model(self) -> str:
        return str(self.run.summary["models"]["classifier"]["name"])

    def in_data(self, label: str) -> str:
        """The model's label as the data spells it, so that two models' answers can be read side by side."""
        return self.data_labels.get(label, label)

    @cached_property
    def data_labels(self) -> dict[str, str]:
        spellings = defaultdict(list)
        for theirs, ours in self.run.summary["label_map"].items():
            spellings[ours].append(theirs)
        return {ours: theirs[0] for ours, theirs in spellings.items() if len(theirs) == 1}


def read_side(folder: Path, labels: Sequence[str] = ()) -> Side:
    """`labels` are the model's, which a function shows only once it has answered."""
    with open_store(folder) as store:
        census = take_census(store)
        stored = store.get("about")["models"]["classifier"]["labels"]
        given = sorted({row.prediction for row in census.rows.values() if row.prediction is not None})
        rejected = frozenset(key for key, verdict in read_verdicts(store).items() if verdict == "rejected")
        relations = store.get("about").get("relation_of", {})
        everyday = {
            name: everyday_shares(store, census, [operator for operator, own in relations.items() if own == name])[0]
            for name in relations.values()
        }
        slices = cut_slices(store, census)
        return Side(Run(folder), tuple(labels or stored or given), census, slices, everyday, rejected)


def label_names(owner: Side, other: Side) -> Mapping[str, str]:
    """The other model's name for each of the owner's labels: by way of the data's, or else by spelling."""
    spelt = {label_key(name): name for name in other.labels}
    ours, theirs = owner.run.summary["label_map"], other.run.summary["label_map"]
    by_spelling = {name: spelt[label_key(name)] for name in owner.labels if label_key(name) in spelt}
    return by_spelling | {name: theirs[label] for label, name in ours.items() if label in theirs}


def common_rows(old: Side, new: Side) -> dict[int, tuple[RowResult, RowResult]]:
    """The rows that both runs came to, in the data's order."""
    both = sorted(old.census.rows.keys() & new.census.rows.keys())
    pairs = {row: (old.census.rows[row], new.census.rows[row]) for row in both}
    return {row: (a, b) for row, (a, b) in pairs.items() if "duplicate" not in (a.standing, b.standing)}


def disputed_rows(old: Side, new: Side) -> set[int]:
    """Unlabelled rows with two answers. Labels that share no name are paired by position: a wrong guess can't pass."""
    names = label_names(old, new) or dict(zip(old.labels, new.labels, strict=False))

    def agree(first: str | None, second: str | None) -> bool:
        if first is None or second is None:
            return first == second
        return {names.get(label, label) for label in first.split(LABEL_JOINER)} == set(second.split(LABEL_JOINER))

    pairs = common_rows(old, new).items()
    return {row for row, (a, b) in pairs if not (a.labelled or agree(a.prediction, b.prediction))}
