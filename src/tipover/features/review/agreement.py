"""How well raters agree with each other, and the gate with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tipover.core.intervals import share
from tipover.relations.paper.gate import MAX_LOSS_SHIFT, MIN_ENTAILMENT


class Votes(NamedTuple):
    yes: int = 0
    no: int = 0
    cannot_tell: int = 0

    @property
    def majority(self) -> bool | None:
        """More than half of all votes, those for "cannot tell" included."""
        half = sum(self) / 2
        return True if self.yes > half else False if self.no > half else None


@dataclass(frozen=True, slots=True)
class Rated:
    """A variant, the gate's decision, and the votes on whether it keeps the label and is fluent.

    The two scores are those of the paper's gate, and are None under any other.
    """

    operator: str
    passed: bool
    label: Votes
    fluent: Votes
    entailment: float | None = None
    loss_shift: float | None = None

    @property
    def valid(self) -> bool | None:
        """One clear no decides it, whatever the other question's votes."""
        answers = (self.label.majority, self.fluent.majority)
        return False if False in answers else None if None in answers else True


def measure_agreement(items: Sequence[Rated]) -> dict[str, Any]:
    comparisons: dict[str, Callable[[Rated], tuple[bool | None, bool | None]]] = {
        "gate_vs_valid": lambda item: (item.passed, item.valid),
        "gate_vs_label": lambda item: (item.passed, item.label.majority),
        "gate_vs_fluent": lambda item: (item.passed, item.fluent.majority),
    }
    if any(item.entailment is not None for item in items):
        comparisons["entailment_vs_label"] = lambda item: (
            None if item.entailment is None else item.entailment > MIN_ENTAILMENT,
            item.label.majority,
        )
    if any(item.loss_shift is not None for item in items):
        comparisons["loss_shift_vs_fluent"] = lambda item: (
            None if item.loss_shift is None else item.loss_shift <= MAX_LOSS_SHIFT,
            item.fluent.majority,
        )
    operators = sorted({item.operator for item in items})
    return {
        "items": len(items),
        "votes": sum(sum(item.label) for item in items),
        "undecided": sum(item.valid is None for item in items),
        "kappa": {
            "label": fleiss_kappa([item.label for item in items]),
            "fluent": fleiss_kappa([item.fluent for item in items]),
        },
        "confusion": {name: _confusion(map(compare, items)) for name, compare in comparisons.items()},
        "operators": {name: _validity([item for item in items if item.operator == name]) for name in operators},
    }


def fleiss_kappa(items: Sequence[Sequence[int]]) -> float | None:
    """From each item's votes per category. Items may have different numbers of raters, and need at least two.

    None where it is undefined: no such item, or every vote in one category.
    """
    rated = [votes for votes in items if sum(votes) > 1]
    totals = [sum(category) for category in zip(*rated, strict=True)]
    if sum(map(bool, totals)) < 2:
        return None
    agreeing = [sum(count * (count - 1) for count in votes) / (sum(votes) * (sum(votes) - 1)) for votes in rated]
    chance = sum((total / sum(totals)) ** 2 for total in totals)
    return round((sum(agreeing) / len(rated) - chance) / (1 - chance), 4)


def _confusion(decisions: Iterable[tuple[bool | None, bool | None]]) -> dict[str, Any]:
    """Each decision is the gate's and the raters'. Items with no majority are counted apart from the rates."""
    counts = Counter(decisions)
    tp, fp, fn, tn = counts[True, True], counts[True, False], counts[False, True], counts[False, False]
    return {
        "accepted_yes": tp,
        "accepted_no": fp,
        "refused_yes": fn,
        "refused_no": tn,
        "accepted_undecided": counts[True, None],
        "refused_undecided": counts[False, None],
        "accuracy": share(tp + tn, tp + fp + fn + tn),
        "pass_precision": share(tp, tp + fp),
        "recall": share(tp, tp + fn),
    }


def _validity(items: Sequence[Rated]) -> dict[str, Any]:
    """As in the paper, `gate` and `valid` are shares of all items, and the others of those with a majority."""
    return {
        "items": len(items),
        "undecided": sum(item.valid is None for item in items),
        "gate": share(sum(item.passed for item in items), len(items)),
        "valid": share(sum(item.valid is True for item in items), len(items)),
        "label": _share_of_decided(item.label.majority for item in items),
        "fluent": _share_of_decided(item.fluent.majority for item in items),
        "pass_precision": _share_of_decided(item.valid for item in items if item.passed),
    }


def _share_of_decided(answers: Iterable[bool | None]) -> dict[str, Any]:
    counts = Counter(answers)
    return share(counts[True], counts[True] + counts[False])
