"""A scan, for a pull request."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from tipover.core.records import Failure
from tipover.core.sections import Section
from tipover.features.scan.everyday import about_certainty
from tipover.features.scan.findings import Finding
from tipover.features.scan.notices import caveats
from tipover.features.scan.sections import sections_of
from tipover.report.diffs import clipped
from tipover.report.figures import broken_seeds, with_interval
from tipover.report.markdown import MOST_EXAMPLES, block, code, document, failure_examples, table

_MOST_SECTIONS, _MOST_FINDINGS = 6, 3


def scan_markdown(summary: dict[str, Any], failures: Sequence[Failure], findings: Sequence[Finding] = ()) -> str:
    verdict, beside = summary["verdict"], caveats(summary)
    rate = with_interval(summary["failure_rate"]) if summary["seeds"] else "nothing was tested"
    skipped = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in summary["skipped"].items())
    rows = [
        [name, str(found["seeds_failed"]), with_interval(found["failure_rate"]), _everyday(found["everyday"])]
        for name, found in summary["relations"].items()
        if found["failure_rate"]["ci"]
    ]
    undecided = verdict and verdict["outcome"] == "none"
    subject = f"{code(summary['models']['classifier']['name'])} on {code(summary['data']['name'])}"
    return document(
        f"## tipover scan: {'no verdict' if undecided else broken_seeds(summary)}",
        f"{subject}: {broken_seeds(summary) + ', ' if undecided and summary['seeds'] else ''}{rate}.",
        about_certainty(summary),
        verdict and (block(wrap(verdict["statement"], 120)) if "parts" in verdict else verdict["statement"]),
        block([*(verdict["doubts"] if undecided else ()), *beside]),
        skipped and f"Rows not tested: {skipped}.",
        block([notice for notice in summary["notices"] if notice not in beside][:MOST_EXAMPLES]),
        table(["Relation", "Seeds that break", "Worst case: share of seeds", "Everyday: one random edit"], rows),
        _findings(findings[:_MOST_FINDINGS]),
        *map(_section, sections_of(summary)[:_MOST_SECTIONS]),
        failure_examples("Failures" if summary["trusted"] else "Machine-verified failures", failures),
    )


def _findings(findings: Sequence[Finding]) -> str:
    parts = ["### Top findings"] * bool(findings)
    for number, finding in enumerate(findings, 1):
        first = finding.advice[0]
        parts.append(f"**{number}.** {code(finding.title)} ({finding.reach})")
        told = [*wrap(finding.detail, 120, max_lines=3), *wrap(f"What to do: {first}", 120, max_lines=3)]
        parts.append(block([*told, *filter(None, [first.code])]))
    return document(*parts) if parts else ""


def _everyday(rate: dict[str, Any]) -> str:
    return with_interval(rate) if rate["ci"] else "not measured"


def _section(section: Section) -> str:
    """Any of its words may be the user's, so all stand in code."""
    titles, *rows = (
        [code(clipped(cell, 60)) for cell in row] for row in (section.columns, *section.rows[: section.brief])
    )
    sentences = [*section.findings, *wrap(section.note, 120)]
    return document(f"### {code(section.title)}", table(titles, rows), block(sentences))
