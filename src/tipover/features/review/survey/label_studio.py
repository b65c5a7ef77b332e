"""Tasks for Label Studio, and its exports.

It deals tasks out one by one, so a task is a whole batch: whoever gets its variants gets its attention check.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from tipover.features.review.survey.ballots import Ballot, read_choice
from tipover.features.review.survey.design import QUESTIONS, Item, Survey
from tipover.features.review.survey.marking import Parts, mark

#: Every task has the same form, and all of it must be answered.
_FILLER = Item(id="", label="", original="", variant="This batch has no more items. Give any answers here.")


def tasks(survey: Survey) -> Iterator[dict[str, Any]]:
    """Our ids stand inside `data`, because Label Studio replaces a task's own."""
    for number, batch in enumerate(survey.batches, 1):
        data: dict[str, object] = {"batch": number, "task": survey.task}
        for slot in survey.slots:
            item = batch[slot - 1] if slot <= len(batch) else _FILLER
            fields = {"item": item.id, "label": item.label, "partner": item.partner or ""}
            texts = mark(item)
            sides = {"original": texts.original, "variant": texts.variant, "whole": texts.whole}
            fields |= {name: _plain(parts, texts.direction) for name, parts in sides.items()}
            data |= {f"{name}_{slot}": value for name, value in fields.items()}
        yield {"data": data}


def _plain(parts: Parts, direction: str) -> str:
    """The form shows plain text, so brackets mark the edit, and Unicode's own marks give the direction."""
    text = "".join(f"⟦{text}⟧" if changed else text for changed, text in parts)
    return f"\u2067{text}\u2069" if text and direction == "rtl" else text


def read_ballots(export: list[Any]) -> list[Ballot]:
    """Takes the JSON export, and the flat JSON-MIN."""
    ballots: list[Ballot] = []
    for task in export:
        if "data" not in task:
            ballots += _ballots(task, task.get("annotator"), task)
            continue
        for annotation in task.get("annotations") or task.get("completions") or []:
            results = [] if annotation.get("was_cancelled") else annotation["result"]
            chosen = {r["from_name"]: r["value"]["choices"][0] for r in results if r["value"].get("choices")}
            ballots += _ballots(task["data"], annotation.get("completed_by"), chosen)
    # A rater who both skipped a task and answered it has answered it.
    return sorted(ballots, key=lambda ballot: bool(ballot.answers))


def _ballots(data: Mapping[str, Any], user: object, chosen: Mapping[str, Any]) -> Iterator[Ballot]:
    """The names in a task of a single item have no number."""
    name = user.get("id", user.get("email")) if isinstance(user, dict) else user
    for slot in [key.removeprefix("item") for key in data if key.startswith("item_")] or [""]:
        if item := data[f"item{slot}"]:
            answers = {asked: choice for asked in QUESTIONS if (choice := read_choice(chosen.get(asked + slot)))}
            yield Ballot(rater=f"label-studio:{name}", item=item, answers=answers)
