"""A way in which a variant may differ from its seed, with all that follows from it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tipover.core.expectations import Expectation, same
from tipover.core.records import SeedReadings
from tipover.core.rules import Rule
from tipover.core.sections import Section


class Relation:
    """Subclass it, set `name` and write `operators`. Its failures are counted and explained under its name."""

    name: str
    #: What the answer to its variants must be.
    expect: Expectation = same
    #: Whether its variants are valid on your word, so that the gate is skipped.
    trusted: bool = False
    #: Its finding in the report, and what to do about it.
    title: str = ""
    advice: str = ""
    #: Whether "default" holds its operators.
    usual: bool = True
    #: Whether its edits may change what a text says, so that they need helper models that know the language.
    needs_judges: bool = True
    #: Whether a failure's `words` were put in, not edited.
    adds_words: bool = False
    #: The toolkit's models that a scan with it loads anyway, and that the search for shortcuts may borrow.
    lends: tuple[str, ...] = ()

    def operators(self, toolkit: Any) -> Sequence[Any]:
        """Operators, or functions from a text to its variants. `toolkit` holds the helper models."""
        return ()

    def rules(self, toolkit: Any) -> Sequence[Rule]:
        """Its own rules of validity, tried in order. An edit that none covers is judged as any rewrite is."""
        return ()

    def measure(self, seeds: Iterable[SeedReadings]) -> dict[str, Any]:
        """Keys of its own for summary.json. A run is read without the user's code, so theirs are not asked."""
        return {}

    def describe(self, summary: Mapping[str, Any]) -> Section | None:
        """What it has measured, in words."""
        return None

    @property
    def skips_gate(self) -> bool:
        """The gate verifies that the meaning is kept, which an edit with another expectation does not set out to do."""
        return self.trusted or self.expect != same
