"""A batch file for Mechanical Turk, and its results. One HIT is one batch."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tipover.features.review.survey.ballots import Ballot, read_choice
from tipover.features.review.survey.design import QUESTIONS, Item, Survey
from tipover.features.review.survey.marking import Parts, mark

_FIELDS = ("item", "label", "partner", "original", "variant", "dir", "whole")
#: A HIT may have 65,535 bytes, its layout included.
_MOST_BYTES = 40_000
#: Values enter the page as HTML, uploads with emoji are refused, and a spreadsheet runs what starts like a formula.
_UNSAFE = re.compile(r"""[^ -~]|[&<>"'$]|^[=+\-@ ]""")


def rows(survey: Survey) -> Iterator[list[str]]:
    header = ["task", *(f"{name}_{slot}" for slot in survey.slots for name in _FIELDS)]
    yield header
    for batch in survey.batches:
        items = [_cells(item) for item in batch]
        # Only the longest of the whole texts give way, and those items keep the part around their edit.
        for longest in sorted(items, key=lambda cells: -len(cells[-1])):
            if sum(len(cell) for cells in items for cell in cells) > _MOST_BYTES:
                longest[-1] = ""
        row = [_escaped(survey.task), *(cell for cells in items for cell in cells)]
        yield row + [""] * (len(header) - len(row))


def _cells(item: Item) -> list[str]:
    texts, about = mark(item), map(_escaped, (item.id, item.label, item.partner or ""))
    return [*about, _html(texts.original), _html(texts.variant), texts.direction, _html(texts.whole)]


def _html(parts: Parts) -> str:
    return "".join(f"<mark>{_escaped(text)}</mark>" if changed else _escaped(text) for changed, text in parts)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: f"&#{ord(match[0])};", text)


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
