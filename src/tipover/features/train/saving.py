"""A model's folder appears whole or not at all, and never in place of another. It holds none of the user's rows."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tipover.core.errors import RunError
from tipover.core.interrupts import needs_winding_up
from tipover.writing.whole import copy_access, real_path

PRIVATE_SUFFIX = ".private"


def private_folder(model: Path) -> Path:
    """Where the rows go, and all that quotes them: beside the model's folder, since that gets published."""
    model = real_path(model)
    return model.parent / f"{model.name}{PRIVATE_SUFFIX}"


def make_private_folder(model: Path) -> Path:
    """No more open to others than the model's folder, if the user has made that."""
    folder = private_folder(model)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(mode=model.stat().st_mode & 0o777 if model.exists() else 0o777, exist_ok=True)
    except OSError as error:
        raise RunError(f"{folder} can't be made ({error.strerror}). Choose another --out.") from None
    return folder


def refuse_used(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RunError(f"{out} is there already, and training never overwrites. Choose another --out.")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """Gives a draft folder beside `out`, which takes its name when the block ends well."""
    refuse_used(out := real_path(out))
    out.parent.mkdir(parents=True, exist_ok=True)
    with needs_winding_up(out), tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as scratch:
        (draft := Path(scratch, "model")).mkdir()
        yield draft
        refuse_used(out)
        if out.exists():
            copy_access(out, draft)
            out.rmdir()
        draft.rename(out)
