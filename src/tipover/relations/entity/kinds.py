"""What kind of thing a name stands for, where no list has it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tipover.helpers.toolkit import Toolkit
from tipover.lang.en.namelists import KINDS, NOT_SWAPPED, PLACES, TIMES_AND_SOURCES

#: Any place can stand for another. A firm or product must be this like the two nearest of a kind.
_ALIKE = 0.5
_NEIGHBOURS = 2


class KindGuesser:
    """By the likeness of the name alone to the listed ones, as the sentence encoder sees it."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit

    def guess(self, names: Sequence[tuple[str, bool]]) -> list[str | None]:
        """Each name comes with whether it is a place. None where it is like no kind that is swapped."""
        if not names:
            return []
        vectors = self._toolkit.embeddings.embed([name for name, _ in names])
        guesses = []
        for (_, is_place), vector in zip(names, vectors, strict=True):
            kinds = PLACES if is_place else self._listed
            likeness = {kind: np.sort(self._listed[kind] @ vector)[-_NEIGHBOURS:].mean() for kind in kinds}
            best = max(likeness, key=likeness.__getitem__)
            fits = is_place or (likeness[best] > _ALIKE and best in KINDS and best not in PLACES)
            guesses.append(best if fits else None)
        return guesses

    @cached_property
    def _listed(self) -> dict[str, NDArray[np.float32]]:
        lists = {kind: names for kind, names in (KINDS | NOT_SWAPPED).items() if kind not in TIMES_AND_SOURCES}
        vectors = iter(self._toolkit.embeddings.embed([name for names in lists.values() for name in names]))
        return {kind: np.array([next(vectors) for _ in names]) for kind, names in lists.items()}
