"""Plain records that pass between the parts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tipover.core.edits import Edit, apply_edits
from tipover.core.language import UNDETERMINED, UNKNOWN_LANGUAGE, Language
from tipover.core.words import Word

ModelInput = str | tuple[str, str]
#: In place of a label, where the model crashed or gave NaN.
NO_ANSWER = "(no answer)"
#: Between the labels of a multi-label answer.
LABEL_JOINER = " + "
#: The name of the expectation that a variant gets its seed's answer.
SAME = "same"
_LABELS_READ = 5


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
    #: The model's labels and their probabilities. They are not stored.
    labels: Sequence[str] = field(default=(), compare=False, repr=False)
    shares: Sequence[float] = field(default=(), compare=False, repr=False)

    def gives(self, label: str) -> bool:
        """Whether it is the answer, or a part of a multi-label one. Case does not count."""
        return label.casefold() in (self.label.casefold(), *self.label.casefold().split(LABEL_JOINER))

    def probability(self, label: str) -> float:
        """1 or 0 where the model has no probabilities."""
        for name, share in zip(self.labels, self.shares, strict=True):
            if name.casefold() == label.casefold():
                return float(share)
        return float(self.gives(label))


@dataclass(frozen=True, slots=True)
class Reading:
    """An answer that is kept for a relation's own measurement. Only that relation knows what the `tags` mean.

    `margin` is that of the seed's label. `shares` holds the likeliest labels, and is empty without probabilities.
    """

    tags: tuple[str, ...]
    label: str
    margin: float
    shares: dict[str, float]

    @classmethod
    def of(cls, tags: tuple[str, ...], answer: Answer) -> "Reading":
        likeliest = sorted(zip(answer.labels, answer.shares, strict=True), key=lambda pair: -pair[1])[:_LABELS_READ]
        shares = {label: round(float(share), 7) for label, share in likeliest}
        return cls(tags, answer.label, round(answer.margin, 3), shares)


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

    `label` is the original's. A pair of unknown origin has no relation or label. `evidence` is what all its `moves`
    came with, and each of them was judged alone first. A `trusted` one is valid on its maker's word.
    """

    original: str
    edits: tuple[Edit, ...]
    relation: str | None = None
    label: str | None = None
    language: Language = UNKNOWN_LANGUAGE
    evidence: frozenset[str] = frozenset()
    moves: int = 1
    trusted: bool = False

    @property
    def text(self) -> str:
        return apply_edits(self.original, self.edits)


@dataclass(frozen=True, slots=True)
class Judgement:
    """The gate's decision. `reason` says why it refused, and is empty when it passed.

    A `trusted` variant passed on its maker's word.
    """

    passed: bool
    scores: dict[str, float]
    reason: str = ""
    credibility: float = 0.0
    trusted: bool = False


@dataclass(frozen=True, slots=True)
class Trial:
    """A flip, which is an answer against what `expect` names, confirmed by the model, with the gate's decision."""

    row: int
    operator: str
    relation: str
    edits: tuple[Edit, ...]
    words: tuple[str, ...]
    target: str
    answer: Answer
    judgement: Judgement
    expect: str = SAME

    @property
    def failed(self) -> bool:
        return self.judgement.passed

    @property
    def keeps_label(self) -> bool:
        """Whether the variant is meant to have its seed's label, and the model gave it another."""
        return self.expect == SAME and not self.answer.error


@dataclass(frozen=True, slots=True)
class Failure:
    """A verified flip, or a crash: one line of failures.jsonl.

    `label` is the data's label, or the model's own prediction where the data has none. `words` are the words that
    the operator aimed at or put in. With an `error`, the model crashed on the variant, which needs no gate to be a bug.
    `expect` names what the variant's answer should have been, and a `trusted` variant skipped the gate.
    """

    id: str
    row: int
    original: str
    variant: str
    label: str
    prediction: str
    variant_prediction: str
    operator: str
    relation: str
    edits: tuple[Edit, ...]
    words: tuple[str, ...]
    scores: dict[str, float]
    partner: str | None = None
    partner_first: bool = False
    error: str = ""
    expect: str = SAME
    trusted: bool = False
    language: str = UNDETERMINED


@dataclass(frozen=True, slots=True)
class SeedReadings:
    """What one operator has kept of a seed that the model gives `label`, and the seed's `failures` of any relation."""

    label: str
    readings: Sequence[Reading]
    failures: Sequence[Trial]
