"""SetFit models, spaCy's text categorisers, and any other object with `predict_proba`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tipover.core.errors import ModelError, TipoverError, first_line
from tipover.core.events import log
from tipover.core.hashing import stable_hash
from tipover.core.records import ModelInput
from tipover.models.extras import import_extra
from tipover.models.head import read_head
from tipover.models.options import ModelOptions
from tipover.models.replies import ReplyClassifier, label_name

SETFIT_HEAD, SETFIT_CONFIG = "model_head.pkl", "config_setfit.json"


class ScoringClassifier(ReplyClassifier):
    """`score` gives a row of probabilities for each text, in the order of `outputs` where the model names them."""

    def __init__(
        self, name: str, kind: str, score: Callable[[list[Any]], Any], outputs: Sequence[object], options: ModelOptions
    ) -> None:
        if len(outputs):
            head = read_head(name, list(map(label_name, outputs)), options)
            options = replace(options, labels=head.labels, multi_label=head.multi_label)
        super().__init__(name, options)
        self._kind, self._score = kind, score

    def fingerprint(self) -> str:
        return stable_hash(self._kind, self._probe, self.multi_label, self.threshold)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"kind": self._kind}

    def _replies(self, inputs: Sequence[ModelInput]) -> Sequence[Any]:
        if self._kind != "predict_proba" and not all(isinstance(text, str) for text in inputs):
            raise ModelError(f"{self.name} takes single texts. For sentence pairs, wrap it in a Python function.")
        scores = self._score(list(inputs))
        if hasattr(scores, "columns") and not self._given:
            scores = scores.to_dict("records")
        rows = list(scores.tolist() if hasattr(scores, "tolist") else getattr(scores, "values", scores))
        if len(rows) != len(inputs):
            raise ValueError(f"{self.name} gave {len(rows)} answers for {len(inputs)} texts")
        return [row if isinstance(row, dict) else _whole_row(row) for row in rows]


def open_folder(folder: Path, options: ModelOptions) -> Any:
    """The SetFit model or spaCy pipeline that was saved there, or None."""
    try:
        if (folder / SETFIT_HEAD).is_file():
            return _open_setfit(folder, options)
        if (folder / "config.cfg").is_file() and (folder / "meta.json").is_file():
            return import_extra("spacy", "spacy").load(folder)
    except TipoverError:
        raise
    except Exception as error:
        raise ModelError(
            f"{folder} can't be loaded ({type(error).__name__}: {first_line(error)}). "
            "Save it again, or load it in a file of your own and name it as py:FILE.py:NAME."
        ) from error
    return None


def from_setfit(model: Any, name: str, options: ModelOptions) -> ScoringClassifier:
    head, names = model.model_head, list(model.labels or ())
    classes = getattr(head, "classes_", ())
    # Saved models don't say how they were trained, but their heads do.
    several = getattr(head, "multitarget", False) or getattr(head, "multilabel_", False) or isinstance(classes, list)
    if not (len(classes) or model.has_differentiable_head):
        raise ModelError(f"{name} has a head that was never trained. Name a SetFit model that was.")
    if not (several or model.has_differentiable_head):
        # As in its own `predict`: a head that was trained on numbers has them named by `labels`.
        names = [own if isinstance(own, str) or not names else names[int(own)] for own in classes]

    def score(texts: list[str]) -> Any:
        shares = model.predict_proba(texts, as_numpy=True, show_progress_bar=False)
        return shares[..., -1] if shares.ndim == 3 else shares

    return ScoringClassifier(name, "setfit", score, names, replace(options, multi_label=options.multi_label or several))


def from_spacy(nlp: Any, name: str, options: ModelOptions) -> ScoringClassifier:
    kinds = {pipe: nlp.get_pipe_meta(pipe).factory for pipe in nlp.pipe_names}
    pipes = [pipe for pipe, kind in kinds.items() if kind in ("textcat", "textcat_multilabel")]
    if len(pipes) != 1:
        raise ModelError(
            f"{name} has {len(pipes)} text categorisers among its components ({', '.join(kinds) or 'none'}). "
            "Name a pipeline with one, or wrap this one in a Python function."
        )
    labels = nlp.get_pipe(pipes[0]).labels

    def score(texts: list[str]) -> Any:
        return [[doc.cats[label] for label in labels] for doc in nlp.pipe(texts)]

    several = options.multi_label or kinds[pipes[0]] == "textcat_multilabel"
    return ScoringClassifier(name, "spacy", score, labels, replace(options, multi_label=several))


def from_predict_proba(thing: Any, name: str, options: ModelOptions) -> ScoringClassifier:
    named = (getattr(thing, attribute, None) for attribute in ("classes_", "classes", "labels"))
    outputs: Any = next((own for own in named if isinstance(own, list | tuple | np.ndarray)), ())
    return ScoringClassifier(name, "predict_proba", thing.predict_proba, outputs, options)


def _open_setfit(folder: Path, options: ModelOptions) -> Any:
    from tipover.runtime.checkpoints import hushed
    from tipover.runtime.devices import pick_device, set_up_processor

    setfit = import_extra("setfit", "setfit")
    log.warning("Loading %s runs any code in it. Use only models that you trust.", folder / SETFIT_HEAD)
    set_up_processor(options.threads)
    with hushed():
        device = str(pick_device(options.device))
        return setfit.SetFitModel.from_pretrained(
            str(folder), device=device, trust_remote_code=options.trust_remote_code
        )


def _whole_row(row: Any) -> Any:
    """A single number is the probability of the second of two labels."""
    shares = np.ravel(row).tolist()
    return [1 - shares[0], shares[0]] if len(shares) == 1 and isinstance(shares[0], float) else shares
