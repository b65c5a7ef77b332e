"""The scores that a scikit-learn estimator's `predict` decides by, where these are not its probabilities.

Estimators are told apart by the names of their classes, as older releases of scikit-learn lack some of them.
"""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from tipover.core.classifier import Scores
from tipover.models.replies import to_logits

#: From an estimator's input to a score for each label; or, for two labels, to the second one's lead.
Rule = Callable[[Any], Scores]


def find_rule(estimator: Any) -> Rule | None:
    """None if the estimator goes by `predict_proba`, or has no scores at all."""
    kinds = {kind.__name__ for kind in type(estimator).__mro__}
    if "Pipeline" in kinds:
        *steps, last = (step for _, step in estimator.steps)
        return _after(steps, find_rule(last))
    if "StackingClassifier" in kinds:
        return _after([estimator], find_rule(estimator.final_estimator_))
    if "BaseSearchCV" in kinds:
        return find_rule(estimator.best_estimator_)
    if "FrozenEstimator" in kinds:
        return find_rule(estimator.estimator)
    if "BaseThresholdClassifier" in kinds:
        return lambda features: _lead_over_threshold(estimator, features)
    if "MultiOutputClassifier" in kinds:
        return _side_by_side(estimator.estimators_)
    if "BaseSVC" in kinds:
        # With "ovo" the columns are pairs of labels. The setting has no part in what `predict` answers.
        estimator = copy.copy(estimator)
        estimator.decision_function_shape = "ovr"
    if hasattr(estimator, "predict_proba") and not _has_side_probabilities(estimator):
        return None
    return getattr(estimator, "decision_function", None)


def share_of_yes(shares: Scores, classes: Any) -> Scores:
    """Of one output of a multi-label estimator, which may have met only one of no and yes in training."""
    return np.asarray(shares[:, np.asarray(classes) > 0].sum(axis=1))


def _has_side_probabilities(estimator: Any) -> bool:
    """An SVC's are fitted apart from its boundary, and those of the modified Huber loss are cut off at 0 and 1."""
    kinds = {kind.__name__ for kind in type(estimator).__mro__}
    if "OneVsRestClassifier" in kinds:
        return _has_side_probabilities(estimator.estimator)
    return "BaseSVC" in kinds or getattr(estimator, "loss", None) == "modified_huber"


def _after(steps: list[Any], rule: Rule | None) -> Rule | None:
    if rule is None:
        return None

    def transform_and_score(features: Any) -> Scores:
        for step in steps:
            if hasattr(step, "transform"):
                features = step.transform(features)
        return rule(features)

    return transform_and_score


def _side_by_side(outputs: list[Any]) -> Rule | None:
    rules = [find_rule(output) for output in outputs]
    if not any(rules):
        return None
    return lambda features: np.stack(
        [
            rule(features) if rule else _log_odds(share_of_yes(output.predict_proba(features), output.classes_))
            for output, rule in zip(outputs, rules, strict=True)
        ],
        axis=1,
    )


def _lead_over_threshold(wrapper: Any, features: Any) -> Scores:
    if hasattr(wrapper, "best_threshold_"):
        threshold, positive = wrapper.best_threshold_, wrapper._curve_scorer._get_pos_label()
    else:
        threshold, positive = wrapper.threshold, wrapper.pos_label
    column = 1 if positive is None else list(wrapper.classes_).index(positive)
    sign = 1 if column == 1 else -1
    if wrapper.response_method == "decision_function" or not hasattr(wrapper, "predict_proba"):
        return np.asarray(wrapper.decision_function(features) - sign * (0 if threshold == "auto" else threshold))
    cut = _log_odds(np.asarray(0.5 if threshold == "auto" else threshold))
    return sign * (_log_odds(wrapper.predict_proba(features)[:, column]) - cut)


def _log_odds(shares: Scores) -> Scores:
    return to_logits(np.asarray(shares, dtype=np.float64), multi_label=True)
