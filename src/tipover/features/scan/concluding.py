"""Repeating the ruling on a scan: in its Markdown, and as the error that sets the exit status."""

from tipover.core.errors import OutOfTimeError, TipoverError, TooLittleEvidence
from tipover.core.events import log
from tipover.engine.store import open_store
from tipover.features.scan.census import take_census
from tipover.features.scan.evidence import Ruling, why_nothing_counts
from tipover.features.scan.findings import read_findings
from tipover.features.scan.markdown import scan_markdown
from tipover.features.scan.run import Run
from tipover.writing.whole import write_whole


class LimitExceeded(TipoverError):
    """More seeds break than `max_failure_rate` allows. The scan is `run`. The exit status is 1."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def conclude(run: Run, markdown: str | None, last_error: str) -> None:
    """Returns only if the scan tested something and, with a limit, has passed."""
    summary, verdict = run.summary, run.summary["verdict"]
    if markdown:
        with open_store(run.folder) as store:
            write_whole(markdown, [scan_markdown(summary, run.failures, read_findings(store, run.failures))])
    ruling = verdict and Ruling(verdict["outcome"], verdict["statement"], verdict["doubts"])
    if ruling and ruling.outcome == "failed":
        raise LimitExceeded(ruling.text, run)
    why = f" The last error: {last_error}" if last_error else ""
    with open_store(run.folder) as store:
        if problem := why_nothing_counts(take_census(store)):
            raise (TooLittleEvidence if summary["complete"] else OutOfTimeError)(problem + why, run)
    if ruling and ruling.outcome == "none":
        raise TooLittleEvidence(ruling.text + why, run)
    if ruling:
        log.info("%s", ruling.text)
