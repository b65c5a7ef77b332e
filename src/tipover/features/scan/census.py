"""What became of each row of a run. Every figure and every verdict is counted from this."""

from collections import Counter
from dataclasses import dataclass, replace

from tipover.core.protocols import OUT_OF_REACH
from tipover.core.records import Trial
from tipover.engine.options import SMALLEST_BUDGET
from tipover.engine.primer import read_steadiness
from tipover.engine.results import UNDECIDED, Case, Tally
from tipover.engine.search.guessing import MOVED
from tipover.engine.steadiness import Steadiness
from tipover.engine.store import Reader, Rows
from tipover.engine.verdicts import Verdict, read_verdicts, standing_failures

BROKEN, HELD = "broken", "held"
#: Variants that leave every word as it is say little, so it takes this many to test a seed.
_FEWEST_SUPERFICIAL_VARIANTS = 5
#: Runs of format 1 don't list theirs.
_SUPERFICIAL_IN_FORMAT_1 = ["format"]


@dataclass(frozen=True, slots=True)
class RowResult:
    """`standing` is BROKEN or HELD for a seed, and for any other row the reason why it is none.

    `expected` is the row's label in the model's spelling, or the model's own answer where it has none.
    """

    standing: str
    labelled: bool
    expected: str | None
    prediction: str | None
    confidence: float | None
    margin: float
    #: Whether every operator has had its turn.
    finished: bool
    #: Whether the model reads less than the whole text.
    cut: bool
    language: str
    stop: str | None
    failures: tuple[Trial, ...]
    refusals: tuple[str, ...]
    tallies: tuple[Tally, ...]
    #: Whether taking out or changing any word moved the model's score.
    responds: bool
    #: The same for rows with the same text.
    text_key: int

    @property
    def is_seed(self) -> bool:
        return self.standing in (BROKEN, HELD)

    @property
    def right(self) -> bool:
        """No answer is a wrong answer."""
        return self.prediction is not None and self.prediction == self.expected


@dataclass(frozen=True)
class Census:
    """`rows` has those that the search came to, and `standings` counts all."""

    rows: dict[int, RowResult]
    standings: Counter[str]
    #: Whether no row is waiting.
    complete: bool
    #: The operators that have not had a turn, in a run that is not complete.
    not_run: tuple[str, ...]
    steadiness: Steadiness
    model_labels: int
    #: Whether --max-queries is why it is not complete, and whether it left seeds less than the smallest --budget.
    out_of_queries: bool = False
    starved: bool = False

    @property
    def seeds(self) -> int:
        return self.standings[BROKEN] + self.standings[HELD]

    @property
    def labelled(self) -> list[RowResult]:
        """The rows that accuracy is taken on."""
        return [row for row in self.rows.values() if row.labelled and row.standing != "duplicate"]


def take_census(store: Reader) -> Census:
    about, verdicts, labels = store.get("about", {}), read_verdicts(store), store.get("labels", {})
    superficial = set(about.get("superficial", _SUPERFICIAL_IN_FORMAT_1))
    rows = {
        case.seed.row: _result(case, verdicts, superficial, about["passes"], labels)
        for case in store.cases(Rows.REACHED)
    }
    _mark_repeats(rows)
    complete, timings = bool(about) and not store.count(Rows.WAITING), store.timings()
    return Census(
        rows=rows,
        standings=Counter(store.left_out()) + Counter(row.standing for row in rows.values()),
        complete=complete,
        not_run=() if complete else tuple(name for name in about.get("operators", []) if name not in timings),
        steadiness=read_steadiness(store),
        model_labels=len(about["models"]["classifier"]["labels"]) if about else 0,
        out_of_queries=not complete and store.get("out_of_queries", False),
        starved=store.get("rationed", False) and store.spent() < SMALLEST_BUDGET * store.count(Rows.SEARCHED),
    )


def _result(
    case: Case, verdicts: dict[str, Verdict], superficial: set[str], passes: int, labels: dict[str, str]
) -> RowResult:
    failures, finished = tuple(standing_failures(case, verdicts)), case.passes >= passes and case.stop != "error"
    if case.skipped:
        standing = case.skipped
    elif failures:
        standing = BROKEN
    elif case.stop == "error":
        standing = "search_error"
    elif any(UNDECIDED in tally.problems for tally in case.tallies):
        standing = "unsteady"
    elif _has_held(case.tallies, superficial):
        standing = HELD
    else:
        standing = "hardly_tested" if finished else "not_reached"
    return RowResult(
        standing=standing,
        labelled=case.seed.label is not None,
        expected=case.expected or labels.get(case.seed.label or ""),
        prediction=case.answer.label if case.answer else None,
        confidence=case.answer.confidence if case.answer else None,
        margin=case.answer.margin if case.answer else 0.0,
        finished=finished,
        cut=case.visible < len(case.seed.text.rstrip(" \t\r\n")),
        language=case.language,
        stop=case.stop,
        failures=failures,
        refusals=tuple(trial.judgement.reason.split(" (")[0] for trial in case.flips if not trial.failed),
        tallies=tuple(case.tallies),
        responds=bool(case.attribution and case.attribution.diagnostics.get(MOVED, any(case.attribution.scores)))
        or any(sample.margin != case.prediction.margin for sample in case.samples),
        text_key=hash(case.seed.model_input()),
    )


def _has_held(tallies: list[Tally], superficial: set[str]) -> bool:
    """Only a variant that kept the answer speaks for a seed. A flip that the gate refused speaks for nothing."""
    out_of_reach = {tally.operator for tally in tallies if OUT_OF_REACH in tally.problems}
    held: Counter[bool] = Counter()
    for tally in tallies:
        if tally.operator not in out_of_reach:
            held[tally.operator in superficial] += tally.variants - tally.flips
    return held[False] > 0 or (held[True] >= _FEWEST_SUPERFICIAL_VARIANTS and not out_of_reach)


def _mark_repeats(rows: dict[int, RowResult]) -> None:
    """Runs of format 1 searched every copy of a text. It is one observation, and broken if any copy broke."""
    seen = set()
    for number, row in sorted(rows.items(), key=lambda item: (item[1].standing != BROKEN, item[0])):
        if row.text_key in seen:
            rows[number] = replace(row, standing="duplicate")
        seen.add(row.text_key)
