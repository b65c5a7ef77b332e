"""The only way in which tipover writes a file: whole, and never in place of one that it did not write.

A folder has one writer at a time.
"""

import filecmp
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tipover.core.errors import RunError
from tipover.core.interrupts import needs_winding_up
from tipover.writing.contents import Content, Kind
from tipover.writing.kinds import MARKDOWNS, kind_of

PathName = str | os.PathLike[str]

LOCK_FILE = ".lock"
#: It is empty, but on a file system without locks it names the process.
LOCK = Kind("a lock", lambda content: content.begins(r"\d+\n|filelock/"))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system lets go of the lock when its process dies, however that happens."""
    import filelock

    # Some releases of filelock empty the file.
    refuse_replacing(folder / LOCK_FILE, LOCK)
    lock = filelock.FileLock(folder / LOCK_FILE, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise RunError(f"Another tipover is working in {folder}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise RunError(f"{folder} can't be used as a run's folder ({error.strerror}). Choose another.") from None
    try:
        with needs_winding_up(folder):
            yield
    finally:
        lock.release()


def real_path(name: PathName) -> Path:
    return Path(os.path.realpath(Path(name).expanduser()))


def refuse_replacing(path: Path, kind: Kind | None, remedy: str = "choose another --out") -> None:
    """Passes if there is no file, a blank one, or one of this `kind`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise RunError(f"{path} is a folder or a device, where tipover would write a file. Please {remedy}.")
        content = Content(path)
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise RunError(f"{path} can't be used ({error.strerror}). Mend that, or {remedy}.") from None
    if content.is_blank or (kind and kind.recognises(content)):
        return
    found = kind_of(content)
    if found in (None, *MARKDOWNS) and _adds_to_job_summary(path, kind):
        return
    what = f"holds {found.name}" if found else "was not written by tipover, or was changed since"
    instead = f" with {kind.name}" if kind else ""
    raise RunError(f"{path} {what}, so it is not replaced{instead}. Move or delete it, or {remedy}.")


def write_whole(path: PathName, pieces: Iterable[str], kind: Kind | None = None) -> None:
    with replacing(path, kind) as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in pieces)


@contextmanager
def replacing(name: PathName, kind: Kind | None = None) -> Iterator[BinaryIO]:
    """Gives a draft that takes the file's place when the block ends well, with its mode, owner and links.

    Only a file of the same kind is replaced. That is told from the draft, so `kind` is needed only where the draft
    can't tell, as when it may be empty.
    """
    path, target = Path(name).expanduser(), real_path(name)
    draft = target.with_name(f".{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        mode = 0o600 if target.exists() else 0o666
        with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _put_in_place(draft, path, kind or kind_of(Content(draft)))
    except OSError as error:
        raise RunError(
            f"{path} can't be written ({error.strerror}). Make room or choose another place, then run this again."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def remove(path: Path, kind: Kind) -> None:
    refuse_replacing(path, kind)
    path.unlink(missing_ok=True)


def move(path: Path, new: Path) -> None:
    """A file or a folder, to a place where there is nothing."""
    if os.path.lexists(new):
        raise RunError(f"{path} can't be moved, since {new} is there already. Move or delete that.")
    shutil.move(path, new)


def copy_access(old: Path, new: Path) -> None:
    """The owner and the group where the system allows, then the mode and any access list. Nobody gains access."""
    before = old.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, before.st_gid), (before.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    if new.stat().st_gid != before.st_gid:
        # The rights of the old group must not go to another, which keeps those that everyone has.
        mode = stat.S_IMODE(before.st_mode)
        new.chmod(mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3)
        return
    with suppress(PermissionError):  # Some file systems have no modes.
        shutil.copystat(old, new)
        os.utime(new)


def _put_in_place(draft: Path, path: Path, kind: Kind | None) -> None:
    target = real_path(path)
    if not (target.is_file() and filecmp.cmp(draft, target, shallow=False)):
        refuse_replacing(path, kind)
    if not target.exists():
        draft.replace(target)
    elif _adds_to_job_summary(target, kind):
        with target.open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + draft.read_bytes())
    elif target.stat().st_nlink > 1:
        # A rename would part the file from its other names.
        shutil.copyfile(draft, target)
    else:
        copy_access(target, draft)
        draft.replace(target)


def _adds_to_job_summary(path: Path, kind: Kind | None) -> bool:
    """GitHub Actions gives a step one file, to which each of its commands adds."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return kind in MARKDOWNS and bool(summary) and real_path(str(summary)) == real_path(path)
