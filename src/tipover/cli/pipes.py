"""Output that nobody reads any more, as after `| head`, must not stop the work half way."""

import errno
import io
import os
import sys
from typing import Any

_PIPE_CLOSED = 141
_READER_GONE = (errno.EPIPE, errno.EINVAL) if os.name == "nt" else (errno.EPIPE, errno.ECONNRESET)


class _Outlet(io.FileIO):
    """Once a write has failed, all that is written goes nowhere, whichever library writes it."""

    error: OSError | None = None

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            self.error = error
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
        return len(content)


class Pipes:
    """Takes over standard output and standard error, where they are no terminal."""

    def __init__(self) -> None:
        self._streams: list[tuple[io.TextIOWrapper, _Outlet]] = []
        for name in ("stdout", "stderr"):
            old = getattr(sys, name)
            if old is not None and old is getattr(sys, f"__{name}__") and not old.isatty():
                outlet = _Outlet(old.fileno(), "w", closefd=False)
                new = io.TextIOWrapper(io.BufferedWriter(outlet), old.encoding, old.errors, line_buffering=True)
                setattr(sys, name, new)
                self._streams.append((new, outlet))

    def final_status(self, status: int) -> int:
        """An error keeps its own, since 141 tells a script that the work was done and its files are written."""
        for stream, _ in self._streams:
            if not stream.closed:
                stream.flush()
        errors = [outlet.error for _, outlet in self._streams if outlet.error]
        if not errors or status not in (0, 1):
            return status
        if other := [error for error in errors if error.errno not in _READER_GONE]:
            print(f"Error: The output could not be written ({other[0].strerror}). Send it elsewhere.", file=sys.stderr)
            return 2
        return _PIPE_CLOSED
