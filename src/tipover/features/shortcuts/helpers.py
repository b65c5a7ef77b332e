"""The helper models that the analysis may use. Rules stand in for any that is missing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tipover.core.words import Span, sentence_around
from tipover.helpers.witness import Embed

if TYPE_CHECKING:
    from tipover.helpers.names import Name


@dataclass(frozen=True, slots=True)
class Helpers:
    find_names: Callable[[Sequence[str]], list[list["Name"]]] | None = None
    embed: Embed | None = None
    #: Those that `embed` reads, besides the language of most rows.
    languages: Sequence[str] = ()
    _vectors: dict[str, NDArray[np.float32]] = field(default_factory=dict, init=False)

    def vectors(self, words: Sequence[str]) -> NDArray[np.float32]:
        """As `embed`, which must be there, but each word is embedded once."""
        if self.embed and (new := [word for word in words if word not in self._vectors]):
            self._vectors.update(zip(new, self.embed(new), strict=True))
        return np.array([self._vectors[word] for word in words])

    def entity_types(self, places: Sequence[tuple[str, Span]]) -> list[str | None]:
        """For each span of a text, the type of the name that it overlaps, judged in its sentence."""
        if self.find_names is None or not places:
            return [None] * len(places)
        sentences, spans = zip(*(in_sentence(text, span) for text, span in places), strict=True)
        distinct = list(dict.fromkeys(sentences))
        names = dict(zip(distinct, self.find_names(distinct), strict=True))
        return [
            next((name.kind for name in names[sentence] if name.start < end and name.end > start), None)
            for sentence, (start, end) in zip(sentences, spans, strict=True)
        ]


def in_sentence(text: str, span: Span) -> tuple[str, Span]:
    """The sentence around a span, and the span within it."""
    left, right = sentence_around(text, *span, reach=100)
    return text[left:right], (span[0] - left, span[1] - left)
