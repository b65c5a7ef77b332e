"""Holding a scan to --max-failure-rate."""

from tipover.analysis.limit import why_untested
from tipover.core.errors import RunError, TipoverError
from tipover.core.events import log
from tipover.engine.folder import write_whole
from tipover.engine.store import open_store
from tipover.report.markdown import scan_markdown
from tipover.workflows.limit_options import LimitOptions
from tipover.workflows.run import Run


class LimitExceeded(TipoverError):
    """More seeds break than `max_failure_rate` allows. The scan is whole, and is `run`. The exit status is 1."""

    def __init__(self, message: str, run: Run) -> None:
        super().__init__(message)
        self.run = run


def hold_to_limit(run: Run, options: LimitOptions) -> None:
    """The rate itself is compared, not its interval, so that the verdict is the one that a reader expects."""
    limit, verdict = options.max_failure_rate, ""
    problem: TipoverError | None = None
    if limit is not None:
        with open_store(run.folder) as store:
            doubt = why_untested(store)
        rate = run.summary["seeds_failed"] / max(1, run.summary["seeds"])
        side = "above" if rate > limit else "within"
        verdict = f"The failure rate, {rate:.1%}, is {side} the limit of {100 * limit:g}%."
        if rate > limit:
            problem = LimitExceeded(verdict, run)
        elif doubt:
            verdict = f"The limit on the failure rate can't be checked: {doubt}."
            problem = RunError(verdict)
    if options.markdown:
        write_whole(options.markdown, [scan_markdown(run.summary, run.failures, verdict)])
    if problem:
        raise problem
    if verdict:
        log.info("%s", verdict)
