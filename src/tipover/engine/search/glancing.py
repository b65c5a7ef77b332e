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
_SHARE_FOR_GLANCES = 0.5
_GLANCES_A_PLACE = 10
_LOOKS_A_WAVE = 4
#: For variants of one move and of more: how many make a wave, and how unlikely a flip may be, in standard deviations.
_WAVES, _OPTIMISM = (2, 3), (2.8, 4.0)
#: The operator's own order counts too, as an explainer on a budget leaves many words at 0.
_LEAN_OF_THE_FIRST, _MOST_LEAN = 0.1, 1.5
_LOSS_OF_A_DELETION = 0.1
_HEADROOM = 1.035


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
        ranks = {site: rank for rank, site in enumerate(dict.fromkeys(self._sites))}
        self._ranks = np.array([ranks[site] for site in self._sites])
        edits = [move.edits[-1] for move in self.moves]
        self._swaps = [(self.target.text[edit.start : edit.end], edit.replacement) for edit in edits]
        self._deletes = np.array([not has_words(new) for _, new in self._swaps], dtype=bool)
        scored = list(zip(attribution.words, attribution.scores, strict=True))
        self._scores = np.array(
            [max((x for word, x in scored if word.touches((e.start, e.end))), default=0.0) for e in edits]
        )

    def steps(self) -> Steps:
        """After a failure, one more wave looks for a second in another place."""
        found_before = 0
        while self.moves and self._goes_on() and not (found_before or self.out_of_queries):
            found_before, wave = self._found, self._likeliest()
            for _ in range(_LOOKS_A_WAVE):
                if not (words := self._worth_a_glance(wave)):
                    break
                yield from self._glance(words)
                wave = self._likeliest()
            if not wave:
                return
            yield from self._screen(wave)
            yield from self._examine_flips()

    def _likeliest(self) -> list[Choice]:
        """The first wave is asked however hopeless it looks, so that no seed goes untested."""
        whole = float(self._unsquashed(self._margin))
        leans = whole - self._unsquashed(self._margin - self._scores) + _LEAN_OF_THE_FIRST / (1 + self._ranks)
        beliefs = Beliefs(self._sites, leans.clip(-_MOST_LEAN, _MOST_LEAN), self._losses())
        drops = whole - self._unsquashed([answer.margin for answer in self.answers.values()])
        for choice, drop in zip(self.answers, drops, strict=True):
            beliefs.learn(choice, drop)
        most, wave = self.operator.max_moves, list[Choice]()
        while len(wave) < _WAVES[most > 1]:
            choice, hope = beliefs.best(
                most, _OPTIMISM[most > 1], self._fits, lambda choice: choice not in self.answers and choice not in wave
            )
            if not choice or (hope < whole and self.answers):
                break
            wave.append(choice)
            beliefs.learn(choice)
        return wave

    def _fits(self, choice: Choice) -> bool:
        return self._barred.isdisjoint(choice) and are_apart(self._edits(choice))

    def _unsquashed(self, margins: Scores | Sequence[float] | float) -> Scores:
        """A sure model's margin levels off, and hardly stirs until most of its evidence is gone. This undoes that."""
        ceiling = _HEADROOM * max([self._margin, 1e-6, *map(abs, self._alone.values())])
        return np.asarray(np.arctanh((np.asarray(margins) / ceiling).clip(-0.99, 0.99)))

    def _losses(self) -> Scores:
        """How much less each move's words say for the label than those they replace; NaN before a glance."""
        said = self._unsquashed([self._alone.get(text, nan) for swap in self._swaps for text in swap])
        return np.where(self._deletes, _LOSS_OF_A_DELETION, said[::2] - said[1::2])

    def _worth_a_glance(self, wave: list[Choice]) -> list[str]:
        """Where the wave has a move that had no glance, the words of the next few there; as many as can be paid for."""
        unseen = [int(move) for move in np.flatnonzero(np.isnan(self._losses()))]
        sites = {self._sites[move] for choice in wave for move in choice if move in unseen}
        due = sorted(m for site in sites for m in [m for m in unseen if self._sites[m] == site][:_GLANCES_A_PLACE])
        words = dict.fromkeys(text for move in due for text in self._swaps[move] if has_words(text))
        affordable = int(min(self._room, self._allowance * _SHARE_FOR_GLANCES - self._charged) / self._price)
        return [text for text in words if text not in self._alone][: max(0, affordable - 1)]

    @property
    def _charged(self) -> int:
        return ceil(len(self._alone) * self._price)

    def _glance(self, words: list[str]) -> Steps:
        answers = yield Ask(self.target, [self.target.seed.model_input(text) for text in words], price=self._price)
        self.queries -= self._charged
        self._alone.update((text, answer.margin) for text, answer in zip(words, answers, strict=True))
        self.queries += self._charged
