"""Output that nobody reads any more, as after `| head`, must not stop the work half way."""

import errno
import io
import os
import sys
from typing import Any


class _Outlet(io.FileIO):
    """Once the reader has gone, all that is written goes nowhere, whichever library writes it."""

    broken = False

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            # Windows says EINVAL.
            if error.errno != errno.EPIPE and (os.name, error.errno) != ("nt", errno.EINVAL):
                raise
        self.broken = True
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

    def closed(self) -> bool:
        for stream, _ in self._streams:
            if not stream.closed:
                stream.flush()
        return any(outlet.broken for _, outlet in self._streams)
