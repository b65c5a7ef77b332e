"""Find where a text classifier breaks: edits that keep the meaning and flip the answer.

The names here are the public API. Each is imported when first used, so that `import tipover` costs nothing.
Editors and type checkers read `__init__.pyi` in place of this file.
"""

_HOMES = {
    "Answer": "core.records",
    "Classifier": "core.classifier",
    "Edit": "core.edits",
    "Expectation": "core.expectations",
    "Failure": "core.records",
    "Forecast": "features.scan.forecast",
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
    "normalise": "features.scan.normalising",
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


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'tipover' has no attribute {name!r}")
    from tipover.api import spell_out

    globals()[name] = spell_out(name, getattr(import_module(f"tipover.{_HOMES[name]}"), name))
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_HOMES)
