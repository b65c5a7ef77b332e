"""Errors that a user can mend. Each message names the cause and the remedy in a line or two."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


class TipoverError(Exception):
    """Ends a command with exit status 2. Work that was already stored is kept."""


class DataError(TipoverError):
    """The input can't be read, or its labels don't fit the model."""


class ModelError(TipoverError):
    """The model under test or a helper model can't be loaded or doesn't answer."""


class OptionError(TipoverError):
    """An option is unknown, out of range, or at odds with another."""


class RunError(TipoverError):
    """A run's folder can't be used, or the run can't go on."""


class NotCachedError(ModelError):
    """A hub model is not in the cache, and the hub can't be reached."""


class TooLittleEvidence(RunError):
    """The work is done and stored, but it backs no verdict. `result` is the Run, Replay or Comparison."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class OutOfTimeError(TooLittleEvidence):
    """--max-minutes ran out before anything was tested. The same command goes on from there."""


class WaitingForReplies(TipoverError):
    """A batch LLM's `files` of requests each wait for the file of replies that they map to. The exit status is 3."""

    def __init__(self, files: Mapping[Path, Path]) -> None:
        steps = "".join(f"\n  {requests} → {replies}" for requests, replies in files.items())
        super().__init__(f"Have the LLM answer these requests, save its replies as shown, then run this again:{steps}")
        self.files = dict(files)


def first_line(error: BaseException, limit: int = 200) -> str:
    """Another library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:limit] if lines else type(error).__name__
