"""What the worker is given and gives back: plain records, so that it can run anywhere."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Literal

from tipover.core.edits import Edit
from tipover.core.language import UNDETERMINED
from tipover.core.records import Answer, Attribution, Reading, Seed, Trial, Trigger
from tipover.engine.direction import Direction
from tipover.engine.steadiness import Steadiness

#: Why a seed's search ended: it has failures, used its queries, tried all that looked worth it, or met an error.
Stop = Literal["found", "budget", "exhausted", "error"]
#: Problems of a tally: a flip that was the model's own noise, and one that could not be told from it.
DID_NOT_REPEAT, UNDECIDED = "did_not_repeat", "undecided"
#: Why a row that the model has answered is not searched: the answer is wrong, or the row lies outside the Direction.
MISCLASSIFIED, OTHER_LABEL = "misclassified", "other_label"
#: Or the other model of a comparison gets it wrong.
UNPAIRED = "unpaired"


@dataclass(frozen=True, slots=True)
class Sample:
    """A variant that did not flip, kept to tell later whether the model is still the same."""

    operator: str
    edits: tuple[Edit, ...]
    margin: float
    exact: bool


@dataclass(slots=True)
class Case:
    """A row, and all that is known of it. `seed.label` is spelt as in the data, `expected` as in the model.

    `passes` counts the passes over the operators that are done. `reported` holds indices into `flips`.
    `readings` are by operator, and are only those that are not yet stored.
    """

    seed: Seed
    answer: Answer | None = None
    expected: str | None = None
    visible: int = 0
    language: str = UNDETERMINED
    skipped: str | None = None
    attribution: Attribution | None = None
    queries: int = 0
    passes: int = 0
    stop: Stop | None = None
    flips: list[Trial] = field(default_factory=list)
    reported: list[int] = field(default_factory=list)
    tallies: list["Tally"] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    readings: dict[str, list[Reading]] = field(default_factory=dict)

    @property
    def prediction(self) -> Answer:
        if self.answer is None:
            raise ValueError(f"Row {self.seed.row} has not been answered")
        return self.answer


@dataclass(slots=True)
class Tally:
    """One operator's work on one seed. `target` is its moves' own, or empty."""

    operator: str
    target: str = ""
    variants: int = 0
    flips: int = 0
    verified: int = 0
    problems: Counter[str] = field(default_factory=Counter)


@dataclass(slots=True)
class Spent:
    """Time that went to one step: an operator, or work that all operators share."""

    step: str
    seconds: float
    cpu_seconds: float
    found: bool = False


@dataclass(frozen=True, slots=True)
class Ration:
    """The most that --max-queries lets a seed spend on the operators of one pass, and on being explained."""

    searching: float = inf
    explaining: float = inf


@dataclass(frozen=True, slots=True)
class Primer:
    """What is learnt once, from a sample, before the search.

    `labels` maps the data's labels to the model's. `examples` are texts with their expected labels, for the witness.
    """

    labels: dict[str, str]
    triggers: tuple[Trigger, ...]
    examples: tuple[tuple[str, str], ...]
    steadiness: Steadiness = field(default_factory=Steadiness)
    direction: Direction = field(default_factory=Direction)
    #: These change from one block of rows to the next. `lessons` are None unless the model gives labels only.
    ration: Ration = field(default_factory=Ration)
    lessons: Mapping[tuple[str, ...], int] | None = None
    #: By operator.
    suspects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(slots=True)
class Chunk:
    """Asking flips again may have shown that the model is `noisy`.

    `requests` are those that an LLM has still to answer, by id. The cases that need them have not had their pass.
    """

    cases: list[Case]
    spent: list[Spent] = field(default_factory=list)
    noisy: bool = False
    requests: Mapping[str, object] = field(default_factory=dict)
    #: Whether a search would have gone on but for its ration.
    rationed: bool = False
