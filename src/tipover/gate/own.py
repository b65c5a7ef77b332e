"""The user's own checks."""

from collections.abc import Callable, Sequence

from tipover.core.errors import OptionError
from tipover.core.records import Variant
from tipover.core.rules import Limit, Stage
from tipover.runtime import plugins


class FunctionCheck:
    def __init__(self, name: str, function: Callable[[str, str], object]) -> None:
        self._name, self._function = name, function

    def score(self, variants: Sequence[Variant]) -> list[dict[str, float]]:
        verdicts = [self._function(variant.original, variant.text) for variant in variants]
        return [{self._name: float(bool(verdict) and verdict == verdict)} for verdict in verdicts]


def custom_stage(choice: object) -> Stage:
    """`choice` is a Stage, a function from (original, variant) to whether it passes, or py:FILE.py:NAME of either."""
    choice = plugins.resolve(choice)
    if isinstance(choice, Stage):
        return choice
    if not callable(choice):
        raise OptionError(f"{choice!r} is no check. Give a function of (original, variant), or py:FILE.py:NAME.")
    name = getattr(choice, "__name__", type(choice).__name__)
    return Stage(FunctionCheck(name, choice), (Limit(name, f"refused by {name}", above=0),))
