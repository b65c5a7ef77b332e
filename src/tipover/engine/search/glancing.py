"""A search that glances before it asks: the model reads each new word alone, which costs a fraction of a query.

A slip or a synonym that says less for the label on its own is the likeliest to flip the whole text.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, nan
from typing import Any

import numpy as np

from tipover.core.classifier import Classifier, Scores
from tipover.core.edits import are_apart
from tipover.core.records import Attribution, Seed
from tipover.core.words import has_words
from tipover.engine.search.beliefs import Beliefs
from tipover.engine.search.lockstep import Ask, Steps
from tipover.engine.search.search import Choice, Search

#: As many tokens as a misspelt word has.
_TYPICAL_GLANCE = "a a a"
_DEAREST_GLANCE = 0.5
_GLANCES_A_PLACE = 10
_GLANCING_WAVE = 2
#: How unlikely a flip may be, in standard deviations: where moves come alone, and where they may be combined.
_OPTIMISM_ALONE, _OPTIMISM_TOGETHER = 3.0, 4.2
#: How far the ceiling of the margin is taken to lie above the highest that was seen.
_HEADROOM = 0.035


def glance_prices(classifier: Classifier, seeds: Sequence[Seed]) -> list[float | None]:
    """What part of a query a glance costs for each seed; None where it would save too little."""
    glances = classifier.token_counts([replace(seed, text=_TYPICAL_GLANCE) for seed in seeds])
    pairs = zip(glances, classifier.token_counts(seeds), strict=True)
    return [glance / whole if 0 < glance <= whole * _DEAREST_GLANCE else None for glance, whole in pairs]


class GlancingSearch(Search):
    """It asks what its beliefs make likeliest to flip, while anything may. Glances count at their `price`."""

    def __init__(self, *arguments: Any, price: float, attribution: Attribution, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._price, self._alone = price, dict[str, float]()
        self._sites = list(map(self._site, range(len(self.moves))))
        edits = [move.edits[-1] for move in self.moves]
        self._swaps = [(self.target.text[edit.start : edit.end], edit.replacement) for edit in edits]
        self._deletes = np.array([not has_words(new) for _, new in self._swaps], dtype=bool)
        scored = list(zip(attribution.words, attribution.scores, strict=True))
        self._scores = np.array(
            [max((x for word, x in scored if word.touches((e.start, e.end))), default=0.0) for e in edits]
        )

    def steps(self) -> Steps:
        while self.moves and self._goes_on() and not self.out_of_queries and not self._found:
            wave = self._likeliest()
            if words := self._worth_a_glance(wave):
                yield from self._glance(words)
                wave = self._likeliest()
            if not wave:
                return
            yield from self._screen(wave)
            yield from self._examine_flips()

    def _goes_on(self) -> bool:
        """A second flip of a costly operator would have to be cut down and read by the helper models."""
        return super()._goes_on() and not (self.operator.costly and self._found)

    def _likeliest(self) -> list[Choice]:
        """The first wave is asked however hopeless it looks, so that no seed goes untested."""
        whole = float(self._unsquashed(self._margin))
        leans = whole - self._unsquashed(self._margin - self._scores)
        beliefs = Beliefs(self._sites, leans, self._losses())
        drops = whole - self._unsquashed([answer.margin for answer in self.answers.values()])
        for choice, drop in zip(self.answers, drops, strict=True):
            beliefs.learn(choice, drop)
        most, wave = self.operator.max_moves, list[Choice]()
        optimism = _OPTIMISM_TOGETHER if most > 1 else _OPTIMISM_ALONE
        while len(wave) < _GLANCING_WAVE:
            choice, hope = beliefs.best(most, optimism, self._fits, lambda c: c not in self.answers and c not in wave)
            if not choice or (hope < whole and self.answers):
                break
            wave.append(choice)
            beliefs.learn(choice)
        return wave

    def _fits(self, choice: Choice) -> bool:
        return self._barred.isdisjoint(choice) and are_apart(self._edits(choice))

    def _unsquashed(self, margins: Scores | Sequence[float] | float) -> Scores:
        """A sure model's margin levels off, and hardly stirs until most of its evidence is gone. This undoes that."""
        ceiling = (1 + _HEADROOM) * max([self._margin, 1e-6, *map(abs, self._alone.values())])
        return np.asarray(np.arctanh((np.asarray(margins) / ceiling).clip(-0.99, 0.99)))

    def _losses(self) -> Scores:
        """How much less each move's words say for the label than those they replace; NaN before a glance."""
        said = self._unsquashed([self._alone.get(text, nan) for swap in self._swaps for text in swap])
        return np.where(self._deletes, 0.0, said[::2] - said[1::2])

    def _worth_a_glance(self, wave: list[Choice]) -> list[str]:
        """Where the wave has a move that had no glance, the words of the next few there; for half the room at most."""
        unseen = [int(move) for move in np.flatnonzero(np.isnan(self._losses()))]
        sites = {self._sites[move] for choice in wave for move in choice if move in unseen}
        due = sorted(m for site in sites for m in [m for m in unseen if self._sites[m] == site][:_GLANCES_A_PLACE])
        words = dict.fromkeys(text for move in due for text in self._swaps[move] if has_words(text))
        affordable = int(self._room / 2 / self._price)
        return [text for text in words if text not in self._alone][: max(0, affordable - 1)]

    @property
    def _charged(self) -> int:
        return ceil(len(self._alone) * self._price)

    def _glance(self, words: list[str]) -> Steps:
        answers = yield Ask(self.target, [self.target.seed.model_input(text) for text in words], price=self._price)
        self.queries -= self._charged
        self._alone.update((text, answer.margin) for text, answer in zip(words, answers, strict=True))
        self.queries += self._charged
