"""Giving each variant to the helper models of its language."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from tipover.core.protocols import Check
from tipover.core.records import Variant
from tipover.helpers.toolkit import Judges, Toolkit


class ByLanguage:
    def __init__(self, toolkit: Toolkit, check: Callable[[Judges], Check]) -> None:
        self._toolkit, self._check = toolkit, check

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        groups = defaultdict(list)
        for variant in variants:
            groups[self._toolkit.judges(variant.language.code)].append(variant)
        scores = {judges: iter(self._check(judges).score(own)) for judges, own in groups.items()}
        return [next(scores[self._toolkit.judges(variant.language.code)]) for variant in variants]
