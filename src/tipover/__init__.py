"""Find where a text classifier breaks: edits that keep the meaning and flip the answer.

The names here are the public API. Each is imported when first used, so that `import tipover` costs nothing.
"""

# Not typing's own: until the command has started, Ctrl-C during that import would show a traceback.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from tipover.core.classifier import Classifier as Classifier
    from tipover.core.edits import Edit as Edit
    from tipover.core.errors import TipoverError as TipoverError
    from tipover.core.errors import TooLittleEvidence as TooLittleEvidence
    from tipover.core.protocols import Move as Move
    from tipover.core.protocols import Operator as Operator
    from tipover.core.protocols import Proposal as Proposal
    from tipover.core.protocols import Target as Target
    from tipover.core.records import Failure as Failure
    from tipover.core.records import Judgement as Judgement
    from tipover.mutate.custom import operator as operator
    from tipover.workflows.calibrate import calibrate as calibrate
    from tipover.workflows.compare import compare as compare
    from tipover.workflows.explain import explain_text as explain_text
    from tipover.workflows.limit import LimitExceeded as LimitExceeded
    from tipover.workflows.loading import load_model as load_model
    from tipover.workflows.repair import repair as repair
    from tipover.workflows.replay import replay as replay
    from tipover.workflows.report import write_report as write_report
    from tipover.workflows.review import export_review as export_review
    from tipover.workflows.review import import_review as import_review
    from tipover.workflows.review import review_agreement as review_agreement
    from tipover.workflows.run import Run as Run
    from tipover.workflows.run import load_run as load_run
    from tipover.workflows.scan import scan as scan
    from tipover.workflows.stats import stats as stats
    from tipover.workflows.study.running import study as study
    from tipover.workflows.suite import make_suite as make_suite
    from tipover.workflows.train import train as train
    from tipover.workflows.verify import verify_pairs as verify_pairs

_HOMES = {
    "Classifier": "core.classifier",
    "Edit": "core.edits",
    "Failure": "core.records",
    "Judgement": "core.records",
    "LimitExceeded": "workflows.limit",
    "Move": "core.protocols",
    "Operator": "core.protocols",
    "Proposal": "core.protocols",
    "Run": "workflows.run",
    "Target": "core.protocols",
    "TipoverError": "core.errors",
    "TooLittleEvidence": "core.errors",
    "calibrate": "workflows.calibrate",
    "compare": "workflows.compare",
    "explain_text": "workflows.explain",
    "export_review": "workflows.review",
    "import_review": "workflows.review",
    "load_model": "workflows.loading",
    "load_run": "workflows.run",
    "make_suite": "workflows.suite",
    "operator": "mutate.custom",
    "repair": "workflows.repair",
    "replay": "workflows.replay",
    "review_agreement": "workflows.review",
    "scan": "workflows.scan",
    "stats": "workflows.stats",
    "study": "workflows.study.running",
    "train": "workflows.train",
    "verify_pairs": "workflows.verify",
    "write_report": "workflows.report",
}


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'tipover' has no attribute {name!r}")
    return getattr(import_module(f"tipover.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
