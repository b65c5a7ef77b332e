"""Ctrl-C ends the command with one status and no traceback, wherever it strikes."""

import _thread
import os
import signal
import sys
import time
from types import FrameType
from typing import Any

from tipover.core.interrupts import unfinished

_SECONDS_BETWEEN_TRIES = 0.1


class CtrlC:
    """KeyboardInterrupt is lost in a finaliser or a careless `except`, so it is raised until it gets through.

    It is never raised inside an import, where native libraries answer it by aborting the process.
    """

    def __init__(self, status: int) -> None:
        self.presses, self.finished = 0, False
        self._status, self._is_retry, self._thread = status, False, _thread.get_ident()
        # A job that a shell starts in the background is meant to ignore it.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._handle)
            sys.unraisablehook = self._report_unraisable

    def _handle(self, number: int, frame: FrameType | None) -> None:
        is_retry, self._is_retry = self._is_retry, False
        if is_retry:
            if self.finished or _is_winding_up():
                return
        else:
            self.presses += 1
            if self.presses == 1 and not self.finished:
                _thread.start_new_thread(self._retry, ())
        importing = _is_importing(frame)
        if self.finished or (importing and (not unfinished or self.presses > 1)):
            os._exit(self._status)
        if not importing:
            raise KeyboardInterrupt

    def _retry(self) -> None:
        while True:
            time.sleep(_SECONDS_BETWEEN_TRIES)
            if self.finished:
                return
            self._is_retry = True
            if hasattr(signal, "pthread_kill"):
                signal.pthread_kill(self._thread, signal.SIGINT)  # This also ends a wait.
            else:
                _thread.interrupt_main()

    def _report_unraisable(self, unraisable: Any) -> None:
        if not self.presses:
            sys.__unraisablehook__(unraisable)


def _is_importing(frame: FrameType | None) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _is_winding_up() -> bool:
    error = sys.exception()
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None
