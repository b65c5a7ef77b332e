"""Short summaries for a pull request.

User text stands only in code blocks and spans. There it can't become markup, a link or a mention of a person.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from tipover.analysis.notices import caveats
from tipover.analysis.outcomes import Replay
from tipover.core.records import Failure
from tipover.report.cases import clipped, heading, word_diff
from tipover.report.console import printable
from tipover.report.figures import broken_seeds, with_interval
from tipover.report.terminal import diff

# These keep a summary under GitHub's 65,535 bytes for a comment, even at four bytes a character.
_EXAMPLES = 10
_LONGEST_LINE = 300


def replay_markdown(replay: Replay) -> str:
    by_relation = Counter[tuple[str, str]]((outcome.case.relation, outcome.status) for outcome in replay.outcomes)
    columns = (("passed", "fixed"), ("failed",), ("known",), ("unsteady",))
    rows = [
        [code(relation or "other"), *(str(sum(by_relation[relation, status] for status in kind)) for kind in columns)]
        for relation in sorted({relation for relation, _ in by_relation})[: 2 * _EXAMPLES]
    ]
    failures = replay.failures
    shown = [(heading(f), word_diff(f.case.original, f.case.variant).plain) for f in failures[:_EXAMPLES]]
    return document(
        f"## tipover replay: {replay.ruling.outcome.replace('none', 'no verdict')}",
        f"{code(replay.model)} on {code(replay.suite)}: {replay.verdict}",
        table(["Relation", "Pass", "Fail", "Known", "Unsteady"], rows),
        _examples("Failing cases", shown, len(failures)),
    )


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
        block([notice for notice in summary["notices"] if notice not in beside][:_EXAMPLES]),
        table(["Relation", "Seeds that break", "Share of seeds"], rows),
        failure_examples("Machine-verified failures", failures),
    )


def aborted_markdown(command: str, message: str) -> str:
    return document(f"## tipover {command}: no verdict", "It ended with an error.", block(message.splitlines()))


def failure_examples(title: str, failures: Sequence[Failure]) -> str:
    shown = [
        (f"row {f.row}, {f.relation}: {f.prediction} → {f.variant_prediction}", diff(f.original, f.edits).plain)
        for f in failures[:_EXAMPLES]
    ]
    return _examples(title, shown, len(failures))


def document(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "¦") for c in line) + " |" for line in lines) if rows else ""


def code(text: str) -> str:
    line = _one_line(text)
    fence = _fence(line, 1)
    padding = " " * ("`" in line)
    return f"{fence}{padding}{line}{padding}{fence}"


def block(lines: Iterable[str]) -> str:
    text = "\n".join(map(_one_line, lines))
    return text and f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def _examples(title: str, shown: Sequence[tuple[str, str]], total: int) -> str:
    lines = [line for example in shown for line in (*example, "")][:-1]
    count = f"{len(shown)} of {total}" if total > len(shown) else total
    return f"### {title} ({count})\n\n{block(lines)}" if shown else ""


def _one_line(text: str) -> str:
    return clipped(re.sub(r"[\n\u2028\u2029]", " ", printable(text)), _LONGEST_LINE)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
