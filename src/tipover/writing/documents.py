"""JSON files that name their format and version, and are checked when they are read."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ValidationError

from tipover.core.errors import DataError
from tipover.writing.whole import write_whole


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
