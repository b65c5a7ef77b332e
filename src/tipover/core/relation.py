"""A way in which a variant may differ from its seed, with all that follows from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tipover.core.expectations import Expectation, same
from tipover.core.records import SeedReadings
from tipover.core.rules import Rule
from tipover.core.sections import Section

#: Kinds of model that advice can be for: one with a feature for each whole word, and a transformer that can be trained.
COUNTS_WORDS, FINE_TUNABLE = "counts words", "fine-tunable"
BY_CHARACTERS = 'Train it again on character n-grams: `TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5))`.'
BY_REPAIR = "Fine-tune it on such edits of your training rows, with `tipover repair`."


@dataclass(frozen=True, slots=True)
class Cause:
    """Something that a relation has measured, and the answers that it moved in those `rows`."""

    title: str
    detail: str
    rows: float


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
    #: Kinds of model, each with advice that has helped it in benchmarks/advice.py or benchmarks/repair.py.
    advice_for: Sequence[tuple[str, str]] = ()
    #: The steps of `tipover.normalise` that a scan tries on its failures, each with a title or "". One with a title
    #: stands for a habit: the failures that it undoes are a finding of their own.
    remedies: Sequence[tuple[str, str]] = ()
    #: Whether those who make its edits try another when one is closed. A remedy is then never the first advice.
    adversarial: bool = False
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

    def causes(self, summary: Mapping[str, Any]) -> Sequence[Cause]:
        """What of that belongs among the findings."""
        return ()

    @property
    def skips_gate(self) -> bool:
        """The gate verifies that the meaning is kept, which an edit with another expectation does not set out to do."""
        return self.trusted or self.expect != same
