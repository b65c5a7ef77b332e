"""The one judge of evidence: whether a scan, a replay or a comparison has tested enough to pass.

The terminal, the report, the Markdown, JUnit, the API and the exit status only repeat its ruling.
docs/guarding.md states the rules.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Literal

from tipover.core.intervals import share
from tipover.core.records import Answer
from tipover.engine.results import MISCLASSIFIED, OTHER_LABEL
from tipover.features.scan.census import BROKEN, Census

Outcome = Literal["passed", "failed", "none"]

_ENOUGH_SEEDS = 20
#: With fewer pairs, McNemar's test can't reach 0.05 however they fall.
_FEWEST_PAIRS = 6
_MOST_LOST, _MOST_NOISE, _MOST_DISAGREEMENT = 0.1, 0.1, 0.1
#: Accuracy is no better than chance below this share of the way from chance to perfect.
_NEAR_CHANCE = 0.2
#: A model whose confidence stays within this, whatever the text, does not read it.
_FLAT = 0.05
_STEADY_IT = "Turn off its sampling or dropout"


@dataclass(frozen=True, slots=True)
class Ruling:
    """Each of the `doubts` is a gap in the evidence, with what would close it. With any, nothing passes."""

    outcome: Outcome
    statement: str
    doubts: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return " ".join([self.statement, *self.doubts * (self.outcome == "none")])


def judge_scan(
    whole: Census, limit: float, part: Census | None = None, of: str = "", tested: int | None = None
) -> Ruling:
    """The rate itself is held to the limit, not its interval, so that the verdict is the one that a reader expects.

    The limit may be on a `part`, which `of` names. Its evidence may be fewer seeds than it has: those `tested`.
    """
    census = part or whole
    broken, seeds = census.standings[BROKEN], census.seeds
    at_limit = _doubts_at_limit(census, limit, seeds if tested is None else tested, of)
    doubts = (*_model_doubts(whole), *_search_doubts(census), *at_limit)
    rate, named = broken / max(1, seeds), f"the limit of {100 * limit:g}%"
    if rate > limit and (not doubts or _exceeds_anyway(census, limit)):
        return Ruling("failed", f"The failure rate{of}, {rate:.1%}, is above {named}.", doubts)
    if doubts:
        return Ruling(
            "none", f"There is too little evidence to hold the {'rate' + of if of else 'model'} to {named}.", doubts
        )
    return Ruling("passed", f"The failure rate{of}, {rate:.1%}, is within {named}.")


def why_nothing_counts(census: Census) -> str:
    """What makes a scan an error even with no limit, and its remedy; empty if nothing does."""
    standings, rows = census.standings, census.rows.values()
    erred = sum(row.standing in ("model_error", "search_error") or row.stop == "error" for row in rows)
    if census.seeds and 2 * erred > len(rows):
        return (
            f"{erred} of {len(rows)} rows met an error, so too little was tested. "
            "Mend that, then run this again: only those rows are tried."
        )
    # Refused flips are a result, and the headline tells of them.
    if census.seeds or any(row.refusals for row in rows):
        return ""
    if census.out_of_queries or census.starved:
        return "Nothing was tested: --max-queries leaves too few queries. Raise it."
    if not census.complete:
        return "Nothing was tested yet: --max-minutes ran out first. Run this again to go on, or give it more time."
    if standings["unsteady"]:
        cause = f"the model's answers change from one try to the next. {_STEADY_IT}"
    elif standings["hardly_tested"]:
        cause = (
            "no operator had an edit for these texts, or next to none. "
            "Check --operator, --protect and --helper-language, or add an operator for their language"
        )
    elif erred:
        cause = "the search failed on every seed. Mend that, then run this again"
    elif standings[OTHER_LABEL]:
        cause = "the model gets no row right that --from-label and --to-label leave. Check them, or scan more rows"
    else:
        cause = "the model got every row wrong. Check the labels and --label-map, or give --no-label"
    return f"Nothing was tested: {cause}."


def judge_replay(failing: int, unsettled: int, answers: Sequence[Answer]) -> Ruling:
    """`answers` are to the suite's texts and, if those all got one label, to some unlike them."""
    doubts = []
    if unsettled:
        doubts.append(f"The model's answers to {unsettled} of the cases change from one try to the next. {_STEADY_IT}.")
    if not failing and looks_constant(answers):
        doubts.append(
            "The model gave every text the same answer, and this suite can't tell it from a constant one. "
            "Add a case of another label, or add the run again with `tipover suite`."
        )
    if failing:
        return Ruling("failed", "The model fails the suite.", tuple(doubts))
    if doubts:
        return Ruling("none", "There is too little evidence for a pass.", tuple(doubts))
    return Ruling("passed", "The model passes the suite.")


def looks_constant(answers: Sequence[Answer]) -> bool:
    given = [answer for answer in answers if not answer.error]
    confidences = [answer.confidence or 0.0 for answer in given] or [0.0]
    return len({answer.label for answer in given}) < 2 and max(confidences) - min(confidences) < _FLAT


