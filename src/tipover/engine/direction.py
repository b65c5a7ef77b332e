"""--from-label and --to-label: which rows are searched, and which flips count."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log

from tipover.core.expectations import Expectation, same
from tipover.core.records import Answer

_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, slots=True)
class Direction:
    """In the model's spelling. No labels stands for all."""

    sources: Sequence[str] = ()
    targets: Sequence[str] = ()

    def starts_at(self, label: str) -> bool:
        """A row that already has every target label has nowhere to go."""
        own = Answer(label, None, 0.0)
        wanted = not self.sources or any(map(own.gives, self.sources))
        return wanted and not (self.targets and all(map(own.gives, self.targets)))

    def narrow(self, expect: Expectation, before: Answer, every_answer: Sequence[str]) -> Expectation:
        """`every_answer` is empty where the model's answers can't be listed."""
        others = set(every_answer) - {before.label}
        if not self.targets or (expect == same and others and others <= set(self.targets)):
            return expect
        return _Into(inner=expect, targets=tuple(label for label in self.targets if not before.gives(label)))


@dataclass(frozen=True)
class _Into(Expectation):
    """Violated only by one of the `targets`. The search is led towards them, and not to the nearest other label."""

    inner: Expectation = field(kw_only=True)
    targets: tuple[str, ...] = field(kw_only=True)

    def margin(self, before: Answer, after: Answer) -> float:
        if any(map(after.gives, self.targets)):
            return self.inner.margin(before, after)
        if after.confidence is None:
            return abs(after.margin)
        nearest = max(_LEAST_PROBABILITY, *map(after.probability, self.targets))
        return log(max(after.confidence, nearest) / nearest)
