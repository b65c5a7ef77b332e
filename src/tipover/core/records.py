"""Plain records that pass between the parts."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from tipover.core.edits import Edit, apply_edits
from tipover.core.words import Word

Relation = Literal["wording", "injection", "typo", "format", "entity", "structure"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)

ModelInput = str | tuple[str, str]
#: In place of a label, where the model crashed or gave NaN.
NO_ANSWER = "(no answer)"


@dataclass(frozen=True, slots=True)
class Seed:
    """An input row. `row` counts the data's rows from 0; `label` is None where the row has none.

    In a sentence pair only `text` is edited, and `partner` goes to the model as it is.
    """

    row: int
    text: str
    label: str | None = None
    partner: str | None = None
    partner_first: bool = False

    def model_input(self, text: str | None = None) -> ModelInput:
        """What the classifier gets for this seed, or for a variant of its text."""
        text = self.text if text is None else text
        if self.partner is None:
            return text
        return (self.partner, text) if self.partner_first else (text, self.partner)


@dataclass(frozen=True, slots=True)
class Skipped:
    """An input row that is not tested. `reason` is a short snake_case key of summary.json's `skipped`."""

    row: int
    reason: str


@dataclass(frozen=True, slots=True)
class Answer:
    """A classifier's decision. `margin` is the logit lead of the label asked about: below 0 it has lost.

    `confidence` is None if the model has no probabilities. With an `error`, the label is NO_ANSWER.
    """

    label: str
    confidence: float | None
    margin: float
    error: str = ""


@dataclass(frozen=True, slots=True)
class Attribution:
    """A positive score means that the word speaks for the explained label."""

    words: tuple[Word, ...]
    scores: tuple[float, ...]
    queries: int = 0
    diagnostics: dict[str, float] = field(default_factory=dict)

    def ranked(self) -> list[Word]:
        """Strongest support first; ties go to the earlier word."""
        order = sorted(range(len(self.words)), key=lambda i: (-self.scores[i], i))
        return [self.words[i] for i in order]


@dataclass(frozen=True, slots=True)
class Trigger:
    """A word that pulls the model towards `label`."""

    word: str
    label: str


@dataclass(frozen=True, slots=True)
class Variant:
    """A text with edits, as the gate sees it: nothing in it comes from the model's answer to the edit.

    `label` is the original's. A pair of unknown origin has no relation, operator or label.
    """

    original: str
    edits: tuple[Edit, ...]
    relation: Relation | None = None
    operator: str = ""
    label: str | None = None

    @property
    def text(self) -> str:
        return apply_edits(self.original, self.edits)


@dataclass(frozen=True, slots=True)
class Judgement:
    """The gate's decision. `reason` says why it refused, and is empty when it passed."""

    passed: bool
    scores: dict[str, float]
    reason: str = ""
    credibility: float = 0.0


@dataclass(frozen=True, slots=True)
class Trial:
    """A flip, confirmed by the model's own answer, with the gate's decision."""

    row: int
    operator: str
    relation: Relation
    edits: tuple[Edit, ...]
    words: tuple[str, ...]
    target: str
    answer: Answer
    judgement: Judgement

    @property
    def failed(self) -> bool:
        return self.judgement.passed


@dataclass(frozen=True, slots=True)
class Failure:
    """A flip that passed the gate: one line of failures.jsonl.

    `label` is the data's label, or the model's own prediction where the data has none. `words` are the words that
    the operator aimed at or put in. With an `error`, the model crashed on the variant, which needs no gate to be a bug.
    """

    id: str
    row: int
    original: str
    variant: str
    label: str
    prediction: str
    variant_prediction: str
    operator: str
    relation: Relation
    edits: tuple[Edit, ...]
    words: tuple[str, ...]
    scores: dict[str, float]
    partner: str | None = None
    partner_first: bool = False
    error: str = ""
