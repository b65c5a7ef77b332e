"""A scikit-learn pipeline that takes raw texts."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tipover.core.classifier import Classifier, Scores
from tipover.core.errors import ModelError, TipoverError, first_line
from tipover.core.events import log
from tipover.core.hashing import stable_hash
from tipover.core.records import ModelInput
from tipover.models.extras import import_extra
from tipover.models.head import read_head
from tipover.models.options import ModelOptions
from tipover.models.replies import SAMPLE_TEXTS, label_name, to_logits

SUFFIXES = (".joblib", ".pkl", ".pickle", ".skops")

_NARROW_LEAD = 1e-6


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
    """The estimator's `predict` has the last word, also where its probabilities would choose another label."""

    def __init__(self, estimator: Any, name: str, options: ModelOptions) -> None:
        self._estimator, self.name = estimator, name
        try:
            self.multi_label = np.ndim(estimator.predict(list(SAMPLE_TEXTS))) == 2
        except Exception as error:
            raise ModelError(
                f"{name} can't classify raw text ({first_line(error, 90)}). "
                "Give a fitted Pipeline that starts with its vectoriser, or wrap it in a Python function."
            ) from error
        if not hasattr(estimator, "classes_") or len(estimator.classes_) < 2:
            raise ModelError(f"{name} has no classes to choose between. Give a classifier, not a regressor.")
        self._classes = [str(i) if self.multi_label else label_name(x) for i, x in enumerate(estimator.classes_)]
        self.labels = read_head(name, self._classes, options).labels
        self._method = next((m for m in ("predict_proba", "decision_function") if hasattr(estimator, m)), "predict")
        self.gives_confidence = self._method == "predict_proba"
        if self._method == "predict":
            log.info("%s gives labels only, so the search can't tell how near a flip is and will find less.", name)

    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        texts = [text for text in inputs if isinstance(text, str)]
        if len(texts) < len(inputs):
            raise ModelError(f"{self.name} takes single texts. For sentence pairs, wrap it in a Python function.")
        chosen = self._estimator.predict(texts)
        if self.multi_label:
            given = np.asarray(chosen.toarray() if hasattr(chosen, "toarray") else chosen) > 0
            scores = self._scores(texts, given)
            return np.where((scores > 0) == given, scores, np.where(given, _NARROW_LEAD, -_NARROW_LEAD))
        given = np.array([label_name(label) for label in chosen])[:, None] == np.array(self._classes)
        scores = self._scores(texts, given)
        overruled = scores.argmax(1) != given.argmax(1)
        return np.where(given & overruled[:, None], scores.max(1, keepdims=True) + _NARROW_LEAD, scores)

    def fingerprint(self) -> str:
        return stable_hash(self.labels, self.threshold, list(_fitted_state(self._estimator, set())))

    def describe(self) -> dict[str, object]:
        return super().describe() | {"kind": "scikit-learn", "labels_only": self._method == "predict"}

    def _scores(self, texts: list[str], given: Any) -> Scores:
        scores = given if self._method == "predict" else getattr(self._estimator, self._method)(texts)
        if isinstance(scores, list):
            scores = np.stack([column[:, -1] for column in scores], axis=1)
        scores = np.asarray(scores, dtype=np.float64)
        if self._method != "decision_function":
            return to_logits(scores, multi_label=self.multi_label)
        return np.stack([np.zeros_like(scores), scores], axis=1) if scores.ndim == 1 else scores


def _fitted_state(thing: Any, seen: set[int]) -> Iterator[object]:
    """Settings and learnt numbers. A pickle's bytes would not do: they hold memory addresses and caches."""
    if isinstance(thing, np.generic):
        yield thing.item()
    elif thing is None or isinstance(thing, str | int | float):
        yield thing
    elif isinstance(thing, np.ndarray):
        yield thing.shape
        yield from _fitted_state(thing.ravel()[:: max(1, thing.size // 10_000)].tolist(), seen)
    elif isinstance(thing, set | frozenset):
        yield sorted(map(str, thing))
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from _fitted_state(item, seen)
    elif isinstance(thing, dict):
        for key in sorted(thing, key=str):
            if not str(key).startswith("_") or key == "_tfidf":
                yield str(key)
                yield from _fitted_state(thing[key], seen)
    elif hasattr(thing, "__qualname__"):
        yield thing.__qualname__
    elif id(thing) not in seen:
        seen.add(id(thing))
        yield type(thing).__name__
        yield from _fitted_state(thing.__getstate__(), seen)
