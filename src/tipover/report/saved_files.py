"""The files that a page saves: verdicts, and raters' answers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, Field

from tipover.engine.verdicts import Verdict
from tipover.writing.documents import Document


class Origin(BaseModel):
    """The browser's drafts that a file was saved from, and when, in milliseconds by that browser's clock."""

    drafts: list[str] = Field(min_length=1)
    saved: int


class PageFile(Document):
    """One that a page can save. It has no `origin` if anything else wrote it."""

    origin: Origin | None = Field(default=None, exclude=True)


class VerdictFile(PageFile):
    """Keyed by `Failure.id`. None takes an earlier verdict back."""

    FORMAT = "tipover-verdicts"

    verdicts: dict[str, Verdict | None]


_File = TypeVar("_File", bound=PageFile)


def in_saved_order(files: Sequence[tuple[Path, _File]]) -> list[tuple[Path, _File]]:
    """Saves of one draft change places among themselves, as a shell puts `a (1).json` before the older `a.json`."""
    saves = [(file.origin, place) for place, (_, file) in enumerate(files) if file.origin]
    ordered = list(files)
    for draft in {origin.drafts[0] for origin, _ in saves}:
        own = sorted((origin.saved, place) for origin, place in saves if origin.drafts[0] == draft)
        for new_place, (_, place) in zip(sorted(place for _, place in own), own, strict=True):
            ordered[new_place] = files[place]
    return ordered
