"""The JSON files of a review. Each names its format and version, and is checked when it is read."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from tipover.analysis.verdicts import Verdict
from tipover.core.errors import DataError
from tipover.engine.folder import write_whole


class Document(BaseModel):
    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    @classmethod
    def stamp(cls) -> dict[str, object]:
        return {"format": cls.FORMAT, "format_version": cls.VERSION}

    @classmethod
    def recognises(cls, content: object) -> bool:
        return isinstance(content, dict) and content.get("format") == cls.FORMAT

    @classmethod
    def parse(cls, content: Any, path: Path) -> Self:
        version = content.get("format_version") if cls.recognises(content) else None
        if not isinstance(version, int):
            raise DataError(f'{path} is not a {cls.FORMAT} file. It must have "format" and "format_version".')
        if version > cls.VERSION:
            raise DataError(
                f"{path} has format {version}, and this tipover reads up to {cls.VERSION}. Upgrade tipover."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))[:80]
            raise DataError(f"{path} is damaged at {where}: {problem['msg']}. Mend it or save it again.") from None

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.parse(read_json(path), path)

    def save(self, path: Path) -> None:
        write_json(path, self.stamp() | self.model_dump())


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


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"{path} can't be read ({error.strerror}). Check the path.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not whole JSON ({error}). Name the file as it was saved or exported.") from None


def write_json(path: Path, content: object) -> None:
    write_whole(path, [json.dumps(content, indent=1, ensure_ascii=False), "\n"])
