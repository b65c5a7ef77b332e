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
    from tipover.core.errors import WaitingForReplies as WaitingForReplies
    from tipover.core.expectations import Expectation as Expectation
    from tipover.core.expectations import becomes as becomes
    from tipover.core.expectations import different as different
    from tipover.core.expectations import not_less as not_less
    from tipover.core.expectations import same as same
    from tipover.core.language import Language as Language
    from tipover.core.protocols import Move as Move
    from tipover.core.protocols import Operator as Operator
    from tipover.core.protocols import Proposal as Proposal
    from tipover.core.protocols import Target as Target
    from tipover.core.records import Answer as Answer
    from tipover.core.records import Failure as Failure
    from tipover.core.records import Judgement as Judgement
    from tipover.core.relation import Relation as Relation
    from tipover.features.explain.explain import explain_text as explain_text
    from tipover.features.guard.compare import compare as compare
    from tipover.features.guard.freeze import make_suite as make_suite
    from tipover.features.guard.replay import replay as replay
    from tipover.features.loading import load_model as load_model
    from tipover.features.repair.repair import repair as repair
    from tipover.features.report import write_report as write_report
    from tipover.features.review.review import export_review as export_review
    from tipover.features.review.review import import_review as import_review
    from tipover.features.review.review import review_agreement as review_agreement
    from tipover.features.scan.concluding import LimitExceeded as LimitExceeded
    from tipover.features.scan.run import Run as Run
    from tipover.features.scan.run import load_run as load_run
    from tipover.features.scan.scan import scan as scan
    from tipover.features.study.calibrate import calibrate as calibrate
    from tipover.features.study.running import study as study
    from tipover.features.study.stats import stats as stats
    from tipover.features.train.train import train as train
    from tipover.features.verify.verify import verify_pairs as verify_pairs
    from tipover.relations.custom import operator as operator
    from tipover.relations.evasion.normalising import normalise as normalise

_HOMES = {
    "Answer": "core.records",
    "Classifier": "core.classifier",
    "Edit": "core.edits",
    "Expectation": "core.expectations",
    "Failure": "core.records",
    "Judgement": "core.records",
    "Language": "core.language",
    "LimitExceeded": "features.scan.concluding",
    "Move": "core.protocols",
    "Operator": "core.protocols",
    "Proposal": "core.protocols",
    "Relation": "core.relation",
    "Run": "features.scan.run",
    "Target": "core.protocols",
    "TipoverError": "core.errors",
    "TooLittleEvidence": "core.errors",
    "WaitingForReplies": "core.errors",
    "becomes": "core.expectations",
    "calibrate": "features.study.calibrate",
    "compare": "features.guard.compare",
    "different": "core.expectations",
    "explain_text": "features.explain.explain",
    "export_review": "features.review.review",
    "import_review": "features.review.review",
    "load_model": "features.loading",
    "load_run": "features.scan.run",
    "make_suite": "features.guard.freeze",
    "normalise": "relations.evasion.normalising",
    "not_less": "core.expectations",
    "operator": "relations.custom",
    "repair": "features.repair.repair",
    "replay": "features.guard.replay",
    "review_agreement": "features.review.review",
    "same": "core.expectations",
    "scan": "features.scan.scan",
    "stats": "features.study.stats",
    "study": "features.study.running",
    "train": "features.train.train",
    "verify_pairs": "features.verify.verify",
    "write_report": "features.report",
}


def __getattr__(name: str) -> "Any":
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'tipover' has no attribute {name!r}")
    return getattr(import_module(f"tipover.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
