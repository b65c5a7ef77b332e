"""The model under test, as the rest of tipover sees it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tipover.core.meter import metered
from tipover.core.records import LABEL_JOINER, Answer, ModelInput, Seed

Scores = NDArray[np.float64]

NO_LABELS = "(none)"


class Classifier(ABC):
    """Subclass it, set `name` and `labels`, and write `logits`.

    A multi-label model decides on a set of labels, written as one string in the order of `labels`.
    """

    name: str
    labels: tuple[str, ...]
    multi_label: bool = False
    #: The probability above which a multi-label model gives a label, and a model with two labels its second.
    threshold: float = 0.5
    #: False if the model has no probabilities.
    #: A function or an endpoint shows this with its first reply.
    gives_confidence: bool = True
    #: True if it has no scores of any kind, so that nothing tells how near a flip was.
    labels_only: bool = False

    @abstractmethod
    def logits(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> Scores:
        """Inputs by labels. Without `exact`, reduced precision is allowed."""

    @property
    def approximate(self) -> bool:
        """Whether `exact` makes a difference, so that a flip needs a second query to confirm it."""
        return False

    def visible_lengths(self, seeds: Sequence[Seed]) -> list[int]:
        """How many characters of each seed's text the model reads before it cuts."""
        return [len(seed.text) for seed in seeds]

    def token_counts(self, seeds: Sequence[Seed]) -> list[int]:
        """How many tokens the model reads of each seed; 0 where a longer text costs it little more."""
        return [0] * len(seeds)

    def fingerprint(self) -> str:
        """Changes when the model does, so that a run is never resumed with another."""
        return self.name

    def describe(self) -> dict[str, object]:
        """What summary.json says of the model. Never holds a key or a password."""
        return {"name": self.name, "labels": list(self.labels), "gives_confidence": self.gives_confidence}

    def predict(self, texts: Sequence[ModelInput]) -> Scores:
        """Probabilities, texts by `labels`. Without `gives_confidence`, 1 for each label given and 0 for the rest."""
        texts = [texts] if isinstance(texts, str) else list(texts)
        if not texts:
            return np.empty((0, len(self.labels)))
        logits, probabilities = self._logits_and_probabilities(texts)
        if self.gives_confidence:
            return probabilities
        leads = np.array([self._past_threshold(row) for row in logits])
        return (leads > 0).astype(np.float64) if self.multi_label else np.eye(len(self.labels))[leads.argmax(1)]

    def answer(
        self, inputs: Sequence[ModelInput], expected: Sequence[str] | None = None, *, exact: bool = False
    ) -> list[Answer]:
        """Decisions, with the margin of each `expected` label, or else of the decision itself."""
        if not inputs:
            return []
        answers = []
        for i, (row, shares) in enumerate(self._metered_scores(inputs, exact=exact)):
            leads = self._past_threshold(row)
            label = self._decide(leads)
            confidence = np.where(leads > 0, shares, 1 - shares).min() if self.multi_label else shares[leads.argmax()]
            weights = self.margin_weights(row, label if expected is None else expected[i])
            margin = float(leads @ weights)
            if self.gives_confidence:
                answers.append(Answer(label, float(confidence), margin, labels=self.labels, shares=shares))
            else:
                answers.append(Answer(label, None, margin))
        return answers

    def margin_weights(self, logits: Scores, label: str) -> Scores:
        """The margin of `label`, its lead over the closest other decision, is `logits @ weights` plus a constant."""
        logits = self._past_threshold(logits)
        weights = np.zeros(len(logits))
        if self.multi_label:
            signs = np.where(np.isin(self.labels, label.split(LABEL_JOINER)), 1.0, -1.0)
            weakest = np.argmin(signs * logits)
            weights[weakest] = signs[weakest]
        else:
            own = self.labels.index(label)
            weights[np.argmax(np.where(np.arange(len(logits)) == own, -np.inf, logits))] = -1
            weights[own] = 1
        return weights

    def _metered_scores(self, inputs: Sequence[ModelInput], *, exact: bool) -> Sequence[Scores]:
        """The logits and the probabilities of each input, by way of the meter."""

        def fetch(due: Sequence[ModelInput]) -> list[Scores]:
            scores = np.stack(self._logits_and_probabilities(due, exact=exact), axis=1)
            if not np.isfinite(scores[:, 0]).all():
                raise ValueError(f"{self.name} answered with a score that is not a finite number")
            return list(scores)

        return metered((id(self), exact or not self.approximate), inputs, fetch)

    def _logits_and_probabilities(self, inputs: Sequence[ModelInput], *, exact: bool = False) -> tuple[Scores, Scores]:
        """For a model to override if it does not decide by its probabilities."""
        logits = self.logits(inputs, exact=exact)
        return logits, self._probabilities(logits)

    def _past_threshold(self, logits: Scores) -> Scores:
        if self.threshold == 0.5:
            return logits
        cut = np.log(self.threshold / (1 - self.threshold))
        return np.asarray(logits - cut * (self.multi_label | (np.arange(len(logits)) == 1)))

    def _decide(self, logits: Scores) -> str:
        if self.multi_label:
            return LABEL_JOINER.join(name for name, x in zip(self.labels, logits, strict=True) if x > 0) or NO_LABELS
        return self.labels[int(logits.argmax())]

    def _probabilities(self, logits: Scores) -> Scores:
        normaliser = np.logaddexp(0, logits) if self.multi_label else np.logaddexp.reduce(logits, 1, keepdims=True)
        return np.asarray(np.exp(logits - normaliser))
