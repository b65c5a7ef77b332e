"""Batches of items, each with one attention check, and the key that raters must not see."""

from collections.abc import Sequence
from math import ceil
from random import Random
from typing import Any, Literal

from pydantic import BaseModel

from tipover.core.hashing import stable_hash, stable_random
from tipover.features.review.sampling import Flip
from tipover.writing.documents import Document

Choice = Literal["yes", "no", "cannot_tell"]
Question = Literal["label_kept", "fluent"]

CHOICES: dict[Choice, str] = {"yes": "Yes", "no": "No", "cannot_tell": "Cannot tell"}
QUESTIONS: dict[Question, str] = {
    "label_kept": "1. Does the label still fit the changed text?",
    "fluent": "2. Is the changed text fluent: could a person have written it, as naturally as the original?",
}

#: No rater passes by giving the same answer throughout, or by always saying that the label is kept.
_CHECKS: list[tuple[Choice, Choice]] = [("no", "yes"), ("no", "cannot_tell"), ("cannot_tell", "no")]


class Item(BaseModel):
    """Raters see `id` and the texts. An attention check has `expected` answers, and every other item a `flip`."""

    id: str
    label: str
    original: str
    variant: str
    partner: str | None = None
    flip: Flip | None = None
    expected: dict[Question, Choice] | None = None


class Survey(Document):
    FORMAT = "tipover-survey"

    id: str
    task: str
    batches: list[list[Item]]

    @property
    def slots(self) -> range:
        """The places of a form that holds any one batch."""
        return range(1, max(map(len, self.batches)) + 1)


def design_survey(flips: Sequence[Flip], task: str, batch_size: int, seed: int) -> Survey:
    """The same flips and settings give the same survey. An item's id tells nothing of what it is."""
    survey_id = stable_hash(sorted(flip.id for flip in flips), task, batch_size, seed)
    random, count = stable_random(survey_id), ceil(len(flips) / batch_size)
    # Dealt like cards, so that variants of one seed go to different batches.
    deck = sorted(flips, key=lambda flip: (stable_hash(survey_id, flip.original), flip.id))
    batches = []
    for number in range(count):
        items = [_item(_opaque(survey_id, flip.id), flip, flip.variant, flip=flip) for flip in deck[number::count]]
        items.append(_attention_check(_opaque(survey_id, number), random.choice(deck), random))
        random.shuffle(items)
        batches.append(items)
    return Survey(id=survey_id, task=task, batches=batches)


def _opaque(*parts: object) -> str:
    # The letter keeps spreadsheets from reading it as a number.
    return f"i{stable_hash(*parts)}"


def _item(name: str, source: Flip, variant: str, **secret: Any) -> Item:
    return Item(
        id=name, label=source.label, original=source.original, variant=variant, partner=source.partner, **secret
    )


def _attention_check(name: str, source: Flip, random: Random) -> Item:
    first, second = random.choice(_CHECKS)
    order = (
        f"To show that you read this, answer “{CHOICES[first]}” to question 1 and “{CHOICES[second]}” to question 2."
    )
    return _item(name, source, f"{order} {source.original}", expected={"label_kept": first, "fluent": second})
