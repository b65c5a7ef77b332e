"""From a run's rows to its ranked shortcuts, within an allowance of queries."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import fmean, median
from typing import get_args

from tipover.core.events import Progress, no_progress
from tipover.engine.results import Case
from tipover.features.shortcuts.cues import find_cue
from tipover.features.shortcuts.helpers import Helpers
from tipover.features.shortcuts.probe import Probed, Prober
from tipover.features.shortcuts.propose import Candidate, propose_cues
from tipover.features.shortcuts.records import Effect, Shortcut, Verdict
from tipover.features.shortcuts.suspicion import Suspicion, judge_cues
from tipover.features.shortcuts.trim import trim

FEWEST_ROWS = 24
MOST_ROWS = 1200

_SHARE_FOR_SCREENING = 0.4
_MOST_CANDIDATES = 90
_FIRST_LOOK, _SECOND_LOOK = 4, 12
#: Both looks, and a share of the unedited rows and of the trimming.
_QUERIES_A_CANDIDATE = 11
_FEWEST_FINALISTS, _MOST_FINALISTS = 3, 12
_QUERIES_A_FINALIST = 120
_MOST_ROWS_A_TEST = 200
_SUSPECT_BONUS = 2.0


@dataclass(slots=True)
class _Entrant:
    candidate: Candidate
    suspect: bool
    prevalence: float
    pulls: list[float] = field(default_factory=list)

    @property
    def promise(self) -> float:
        pull = fmean(self.pulls) if self.pulls else 0.0
        return round(_weight(pull, self.prevalence) * (_SUSPECT_BONUS if self.suspect else 1), 4)


def find_shortcuts(
    cases: Sequence[Case],
    prober: Prober,
    helpers: Helpers,
    allowance: int,
    progress: Progress = no_progress,
    *,
    thorough: bool = True,
) -> list[Shortcut]:
    """`cases` are distinct, answered and shuffled. Half of them choose the cues; the other half alone tests them.

    The allowance leaves out the queries that confirm a moved answer at full precision.
    Cues that are honest evidence are tested only by a `thorough` search.
    """
    proposing, held_out = halves(cases)
    testing = list(map(_row, held_out))
    finalists = _choose(proposing, prober, helpers, allowance, min(_QUERIES_A_FINALIST, 2 * len(testing)))
    left = allowance - prober.queries
    shortcuts = []
    with progress("shortcuts", len(finalists)) as advance:
        for number, suspicion in enumerate(finalists):
            cue = suspicion.cue
            holders = [row for row in testing if find_cue(row.seed.text[: row.visible], cue)]
            pairs = left // (len(finalists) - number) // 2
            removals = min(
                _MOST_ROWS_A_TEST, pairs // 3, sum(cue.label in prober.labels_in(r.answer.label) for r in holders)
            )
            counts = min(_MOST_ROWS_A_TEST, pairs - removals), removals
            if not thorough and suspicion.verdict == "evidence":
                left -= 2 * sum(counts)
                counts = 0, 0
            tests = prober.measure(cue, testing, counts, tests=2 * len(finalists))
            left -= 2 * sum(test.rows for test in tests)
            if any(test.rows for test in tests):
                prevalence = fmean(bool(find_cue(case.seed.text[: case.visible], cue)) for case in cases)
                shortcuts.append(_shortcut(suspicion, tests, prevalence))
            advance(1, "")
    return sorted(shortcuts, key=_rank)


def halves(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Each gets half the rows of every answer, in the order given."""
    first = set(sorted(range(len(cases)), key=lambda i: cases[i].prediction.label)[::2])
    return [case for i, case in enumerate(cases) if i in first], [c for i, c in enumerate(cases) if i not in first]


def _row(case: Case) -> Probed:
    return Probed(case.seed, case.prediction, case.visible)


def _choose(cases: Sequence[Case], prober: Prober, helpers: Helpers, allowance: int, price: int) -> list[Suspicion]:
    """As many finalists as the allowance then leaves `price` queries for."""
    # The shorter rows come first, as they cost less.
    middle = median(case.visible for case in cases)
    rows = sorted(map(_row, cases), key=lambda row: row.visible > middle)
    count = min(_MOST_CANDIDATES, int(allowance * _SHARE_FOR_SCREENING / _QUERIES_A_CANDIDATE))
    candidates = propose_cues(cases, prober.labels_in, count)
    suspects = (suspicion.verdict == "suspect" for suspicion in judge_cues(candidates, cases, helpers, prober.language))
    entrants = map(_Entrant, candidates, suspects, (len(candidate.sightings) / len(cases) for candidate in candidates))
    ranked = _screen(list(entrants), rows, prober)
    finalists: list[Candidate] = []
    for entrant in ranked:
        if len(finalists) >= min(_MOST_FINALISTS, max(_FEWEST_FINALISTS, (allowance - prober.queries) // price)):
            break
        # Lines of one template, a tag in other marks, or a phrase and its word have one cause: the strongest stays.
        if not any(_same_cause(entrant.candidate, other) for other in finalists):
            trimmed = trim(entrant.candidate, rows, prober)
            finalists += [] if any(_same_cause(trimmed, other) for other in finalists) else [trimmed]
    return judge_cues(finalists, cases, helpers, prober.language)


def _screen(entrants: list[_Entrant], rows: list[Probed], prober: Prober) -> list[_Entrant]:
    """A glance at every candidate, and a longer look at the best third on other rows."""
    for hosts, count, kept in ((rows[::4], _FIRST_LOOK, len(entrants) // 3), (rows, _SECOND_LOOK, len(entrants))):
        cues = [entrant.candidate.cue for entrant in entrants]
        for entrant, pulls in zip(entrants, prober.pulls(cues, hosts, count), strict=True):
            entrant.pulls += pulls
        # Ties keep the order of the proposal, which is all there is to go by if the model gives only labels.
        entrants = sorted(entrants, key=lambda entrant: -entrant.promise)[: max(kept, _FEWEST_FINALISTS)]
        rows = [row for i, row in enumerate(rows) if i % 4]
    return entrants


def _same_cause(first: Candidate, second: Candidate) -> bool:
    if first.cue.label != second.cue.label or not (first.words and second.words):
        return False
    if first.goes_with(second):
        return True
    if {first.cue.kind, second.cue.kind} <= {"word", "phrase"}:
        return 2 * len(first.words & second.words) >= min(len(first.words), len(second.words)) + 1
    return first.words == second.words and (first.cue.place == second.cue.place or len(first.words) > 1)


def _shortcut(suspicion: Suspicion, tests: tuple[Effect, Effect], prevalence: float) -> Shortcut:
    cue = suspicion.cue
    best = max(tests, key=lambda test: (test.confirmed, test.ci[0] - test.control if test.confirmed else test.rows))
    return Shortcut(
        cue=cue.text,
        label=cue.label,
        effect=best.effect,
        control=best.control,
        ci=best.ci,
        confirmed=best.confirmed,
        verdict=suspicion.verdict,
        reason=suspicion.reason,
        kind=cue.kind,
        place=cue.place,
        prevalence=prevalence,
        test=best.test,
        rows=best.rows,
        examples=best.examples,
        tests=tests,
    )


def _rank(shortcut: Shortcut) -> tuple[bool, int, float]:
    weight = _weight(shortcut.effect - shortcut.control, shortcut.prevalence)
    return not shortcut.confirmed, get_args(Verdict).index(shortcut.verdict), -weight


def _weight(strength: float, prevalence: float) -> float:
    """A cue matters by how hard it pulls and, less so, by how often it occurs. One that no row holds still counts."""
    return strength * sqrt(prevalence + 0.01)
