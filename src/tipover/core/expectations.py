"""What the answer to a variant must be. A search, a replay and a comparison all ask here what a failure is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from tipover.core.errors import OptionError
from tipover.core.records import Answer

#: A tie can go either way, so a margin of 0 can't say that an answer is wrong.
_JUST_BELOW_ZERO = -1e-9
#: How far a probability may fall before it counts as less.
_TOLERANCE = 0.05

_BY_NAME: dict[str, type["Expectation"]] = {}


@dataclass(frozen=True)
class Expectation(ABC):
    """Subclass it, set `name` and write `margin`. A suite stores only that name and the `label`, if there is one."""

    name: ClassVar[str]
    label: str = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # An inherited name would make a suite's cases of the parent follow this class.
        cls.name = vars(cls).get("name", cls.__name__)
        if getattr(_BY_NAME.get(cls.name), "__module__", "") == __name__ or "(" in cls.name:
            raise OptionError(
                f"An expectation can't be called {cls.name!r}. Give it a name of its own, with no bracket."
            )
        _BY_NAME[cls.name] = cls

    @abstractmethod
    def margin(self, before: Answer, after: Answer) -> float:
        """Negative when `after`, the variant's answer, violates it. The search goes where this is lowest."""

    def is_violated(self, before: Answer, after: Answer) -> bool:
        """No answer is a wrong answer."""
        return bool(after.error) or self.margin(before, after) < 0

    def __str__(self) -> str:
        return f"{self.name}({self.label})" if self.label else self.name


class Same(Expectation):
    """The variant gets the seed's answer."""

    name = "same"

    def margin(self, before: Answer, after: Answer) -> float:
        return _signed(after.margin, holds=after.label == before.label)


class Different(Expectation):
    """The variant gets any answer but the seed's."""

    name = "different"

    def margin(self, before: Answer, after: Answer) -> float:
        return _signed(after.margin, holds=after.label != before.label)


class Becomes(Expectation):
    name = "becomes"

    def margin(self, before: Answer, after: Answer) -> float:
        return _signed(after.probability(self.label) - 0.5, holds=after.gives(self.label))


class NotLess(Expectation):
    name = "not_less"

    def margin(self, before: Answer, after: Answer) -> float:
        room = after.probability(self.label) - before.probability(self.label) + _TOLERANCE
        lost = before.gives(self.label) and not after.gives(self.label)
        return _signed(room, holds=room >= 0 and not lost)


same, different = Same(), Different()


def becomes(label: str) -> Expectation:
    """The variant gets `label`, whatever the seed got."""
    return Becomes(str(label))


def not_less(label: str) -> Expectation:
    """The variant does not lose `label`, and its probability falls by at most 0.05."""
    return NotLess(str(label))


def read_expectation(stored: str) -> Expectation:
    name, _, label = stored.partition("(")
    if name not in _BY_NAME:
        raise OptionError(
            f"The expectation {name!r} is unknown. If it is your own, give replay --expectation py:FILE.py:NAME, "
            "or import the module first, as in conftest.py."
        )
    return _BY_NAME[name](label.removesuffix(")"))


def _signed(size: float, *, holds: bool) -> float:
    return abs(size) if holds else min(-abs(size), _JUST_BELOW_ZERO)
