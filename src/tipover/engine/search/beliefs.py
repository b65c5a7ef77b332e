"""What a search expects each move to take off the margin: a Gaussian belief that every answer narrows.

Effects are taken to add up, so one variant of three moves tests all three. Moves at one place are taken to be alike.
benchmarks/fit_search.py fits the numbers here.
"""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np

from tipover.core.classifier import Scores
from tipover.engine.search.search import Choice

# Those that end in LEAN are factors for how much the model leans on the place.
#: What comes through of a move's loss in a glance.
_GAIN, _GAIN_BY_LEAN = 0.06, 0.35
#: What any move at a place takes off, and how sure that is.
_SHIFT_BY_LEAN = 0.2
_SHIFT_SPREAD, _SHIFT_SPREAD_BY_LEAN = 0.08, 0.25
#: How far one move may be from the others at its place.
_OWN_SPREAD, _OWN_SPREAD_BY_LEAN = 0.13, 0.2
#: The loss of a move that has had no glance. It is taken to have a spread of 1.
_USUAL_LOSS = 0.4
#: How far effects are from adding up.
_NOISE_OF_A_MOVE = 0.033


class Beliefs:
    """For each move: its place, how much the model `leans` on that, and its loss in a glance, or NaN if it had none."""

    def __init__(self, places: Sequence[int], leans: Scores, losses: Scores) -> None:
        unseen, size, support = np.isnan(losses), np.abs(leans), leans.clip(min=0)
        gain = _GAIN + _GAIN_BY_LEAN * support
        self._mean = gain * np.where(unseen, _USUAL_LOSS, losses) + _SHIFT_BY_LEAN * support
        self._places = np.asarray(places)
        self._alike = _SHIFT_SPREAD + _SHIFT_SPREAD_BY_LEAN * size
        self._own = (_OWN_SPREAD + _OWN_SPREAD_BY_LEAN * size) ** 2 + unseen * gain**2
        self._variances = self._own + self._alike**2
        #: A row for each answer. Its product with itself is what that took off the covariance, which is never built.
        self._settled = np.empty((0, len(losses)))

    def learn(self, choice: Choice, drop: float | None = None) -> None:
        """With no `drop`, the answer is supposed to be the expected one. That turns the next choice elsewhere."""
        moves = list(choice)
        shared = self._shared_with(moves)
        variance = shared[moves].sum() + (_NOISE_OF_A_MOVE * len(moves)) ** 2
        if drop is not None:
            self._mean += shared * (drop - self._mean[moves].sum()) / variance
        self._settled = np.vstack([self._settled, shared / np.sqrt(variance)])
        self._variances -= self._settled[-1] ** 2

    def best(
        self, most: int, optimism: float, fits: Callable[[Choice], bool], is_new: Callable[[Choice], bool]
    ) -> tuple[Choice, float]:
        """A new choice of up to `most` moves that may take off most, and how much; or none.

        That is `optimism` standard deviations above what is expected. It is built move by move.
        """
        choice: Choice = ()
        found = choice, -inf
        for size in range(1, most + 1):
            moves = list(choice)
            shared = self._shared_with(moves)
            variances = self._variances + 2 * shared + shared[moves].sum() + (_NOISE_OF_A_MOVE * size) ** 2
            hopes = self._mean + self._mean[moves].sum() + optimism * np.sqrt(variances.clip(min=0))
            ranked = (int(move) for move in np.argsort(-hopes, kind="stable") if move not in moves)
            longer = ((tuple(sorted((*moves, move))), float(hopes[move])) for move in ranked)
            fitting = (option for option in longer if fits(option[0]))
            if (first := next(fitting, None)) is None:
                break
            choice = first[0]
            new = first if is_new(choice) else next((option for option in fitting if is_new(option[0])), found)
            found = max(found, new, key=lambda option: option[1])
        return found

    def _shared_with(self, moves: list[int]) -> Scores:
        """Each move's covariance with the sum of `moves`."""
        shared: Scores = -self._settled[:, moves].sum(1) @ self._settled
        for move in moves:
            shared += (self._places == self._places[move]) * self._alike[move] * self._alike
            shared[move] += self._own[move]
        return shared
