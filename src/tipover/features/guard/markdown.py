"""A replay, for a pull request."""

from collections import Counter

from tipover.features.guard.cases import heading
from tipover.features.guard.outcomes import Replay
from tipover.report.diffs import word_diff
from tipover.report.markdown import MOST_EXAMPLES, code, document, examples, table


def replay_markdown(replay: Replay) -> str:
    by_relation = Counter[tuple[str, str]]((outcome.case.relation, outcome.status) for outcome in replay.outcomes)
    columns = (("passed", "fixed"), ("failed",), ("known",), ("unsteady",))
    rows = [
        [code(relation or "other"), *(str(sum(by_relation[relation, status] for status in kind)) for kind in columns)]
        for relation in sorted({relation for relation, _ in by_relation})[: 2 * MOST_EXAMPLES]
    ]
    failures = replay.failures
    shown = [(heading(f), word_diff(f.case.original, f.case.variant).plain) for f in failures[:MOST_EXAMPLES]]
    return document(
        f"## tipover replay: {replay.ruling.outcome.replace('none', 'no verdict')}",
        f"{code(replay.model)} on {code(replay.suite)}: {replay.verdict}",
        table(["Relation", "Pass", "Fail", "Known", "Unsteady"], rows),
        examples("Failing cases", shown, len(failures)),
    )
