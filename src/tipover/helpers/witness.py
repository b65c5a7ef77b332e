"""A second reader of labels that owes nothing to the model under test."""

from collections.abc import Callable, Sequence
from math import nan

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

_SAME_START = 200


class Witness:
    """Gives a text the label whose examples lie nearest on average. A label's own name counts as one example."""

    def __init__(self, embed: Embed, examples: Sequence[tuple[str, str]]) -> None:
        self._embed = embed
        self._labels = sorted({label for _, label in examples})
        examples = [*examples, *((label.replace("_", " "), label) for label in self._labels)]
        self._starts = np.array([text[:_SAME_START] for text, _ in examples], dtype=object)
        self._members = np.array([[own == label for _, own in examples] for label in self._labels], dtype=np.float32)
        vectors = self._describe([text for text, _ in examples])
        # What all the texts share, such as a template, says nothing about a label.
        self._shared = vectors.mean(0) if examples else 0
        self._vectors = vectors - self._shared

    def leads(self, texts: Sequence[str], labels: Sequence[str | None], originals: Sequence[str]) -> list[float]:
        """How much nearer each text is to its label than to any other; NaN if that can't be told.

        The text's original is left out of the examples, or it would vouch for itself.
        """
        leads = []
        for vector, label, original in zip(self._describe(texts) - self._shared, labels, originals, strict=True):
            if label not in self._labels or len(self._labels) < 2:
                leads.append(nan)
                continue
            centres = (self._members * (self._starts != original[:_SAME_START])) @ self._vectors
            nearness = centres @ vector / np.linalg.norm(centres, axis=1).clip(min=1e-9)
            own = self._labels.index(label)
            leads.append(float(nearness[own] - np.delete(nearness, own).max()))
        return leads

    def _describe(self, texts: Sequence[str]) -> Vectors:
        """The first line weighs as much as the whole: where there is a title, it says the most."""
        titles = [text.strip().partition("\n")[0] for text in texts]
        distinct = list(dict.fromkeys([*titles, *texts]))
        vectors, place = self._embed(distinct), {text: i for i, text in enumerate(distinct)}
        halves = [vectors[[place[text] for text in part]] for part in (titles, texts)]
        return np.hstack(halves) / np.float32(np.sqrt(2))
