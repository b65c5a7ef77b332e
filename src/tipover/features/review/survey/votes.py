"""votes.csv: a row for each rated variant. The table that the paper's authors published reads as one too."""

from collections.abc import Iterable, Iterator, Mapping
from math import isnan

from tipover.features.review.agreement import Rated, Votes
from tipover.features.review.sampling import Flip

COUNT_COLUMNS = [f"{question}_{choice}_count" for question in ("label", "fluent") for choice in Votes._fields]

_NAMES_IN_THE_PAPER = {
    ("ablate", "lm"): "llm-ablate",
    ("ablate", "insitu"): "delete",
    ("inject", "lm"): "llm-inject",
    ("inject", "prefix"): "prefix",
    ("inject", "random"): "random-inject",
}
_DECISIONS = {"1": True, "true": True, "0": False, "false": False}


def rows(rated: Iterable[tuple[Flip, Rated]]) -> Iterator[list[object]]:
    decided = ["gate_accepts", "label_preserved", "fluent", "valid"]
    yield ["id", "original", "variant", "label", "operator", *decided, *COUNT_COLUMNS, "entailment", "loss_shift"]
    for flip, item in rated:
        decisions = (item.passed, item.label.majority, item.fluent.majority, item.valid)
        yield [
            *(flip.id, flip.original, flip.variant, flip.label, flip.operator),
            *(None if decision is None else int(decision) for decision in decisions),
            *(*item.label, *item.fluent, item.entailment, item.loss_shift),
        ]


def read_rated(row: Mapping[str, str]) -> Rated:
    """Raises ValueError for a cell that can't be used."""
    counts = [int(row[column].removesuffix(".0")) for column in COUNT_COLUMNS]
    if min(counts) < 0:
        raise ValueError("a count is negative")
    decision = row.get("gate_accepts", row.get("paper_gate_accepts", "")).lower().removesuffix(".0")
    if decision not in _DECISIONS:
        raise ValueError("gate_accepts must be 1 or 0")
    operator = row.get("operator") or _NAMES_IN_THE_PAPER.get(
        (row.get("operation", ""), row.get("strategy", "")), "all"
    )
    entailment = min(_numbers(row, "entailment", "nli_forward", "nli_backward"), default=None)
    loss_shift = max(_numbers(row, "loss_shift", "log_ppl_diff"), default=None)
    return Rated(operator, _DECISIONS[decision], Votes(*counts[:3]), Votes(*counts[3:]), entailment, loss_shift)


def _numbers(row: Mapping[str, str], *columns: str) -> list[float]:
    """A score may have a decimal comma. NaN is no score."""
    scores = (float(row[column].replace(",", ".")) for column in columns if row.get(column))
    return [score for score in scores if not isnan(score)]
