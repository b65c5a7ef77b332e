"""A scan, for a pull request."""

from collections.abc import Sequence
from typing import Any

from tipover.core.records import Failure
from tipover.features.scan.notices import caveats
from tipover.report.figures import broken_seeds, with_interval
from tipover.report.markdown import MOST_EXAMPLES, block, code, document, failure_examples, table


def scan_markdown(summary: dict[str, Any], failures: Sequence[Failure]) -> str:
    verdict, beside = summary["verdict"], caveats(summary)
    rate = with_interval(summary["failure_rate"]) if summary["seeds"] else "nothing was tested"
    skipped = ", ".join(f"{count} {reason.replace('_', ' ')}" for reason, count in summary["skipped"].items())
    rows = [
        [name, str(found["seeds_failed"]), with_interval(found["failure_rate"])]
        for name, found in summary["relations"].items()
    ]
    undecided = verdict and verdict["outcome"] == "none"
    subject = f"{code(summary['models']['classifier']['name'])} on {code(summary['data']['name'])}"
    return document(
        f"## tipover scan: {'no verdict' if undecided else broken_seeds(summary)}",
        f"{subject}: {broken_seeds(summary) + ', ' if undecided and summary['seeds'] else ''}{rate}.",
        verdict and verdict["statement"],
        block([*(verdict["doubts"] if undecided else ()), *beside]),
        skipped and f"Rows not tested: {skipped}.",
        block([notice for notice in summary["notices"] if notice not in beside][:MOST_EXAMPLES]),
        table(["Relation", "Seeds that break", "Share of seeds"], rows),
        failure_examples("Failures" if summary["trusted"] else "Machine-verified failures", failures),
    )
