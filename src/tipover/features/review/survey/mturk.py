"""A batch file for Mechanical Turk, and its results. One HIT is one batch."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tipover.features.review.survey.ballots import Ballot, read_choice
from tipover.features.review.survey.design import QUESTIONS, Survey

_FIELDS = ("item", "label", "partner", "original", "variant")
#: Values enter the page as HTML, uploads with emoji are refused, and a spreadsheet runs what starts like a formula.
_UNSAFE = re.compile(r"""[^ -~]|[&<>"'$]|^[=+\-@ ]""")


def rows(survey: Survey) -> Iterator[list[str]]:
    header = ["task", *(f"{name}_{slot}" for slot in survey.slots for name in _FIELDS)]
    yield header
    for batch in survey.batches:
        cells = [survey.task]
        for item in batch:
            cells += [item.id, item.label, item.partner or "", item.original, item.variant]
        escaped = [_UNSAFE.sub(lambda match: f"&#{ord(match[0])};", cell) for cell in cells]
        yield escaped + [""] * (len(header) - len(cells))


def read_ballots(assignments: Iterable[Mapping[str, str]]) -> Iterator[Ballot]:
    """A rejected assignment withdraws what an earlier import of it gave."""
    for assignment in assignments:
        rejected = assignment.get("AssignmentStatus") == "Rejected" or assignment.get("Reject")
        given = {} if rejected else _given(assignment)
        for column, item in assignment.items():
            if item and column.startswith("Input.item_"):
                slot = column.removeprefix("Input.item_")
                answers = {name: choice for name in QUESTIONS if (choice := read_choice(given.get(f"{name}_{slot}")))}
                yield Ballot(rater=f"mturk:{assignment['WorkerId']}", item=item, answers=answers)


def _given(assignment: Mapping[str, str]) -> dict[str, object]:
    """An answer is a plain value, a `label`, or a flag for each choice; in columns, or as JSON in one cell."""
    fields: dict[str, Any] = {}
    for column, value in assignment.items():
        if column == "Answer.taskAnswers" and value:
            fields |= json.loads(value)[0]
        elif column.startswith("Answer.") and value:
            name, _, part = column.removeprefix("Answer.").partition(".")
            fields[name] = fields.get(name, {}) | {part: value} if part else value
    return {name: _chosen(value) if isinstance(value, dict) else value for name, value in fields.items()}


def _chosen(parts: dict[str, object]) -> object:
    return parts.get("label") or next((name for name, flag in parts.items() if str(flag).lower() == "true"), None)
