"""A scikit-learn pipeline that takes raw texts."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tipover.core.classifier import Classifier, Scores
from tipover.core.errors import ModelError, TipoverError, first_line
from tipover.core.events import log
from tipover.core.hashing import stable_hash
from tipover.core.records import ModelInput
from tipover.models.estimator_rules import find_rule, share_of_yes
from tipover.models.extras import import_extra
from tipover.models.head import read_head
from tipover.models.options import ModelOptions
from tipover.models.replies import LABELS_ONLY, SAMPLE_TEXTS, label_name, to_logits

SUFFIXES = (".joblib", ".pkl", ".pickle", ".skops")

_NARROW_LEAD = 1e-6
# What nearest neighbours and boosted trees learn lies under private names, which elsewhere hold caches.
_PRIVATELY_LEARNT = ("_fit_X", "_y", "_predictors", "_baseline_prediction", "_Booster")


def read_estimator(path: Path, *, trusted: bool) -> Any:
    if not path.is_file():
        raise ModelError(f"There is no file {path}. Check the path.")
    import_extra("sklearn", "sklearn")
    try:
        if path.suffix.lower() != ".skops":
            log.warning("Loading %s runs any code in it. Use only files that you trust, or save it with skops.", path)
            return import_extra("joblib", "sklearn").load(path)
        skops = import_extra("skops.io", "sklearn")
        unknown = skops.get_untrusted_types(file=path)
        if unknown and not trusted:
            raise ModelError(
                f"{path} holds types that could run code: {', '.join(unknown)}. "
                "If you trust them, add --trust-remote-code."
            )
        return skops.load(path, trusted=unknown)
    except TipoverError:
        raise
    except Exception as error:
        raise ModelError(
            f"{path} can't be loaded ({type(error).__name__}: {first_line(error)}). "
            "Save it again with this version of scikit-learn, with its own functions in a module that can be imported."
        ) from error


class EstimatorClassifier(Classifier):
    """Decisions are those of `predict`, margins those of the rule behind it, and confidences `predict_proba`'s.

    A threshold that the user gives takes the place of the estimator's own rule.
    """

    def __init__(self, estimator: Any, name: str, options: ModelOptions) -> None:
        self._estimator, self.name = estimator, name
        try:
            shape = np.shape(estimator.predict(list(SAMPLE_TEXTS)))
        except Exception as error:
            raise ModelError(
                f"{name} can't classify raw text ({first_line(error, 90)}). "
                "Give a fitted Pipeline that starts with its vectoriser, or wrap it in a Python function."
            ) from error
        self.multi_label = len(shape) == 2 and shape[1] > 1
        self._classes = _class_names(estimator, name, multi_label=self.multi_label)
        self.labels = read_head(name, self._classes, options).labels
        self.gives_confidence = hasattr(estimator, "predict_proba")
        self._follows_predict = options.threshold is None
        self._rule = find_rule(estimator) if self._follows_predict else None
        self.labels_only = self._follows_predict and not (self._rule or self.gives_confidence)
        if self.labels_only:
            log.info(LABELS_ONLY, name)

    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        return self._logits_and_probabilities(inputs)[0]

    def fingerprint(self) -> str:
        return stable_hash(self.labels, self.threshold, list(_fitted_state(self._estimator, set())))

    def describe(self) -> dict[str, object]:
        settings = self._estimator.get_params() if hasattr(self._estimator, "get_params") else {}
        analyzers = {str(value) for name, value in settings.items() if name.endswith("__analyzer")}
        features = {"features": "words"} if analyzers == {"word"} else {}
        return super().describe() | {"kind": "scikit-learn", "labels_only": self.labels_only} | features

    def _logits_and_probabilities(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> tuple[Scores, Scores]:
        texts = [text for text in inputs if isinstance(text, str)]
        if len(texts) < len(inputs):
            raise ModelError(f"{self.name} takes single texts. For sentence pairs, wrap it in a Python function.")
        given = self._given(texts)
        shares = self._shares(texts) if self.gives_confidence else given.astype(np.float64)
        logits = to_logits(shares, multi_label=self.multi_label)
        if self._rule:
            scores = np.asarray(self._rule(texts), dtype=np.float64)
            logits = np.stack([np.zeros_like(scores), scores], axis=1) if scores.ndim == 1 else scores
        if self._follows_predict:
            logits = self._overruled(logits, given)
        return logits, shares if self.gives_confidence else self._probabilities(logits)

    def _given(self, texts: list[str]) -> NDArray[np.bool_]:
        chosen = self._estimator.predict(texts)
        if self.multi_label:
            return np.asarray(chosen.toarray() if hasattr(chosen, "toarray") else chosen) > 0
        return np.asarray(np.array([label_name(x) for x in np.ravel(chosen)])[:, None] == np.array(self._classes))

    def _shares(self, texts: list[str]) -> Scores:
        shares = self._estimator.predict_proba(texts)
        if isinstance(shares, list):
            shares = np.stack([share_of_yes(*pair) for pair in zip(shares, self._estimator.classes_, strict=True)], 1)
        return np.asarray(shares, dtype=np.float64)

    def _overruled(self, logits: Scores, given: NDArray[np.bool_]) -> Scores:
        """`predict` has the last word in a tie, and where it follows a rule that is not known here."""
        if self.multi_label:
            return np.where((logits > 0) == given, logits, np.where(given, _NARROW_LEAD, -_NARROW_LEAD))
        outvoted = logits.argmax(1) != given.argmax(1)
        return np.where(given & outvoted[:, None], logits.max(1, keepdims=True) + _NARROW_LEAD, logits)


def _class_names(estimator: Any, name: str, *, multi_label: bool) -> list[str]:
    classes = getattr(estimator, "classes_", ())
    if len(classes) < 2:
        raise ModelError(f"{name} has no classes to choose between. Give a classifier, not a regressor.")
    if not multi_label:
        return [label_name(value) for value in classes]
    for index, own in enumerate(classes):
        if np.ndim(own) and not (set(own) <= {0, 1} or set(own) <= {-1, 1}):
            raise ModelError(
                f"{name} has several outputs, and output {index} chooses between {', '.join(map(label_name, own[:5]))}"
                ", not between 0 and 1. Test one output at a time, with a Python function that returns its answers."
            )
    return [str(index) for index in range(len(classes))]


def _fitted_state(thing: Any, seen: set[int], *, whole: bool = False) -> Iterator[object]:
    """Settings and learnt numbers. A pickle's bytes would not do: they hold memory addresses and caches.

    Training changes an array of weights all over, so a sample of it will do. Stored rows are read `whole`.
    """
    if isinstance(thing, np.generic):
        yield thing.item()
    elif thing is None or isinstance(thing, str | int | float):
        yield thing
    elif isinstance(thing, np.ndarray) and whole and not thing.dtype.hasobject:
        yield thing.shape, hashlib.sha256(thing.tobytes()).hexdigest()
    elif isinstance(thing, np.ndarray):
        yield thing.shape
        yield from _fitted_state(thing.ravel()[:: max(1, thing.size // 10_000)].tolist(), seen)
    elif isinstance(thing, set | frozenset):
        yield sorted(map(str, thing))
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from _fitted_state(item, seen, whole=whole)
    elif isinstance(thing, dict):
        for key in sorted(thing, key=str):
            if not str(key).startswith("_") or key in ("_tfidf", *_PRIVATELY_LEARNT):
                yield str(key)
                yield from _fitted_state(thing[key], seen, whole=whole or key in _PRIVATELY_LEARNT)
    elif whole and hasattr(thing, "model_to_string"):  # LightGBM
        yield thing.model_to_string()
    elif whole and hasattr(thing, "save_raw"):  # XGBoost
        yield hashlib.sha256(thing.save_raw()).hexdigest()
    elif hasattr(thing, "__qualname__"):
        yield thing.__qualname__
    elif id(thing) not in seen:
        seen.add(id(thing))
        yield type(thing).__name__
        yield from _fitted_state(thing.__getstate__(), seen, whole=whole)