def judge_comparison(
    sides: dict[str, Census], *, paired_seeds: int, disagreement: tuple[int, int], worse: bool, finding: str
) -> Ruling:
    """`disagreement` is on how many of how many unlabelled rows the models differ. `finding` words the tests' result.

    A loss beyond chance stands though the search was thin. It does not where a side is unfit, as with wrong labels.
    """
    unfit = [
        f"{name.title()}: {doubt.replace('--label-map', f'--{name}-label-map')}"
        for name, census in sides.items()
        for doubt in _model_doubts(census)
    ]
    differing, unlabelled = disagreement
    if differing > _MOST_DISAGREEMENT * unlabelled:
        unfit.append(
            f"The models disagree on {differing} of {unlabelled} rows, and nothing tells which is right. "
            "Give labelled rows."
        )
    thin = [f"{name.title()}: {doubt}" for name, census in sides.items() for doubt in _search_doubts(census)]
    if paired_seeds < _FEWEST_PAIRS and not (unfit or thin):
        thin.append(
            f"Only {paired_seeds} seeds were tested on both models, and it takes {_FEWEST_PAIRS} to show any "
            "difference. Give more rows."
        )
    doubts = (*unfit, *thin)
    if worse and not unfit:
        return Ruling("failed", finding, doubts)
    return Ruling("none", "The models can't be compared.", doubts) if doubts else Ruling("passed", finding)


def is_constant(census: Census) -> bool:
    """One answer is no sign of trouble if it is the right one for every row, and the model shows that it reads them."""
    rows = [row for row in census.rows.values() if row.prediction is not None and row.standing != "unsteady"]
    flipped = any(row.refusals or any(not trial.answer.error for trial in row.failures) for row in rows)
    if flipped or len({row.prediction for row in rows}) != 1:
        return False
    return not all(row.labelled and row.right for row in rows) or not any(row.responds for row in rows)


def _model_doubts(census: Census) -> list[str]:
    if is_constant(census):
        return ["The model gave every row and variant the same answer. Check it, and scan rows of every label."]
    rows = [row for row in census.labelled if row.prediction is not None]
    right = sum(row.right for row in rows)
    if right == len(rows):
        return []
    labels, answers = Counter(row.expected for row in rows), Counter(row.prediction for row in rows)
    # With one label in the data, agreement by chance says nothing; a guess among the model's labels does.
    chance = 1 / max(2, census.model_labels)
    if len(labels) > 1:
        chance = sum(count * answers[label] for label, count in labels.items()) / len(rows) ** 2
    if right / len(rows) - chance > _NEAR_CHANCE * (1 - chance):
        return []
    return [
        f"The model is right on {right} of {len(rows)} rows, where chance gives {chance:.0%}. "
        "Check --label-map, and that it was trained for this data."
    ]


def _search_doubts(census: Census) -> list[str]:
    standings, seeds, steadiness = census.standings, census.seeds, census.steadiness
    thin, lost = standings["hardly_tested"], standings["search_error"] + standings["unsteady"]
    not_run = f", and {', '.join(census.not_run)} never ran" if census.not_run else ""
    going_on = "Raise --max-queries" if census.out_of_queries else "Run it again until it is complete"
    doubts = {
        f"The scan was cut short{not_run}. {going_on}, or scan fewer rows with --limit.": not census.complete,
        "--max-queries left each seed too few queries to test it. Scan anew with more, or with fewer rows.": (
            census.starved
        ),
        f"Only {seeds} of {seeds + thin} seeds were really tested: the others got next to no variant that counts. "
        "Add an --operator that suits these texts, or scan rows that the operators can edit.": thin > seeds,
        _lost_rows(census): lost > _MOST_LOST * (seeds + lost),
        f"The model's own noise changes {steadiness.changed} of {steadiness.repeats} answers, which can hide failures. "
        f"{_STEADY_IT}.": steadiness.changed > _MOST_NOISE * steadiness.repeats,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _doubts_at_limit(census: Census, limit: float, tested: int, of: str) -> list[str]:
    """A pass must hold even if every row that an error or the model's noise kept from its test had broken."""
    said, seeds, broken = _search_doubts(census), census.seeds, census.standings[BROKEN]
    lost = sum(census.standings[reason] for reason in ("model_error", "search_error", "unsteady"))
    # The rule of three: no failure in n seeds rules out a rate above 3/n.
    needed = min(_ENOUGH_SEEDS, ceil(3 / limit)) if limit else _ENOUGH_SEEDS
    if said:
        return []
    if lost > _MOST_LOST * (seeds + lost) or (lost and broken + lost > limit * (seeds + lost)):
        return [_lost_rows(census)]
    if tested < needed:
        return [f"Only {tested} different texts were tested, and this limit{of} takes {needed}. Scan more rows."]
    if census.steadiness.noisy and (most := share(broken + lost, seeds + lost)["ci"][1]) > limit:
        return [
            f"The model is unsteady, so its whole interval must be within the limit, and that reaches {most:.1%}. "
            f"{_STEADY_IT}, or scan more rows."
        ]
    return []


def _lost_rows(census: Census) -> str:
    standings = census.standings
    erred, unsteady = standings["model_error"] + standings["search_error"], standings["unsteady"]
    parts = {
        f"{erred} rows met an error, and any of them might break. Mend that, then run this again.": erred,
        f"In {unsteady} seeds a flip could not be told from the model's own noise. {_STEADY_IT}.": unsteady,
    }
    return " ".join(part for part, count in parts.items() if count)


def _exceeds_anyway(census: Census, limit: float) -> bool:
    """With every doubtful row taken to hold. Rows are searched in a shuffle, so those reached are a fair sample."""
    standings = census.standings
    begun = sum(row.standing not in (MISCLASSIFIED, OTHER_LABEL, "duplicate") for row in census.rows.values())
    waiting = standings["not_reached"] - sum(row.standing == "not_reached" for row in census.rows.values())
    return bool(standings[BROKEN] > limit * (begun + waiting) or share(standings[BROKEN], begun)["ci"][0] > limit)
