"""Raters' answers, and the votes that are left after the attention checks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from tipover.engine.verdicts import Verdict
from tipover.features.review.agreement import Rated, Votes
from tipover.features.review.sampling import Flip
from tipover.features.review.survey.design import CHOICES, QUESTIONS, Choice, Item, Question, Survey
from tipover.report.saved_files import PageFile

Outcome = Literal["passed", "failed", "unchecked"]
Answers = dict[Question, Choice]


class Ballot(BaseModel):
    """One rater's answers to one item. With no answers, it withdraws the rater's earlier ones."""

    rater: str
    item: str
    answers: Answers


class AnswerFile(PageFile):
    """What the survey page saves."""

    FORMAT = "tipover-answers"

    ballots: list[Ballot]


@dataclass(frozen=True, slots=True)
class Submission:
    """One rater's work on one batch. `check` is how they did at its attention check; only a passed `outcome` counts."""

    rater: str
    batch: int
    check: Outcome
    outcome: Outcome


@dataclass(slots=True)
class Count:
    submissions: list[Submission] = field(default_factory=list)
    rated: list[tuple[Flip, Rated]] = field(default_factory=list)
    #: The batch of each variant that has no vote that counts.
    unrated: list[int] = field(default_factory=list)

    @property
    def totals(self) -> dict[str, int]:
        outcomes = Counter(submission.outcome for submission in self.submissions)
        return {outcome: outcomes[outcome] for outcome in ("passed", "failed", "unchecked")}

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """The majority's word on the variants that the gate accepted."""
        decided = ((flip, rated.valid) for flip, rated in self.rated if flip.passed and rated.valid is not None)
        return {flip.id: "confirmed" if valid else "rejected" for flip, valid in decided}


def count_votes(survey: Survey, ballots: Iterable[Ballot]) -> Count:
    by_rater: dict[str, dict[str, Answers]] = defaultdict(dict)
    for ballot in ballots:
        if ballot.answers:
            by_rater[ballot.rater][ballot.item] = ballot.answers
    count = Count([own for rater in sorted(by_rater) for own in _submissions(survey, rater, by_rater[rater])])
    for number, batch in enumerate(survey.batches, 1):
        trusted = [by_rater[own.rater] for own in count.submissions if (own.batch, own.outcome) == (number, "passed")]
        for item in batch:
            if not (flip := item.flip):
                continue
            if kept := [given[item.id] for given in trusted if item.id in given]:
                label, fluent = (_votes(kept, question) for question in QUESTIONS)
                rated = Rated(flip.operator, flip.passed, label, fluent, flip.entailment, flip.loss_shift)
                count.rated.append((flip, rated))
            else:
                count.unrated.append(number)
    return count


def _submissions(survey: Survey, rater: str, given: dict[str, Answers]) -> list[Submission]:
    """A rater's other checks count too: one can be passed by luck, or have been dealt to somebody else."""
    checks = {
        number: _check(batch, given)
        for number, batch in enumerate(survey.batches, 1)
        if any(item.id in given for item in batch)
    }
    record = Counter(checks.values())

    def outcome(check: Outcome) -> Outcome:
        if record["failed"] > record["passed"]:
            return "failed"
        return "passed" if check == "unchecked" and record["passed"] > record["failed"] else check

    return [Submission(rater, number, check, outcome(check)) for number, check in checks.items()]


def _check(batch: list[Item], given: dict[str, Answers]) -> Outcome:
    checks = [item for item in batch if item.expected]
    if any(item.id not in given for item in checks):
        return "unchecked"
    return "passed" if all(given[item.id] == item.expected for item in checks) else "failed"


def _votes(ballots: list[Answers], question: Question) -> Votes:
    return Votes(*(sum(answers.get(question) == choice for answers in ballots) for choice in CHOICES))


def read_choice(written: object) -> Choice | None:
    """From its name or its caption. None for a blank."""
    name = str(written or "").strip().lower().replace(" ", "_")
    for choice in CHOICES:
        if name == choice:
            return choice
    if name:
        raise ValueError(f"{str(written)[:40]!r} is none of {', '.join(CHOICES.values())}")
    return None
