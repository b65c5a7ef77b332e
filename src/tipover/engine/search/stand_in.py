"""A local stand-in for a model that gives labels only, fitted to the sampled rows. It steers, and decides nothing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from tipover.core.classifier import Scores
from tipover.core.edits import Edit, apply_edits
from tipover.helpers.witness import Embed

#: Scripts without spaces count character by character.
_TERM = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\w+")
_RIDGE = 1.0
#: How much an edit's loss owes to its words, and to how far it moves the text's vector, beside that vector's margin.
_BY_WORDS, _BY_DISTANCE = 0.3, 0.15
#: A long text is read in passages of this many characters, with some around them.
_PASSAGE, _AROUND = 200, 40
#: The encoder reads only the first so many edits of a text.
_MOST_ENCODED = 72


class StandIn:
    """Two ridge regressions from texts to labels: on their words, and on a sentence encoder's vectors if there is one.

    A label's own name counts as one example of it.
    """

    def __init__(self, examples: Sequence[tuple[str, str]], embed: Embed | None) -> None:
        self._embed, self._labels = embed, sorted({label for _, label in examples})
        examples = [*examples, *((label.replace("_", " "), label) for label in self._labels)]
        targets = np.array([[own == label for label in self._labels] for _, own in examples], dtype=float)
        targets -= targets.mean(0)
        counts = Counter(term for text, _ in examples for term in _terms(text))
        self._places = {term: place for place, term in enumerate(counts)}
        self._rarities = np.log1p(len(examples) / np.array(list(counts.values()), dtype=float))
        bags = np.array([self._bag(text) for text, _ in examples])
        self._by_words = _fit(bags / np.linalg.norm(bags, axis=1, keepdims=True).clip(min=1), targets)
        if embed:
            vectors = embed([text for text, _ in examples]).astype(float)
            self._centre = vectors.mean(0)
            self._by_vector = _fit(vectors - self._centre, targets)

    def losses(self, text: str, label: str, variants: Sequence[Sequence[Edit]], *, encode: bool = True) -> Scores:
        """How much of the label's lead each variant's edits are likely to take. About 0.3 may flip a text."""
        pairs = [_passage(text, edits) for edits in variants]
        losses = np.zeros(len(pairs))
        for i, pair in enumerate(pairs):
            before, after = (self._bag(side) for side in pair)
            size = max(1.0, float(np.linalg.norm(before)))
            leads = [self._lead(bag[bag > 0] @ self._by_words[bag > 0] / size, label) for bag in (before, after)]
            losses[i] = _BY_WORDS * (leads[0] - leads[1])
        if self._embed and encode and pairs:
            texts = list(dict.fromkeys(side for pair in pairs[:_MOST_ENCODED] for side in pair))
            vectors = dict(zip(texts, self._embed(texts), strict=True))
            leads_of = {
                side: self._lead((own - self._centre) @ self._by_vector, label) for side, own in vectors.items()
            }
            for i, (old, new) in enumerate(pairs[:_MOST_ENCODED]):
                losses[i] += leads_of[old] - leads_of[new] + _BY_DISTANCE * np.linalg.norm(vectors[old] - vectors[new])
        return losses

    def _bag(self, text: str) -> Scores:
        bag, places = np.zeros(len(self._places)), [self._places[t] for t in _terms(text) if t in self._places]
        bag[places] = self._rarities[places]
        return bag

    def _lead(self, scores: Scores, label: str) -> float:
        if label not in self._labels or len(self._labels) < 2:
            return 0.0
        own = self._labels.index(label)
        return float(scores[own] - np.delete(scores, own).max())


def _terms(text: str) -> list[str]:
    return sorted(set(_TERM.findall(text.casefold())))


def _fit(features: Scores, targets: Scores) -> Scores:
    return np.asarray(features.T @ np.linalg.solve(features @ features.T + _RIDGE * np.eye(len(features)), targets))


def _passage(text: str, edits: Sequence[Edit]) -> tuple[str, str]:
    """The part of the text that holds the edits, before and after them."""
    start = max(0, min(edit.start for edit in edits) // _PASSAGE * _PASSAGE - _AROUND)
    end = (max(edit.end for edit in edits) // _PASSAGE + 1) * _PASSAGE + _AROUND
    return text[start:end], apply_edits(text[:end], edits)[start:]
