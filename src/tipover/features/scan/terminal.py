"""The closing summary of a scan."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, islice
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tipover.core.records import Failure
from tipover.core.sections import Section
from tipover.engine.failures import terms_of
from tipover.features.scan.everyday import about_certainty, about_everyday, everyday_section
from tipover.features.scan.findings import Finding
from tipover.features.scan.notices import caveats
from tipover.features.scan.sections import sections_of
from tipover.features.scan.top_findings import show_findings, show_indented
from tipover.report.console import out, printable
from tipover.report.diffs import diff
from tipover.report.figures import broken_seeds, with_interval

_FAILURES_SHOWN = 5
_FAILURES_CONSIDERED = 200
_GAP, _FEWEST_COLUMNS = 2, 3


def show_summary(summary: dict[str, Any], failures: Iterable[Failure], findings: Sequence[Finding] = ()) -> None:
    if best := _varied(failures):
        out.print()
    for failure in best:
        show_failure(failure)
    out.print(_operator_table(summary["operators"]))
    out.print()
    for section in filter(None, [everyday_section(summary), *sections_of(summary)]):
        _show_section(section)
    show_findings(findings, summary["shortcuts"])
    beside = caveats(summary)
    for notice in (notice for notice in summary["notices"] if notice not in beside):
        out.print(Text(printable(notice), "yellow"), soft_wrap=True)
    skipped = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in summary["skipped"].items())
    work = f"{summary['queries']:,} queries in {summary['seconds']:.0f} s"
    out.print(f"{summary['rows']} rows: {summary['seeds']} seeds{skipped and ', ' + skipped}. {work}.", soft_wrap=True)
    if summary["seeds"]:
        rate = f"{broken_seeds(summary)}: {with_interval(summary['failure_rate'])}."
        verified = summary["failures"] - summary["trusted"]
        out.print(Text(f"{rate} Machine-verified failures: {verified}.", "bold"), soft_wrap=True)
    for line in filter(None, (about_certainty(summary), about_everyday(summary))):
        out.print(Text(printable(line)), soft_wrap=True)
    for caveat in beside:
        out.print(Text(printable(caveat), "bold"), soft_wrap=True)


def show_failure(failure: Failure, console: Console = out) -> None:
    before = _answer(failure.prediction, failure.scores.get("confidence"))
    after = _answer(failure.variant_prediction, failure.scores.get("variant_confidence"))
    where = printable(", ".join([f"  row {failure.row}", failure.relation, *terms_of(failure)]))
    console.print(Text.assemble((before, "bold"), " → ", (after, "bold magenta"), (where, "dim")))
    show_indented(diff(failure.original, failure.edits), 2, console)
    console.print()


def _show_section(section: Section) -> None:
    if shown := section.rows[: section.brief]:
        out.print(_fitted_table([[Text(printable(cell)) for cell in row] for row in (section.columns, *shown)]))
    for finding in section.findings:
        out.print(Text.assemble(("Finding: ", "bold"), printable(finding)), soft_wrap=True)
    more = f" The report has all {len(section.rows):,}." * (len(section.rows) > len(shown))
    out.print(Text(printable(section.note + more).strip() + "\n", "dim"), soft_wrap=True)


def _fitted_table(lines: list[list[Text]]) -> Table:
    """The last columns give way before a label is folded. The report has them all."""
    titles, *rows = lines
    # A title may wrap between its words.
    columns = zip(titles, *rows, strict=True)
    widths = [max(cell.cell_len for cell in (*title.split(" "), *cells)) + _GAP for title, *cells in columns]
    count = max(_FEWEST_COLUMNS, sum(reach <= out.width for reach in accumulate(widths)))
    table = Table(box=None, pad_edge=False)
    for number, title in enumerate(titles[:count]):
        table.add_column(title, justify="right" if number else "left", overflow="fold")
    for row in rows:
        table.add_row(*row[:count])
    return table


def _answer(label: str, confidence: float | None) -> str:
    return printable(label) if confidence is None else f"{printable(label)} {confidence:.0%}"


def _varied(failures: Iterable[Failure]) -> list[Failure]:
    """The best of different seeds, with each relation shown before any is shown again."""
    by_row: dict[int, Failure] = {}
    turns: dict[str, int] = {}
    order: list[tuple[int, int, Failure]] = []
    for failure in islice(failures, _FAILURES_CONSIDERED):
        if by_row.setdefault(failure.row, failure) is failure:
            turns[failure.relation] = turns.get(failure.relation, 0) + 1
            order.append((turns[failure.relation], len(order), failure))
    return [failure for *_, failure in sorted(order)[:_FAILURES_SHOWN]]


def _operator_table(operators: dict[str, dict[str, Any]]) -> Table:
    table = Table("operator", box=None, pad_edge=False)
    for title in ("variants tried", "flipped", "verified flips", "first failure in"):
        table.add_column(title, justify="right")
    for name, counts in operators.items():
        first = counts["seconds_to_first_failure"]
        table.add_row(Text(printable(name)), *_cells(counts), "-" if first is None else f"{first:.1f} s")
        for target, part in counts["targets"].items():
            # A single word says what kind of word was aimed at.
            table.add_row(Text(f"  {printable(target)}{' word' * (' ' not in target)}"), *_cells(part), style="dim")
    problems = [
        f"{name}: " + ", ".join(f"{count} {kind.replace('_', ' ')}" for kind, count in counts["problems"].items())
        for name, counts in operators.items()
        if counts["problems"]
    ]
    table.caption, table.caption_justify = Text(printable("\n".join(problems))) if problems else None, "left"
    return table


def _cells(counts: dict[str, Any]) -> list[str]:
    before, after = (counts[name]["rate"] for name in ("success_before_gate", "success_after_gate"))
    rates = ["-", "-"] if before is None else [f"{before:.1%}", f"{counts['verified']:,} ({after:.1%})"]
    return [f"{counts['variants']:,}", *rates]
