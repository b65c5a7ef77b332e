"""A survey's results in the terminal."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from rich.table import Table
from rich.text import Text

from tipover.features.review.survey.ballots import Count
from tipover.report.console import out, printable
from tipover.report.figures import with_interval

_CELLS = ("accepted_yes", "accepted_no", "refused_yes", "refused_no")


def show_agreement(result: dict[str, Any]) -> None:
    if "submissions" in result:
        out.print(_describe_submissions(result["submissions"]), soft_wrap=True)
    label, fluent = ("undefined" if kappa is None else f"{kappa:.2f}" for kappa in result["kappa"].values())
    unrated = f" With no vote yet: {result['unrated']:,} more." if result.get("unrated") else ""
    counts = "{items:,} variants, {votes:,} votes. Undecided: {undecided:,}.".format(**result)
    out.print(counts + unrated, soft_wrap=True)
    out.print(f"Fleiss' kappa: {label} for the label, {fluent} for fluency.\n", soft_wrap=True)
    out.print(_confusion_table(result["confusion"]), "", _operator_table(result["operators"]), sep="\n")
    valid = result["confusion"]["gate_vs_valid"]
    if valid["pass_precision"]["ci"]:
        finding = f"\nOf what the gate accepts, raters find {with_interval(valid['pass_precision'])} valid."
        if undecided := valid["accepted_undecided"]:
            finding += f" That leaves out {undecided:,} on which they are undecided."
        out.print(finding, style="bold", soft_wrap=True)


def show_raters(count: Count, replaced: Counter[str]) -> None:
    table = _table("rater", "batches\nkept", "dropped", "held\nback", "items\nreplaced", "failed the check\nof batch")
    for rater, group in groupby(count.submissions, lambda submission: submission.rater):
        own = list(group)
        outcomes = Counter(submission.outcome for submission in own)
        figures = (outcomes["passed"], outcomes["failed"], outcomes["unchecked"], replaced[rater])
        failed = _listed(submission.batch for submission in own if submission.check == "failed")
        table.add_row(Text(printable(rater)), *map(str, figures), failed or "-")
    out.print(table, "", sep="\n")
    out.print(_describe_submissions(count.totals), soft_wrap=True)
    rest = f" The others are in these batches: {_listed(count.unrated)}." if count.unrated else ""
    variants = len(count.rated) + len(count.unrated)
    out.print(f"Variants with a vote that counts: {len(count.rated):,} of {variants:,}.{rest}", soft_wrap=True)


def _describe_submissions(counts: dict[str, int]) -> str:
    return (
        "Batches handed in: {passed} kept, {failed} dropped for failed attention checks, "
        "{unchecked} held back until a check is answered."
    ).format(**counts)


def _confusion_table(confusion: dict[str, Any]) -> Table:
    cells = (cell.replace("_", ",\n") for cell in _CELLS)
    table = _table("gate, raters", *cells, "un-\ndecided", "accuracy", "pass\nprecision")
    table.columns[0].no_wrap = False
    for name, row in confusion.items():
        counts = [*(row[cell] for cell in _CELLS), row["accepted_undecided"] + row["refused_undecided"]]
        rates = (_rate(row[key]) for key in ("accuracy", "pass_precision"))
        table.add_row(name.replace("_", " "), *map(str, counts), *rates)
    return table


def _operator_table(operators: dict[str, Any]) -> Table:
    titles = ("variants", "undecided", "gate\naccepts", "valid", "label\nkept", "fluent", "pass\nprecision")
    table = _table("operator", *titles)
    for name, row in operators.items():
        rates = (_rate(row[key]) for key in ("gate", "valid", "label", "fluent", "pass_precision"))
        table.add_row(Text(printable(name)), str(row["items"]), str(row["undecided"]), *rates)
    return table


def _listed(batches: Iterable[int]) -> str:
    return ", ".join(map(str, sorted(set(batches))))


def _table(first: str, *titles: str) -> Table:
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    table.add_column(first, no_wrap=True)
    for title in titles:
        table.add_column(title, justify="right")
    return table


def _rate(share: dict[str, Any]) -> str:
    return "-" if share["rate"] is None else f"{share['rate']:.1%}"
