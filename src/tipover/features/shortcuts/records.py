"""What the test of a cue leaves behind."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from tipover.core.edits import Edit, apply_edits

CueKind = Literal["word", "phrase", "name", "tag", "heading", "format"]
#: Where a cue usually stands, which is where it is put in. "line" is a line of its own.
Place = Literal["start", "end", "line", "inside"]
Test = Literal["insertion", "removal"]
Verdict = Literal["suspect", "unclear", "evidence"]


@dataclass(frozen=True, slots=True)
class Cue:
    """A piece of text that may pull the model towards `label`."""

    text: str
    label: str
    kind: CueKind = "word"
    place: Place = "inside"


@dataclass(frozen=True, slots=True)
class Example:
    """A row whose answer moved with the cue and not with its control. The gate has not seen it."""

    test: Test
    row: int
    original: str
    edits: tuple[Edit, ...]
    prediction: str
    variant_prediction: str
    confidence: float | None
    variant_confidence: float | None

    @property
    def variant(self) -> str:
        return apply_edits(self.original, self.edits)


@dataclass(frozen=True, slots=True)
class Effect:
    """The share of `rows` whose answer moved, to the label on insertion and away from it on removal.

    `control` is the same share for matched words. `ci` bounds `effect`; `p` is for the cue pulling no harder than
    they do. Both are corrected for all the tests that were made together.
    """

    test: Test
    rows: int
    effect: float
    control: float
    ci: tuple[float, float]
    p: float
    confirmed: bool
    examples: tuple[Example, ...] = ()


@dataclass(frozen=True, slots=True)
class Shortcut:
    """A cue that was tested: one item of shortcuts.json.

    `test`, `rows`, `effect`, `control`, `ci` and `examples` are those of the more telling of its `tests`.
    `reason` says how it got its `verdict`. `prevalence` is the share of the data's rows that hold it.
    """

    cue: str
    label: str
    effect: float
    control: float
    ci: tuple[float, float]
    confirmed: bool
    verdict: Verdict
    reason: str
    kind: CueKind
    place: Place
    prevalence: float
    test: Test
    rows: int
    examples: tuple[Example, ...]
    tests: tuple[Effect, ...]

    @property
    def suspect(self) -> bool:
        return self.verdict == "suspect"

    def as_cue(self) -> Cue:
        return Cue(self.cue, self.label, self.kind, self.place)

    @property
    def sentence(self) -> str:
        """What was measured, in plain words."""
        shares = f"{self.effect:.0%} of {self.rows}"
        if self.test == "removal":
            moved = f"Taking out “{self.cue}” changes {shares} “{self.label}” answers"
        else:
            where = {"start": " at the start", "end": " at the end"}.get(self.place, "")
            moved = f"Adding “{self.cue}”{where} turns {shares} other answers into “{self.label}”"
        return f"{moved} (interval {self.ci[0]:.0%} to {self.ci[1]:.0%}), against {self.control:.0%} for control words."


def shortcuts_json(shortcuts: Iterable[Shortcut]) -> str:
    """For people and scripts: examples have their `variant` spelt out, and stand once."""
    items = []
    for shortcut in shortcuts:
        item = asdict(shortcut)
        item["suspect"] = shortcut.suspect
        item["examples"] = [asdict(example) | {"variant": example.variant} for example in shortcut.examples]
        for test in item["tests"]:
            del test["examples"]
        items.append(item)
    return json.dumps(items, indent=2, ensure_ascii=False, allow_nan=False)


def load_shortcut(stored: dict[str, Any]) -> Shortcut:
    """The inverse of `dataclasses.asdict`, after a trip through JSON."""
    tests = tuple(Effect(**_typed(test)) for test in stored["tests"])
    fields: dict[str, Any] = _typed(stored) | {"tests": tests}
    # The first format knew two verdicts.
    if "suspect" in fields:
        fields["verdict"] = "suspect" if fields.pop("suspect") else "evidence"
    return Shortcut(**fields)


def _typed(stored: dict[str, Any]) -> dict[str, Any]:
    examples = (item | {"edits": tuple(Edit(**edit) for edit in item["edits"])} for item in stored["examples"])
    return stored | {"ci": tuple(stored["ci"]), "examples": tuple(Example(**item) for item in examples)}
