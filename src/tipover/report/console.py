"""The terminal: results on standard output; notices and progress on standard error."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tipover.core.events import Advance, log

# Markup is off because user text passes through these.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_LINES = 20


def printable(text: str) -> str:
    """User text with the characters that would steer a terminal spelt out."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def short_path(path: Path) -> str:
    """As the user would type it here."""
    with suppress(OSError, ValueError):
        return str(path.relative_to(Path.cwd()))
    return str(path)


def show_error(message: str) -> None:
    err.print(Text.assemble(("Error: ", "bold red"), printable(message)), soft_wrap=True)


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        style = "yellow" if record.levelno >= logging.WARNING else "dim"
        err.print(Text(printable(record.getMessage()), style), soft_wrap=True)


@contextmanager
def show_notices() -> Iterator[None]:
    handler, level = _NoticeHandler(), log.level
    if not log.handlers:
        log.addHandler(handler)
        log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _notebook_bar(title: str, total: int) -> Advance:
    """rich's own needs ipywidgets, and shows nothing without it."""
    from IPython.display import DisplayHandle

    handle, done = DisplayHandle(), 0

    def shown(note: str) -> dict[str, str]:
        line = f"{title}: {done}/{total}. {note}".strip()
        return {"text/plain": line, "text/html": f'<progress value="{done}" max="{total}"></progress> {escape(line)}'}

    def advance(count: int, note: str) -> None:
        nonlocal done
        done += count
        handle.update(shown(note), raw=True)

    handle.display(shown(""), raw=True)
    return advance


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Advance]:
    """A bar with the time left; in a log file, a line now and then."""
    from rich import progress

    if err.is_jupyter:
        yield _notebook_bar(title, total)
        return

    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        progress.TextColumn("{task.fields[note]}", markup=False),
    )
    live = err.is_terminal
    started = last_line = time.monotonic()
    done = 0
    with progress.Progress(*columns, console=err, disable=not live, speed_estimate_period=600) as bar:
        task = bar.add_task(title, total=total, note="")

        def advance(count: int, note: str) -> None:
            nonlocal done, last_line
            bar.update(task, advance=count, note=note)
            done, now = done + count, time.monotonic()
            if not live and done and (done >= total or now - last_line > _SECONDS_BETWEEN_LOG_LINES):
                last_line, left = now, round((now - started) * (total - done) / done)
                err.print(f"{title}: {done}/{total}, {left // 60}:{left % 60:02} left. {note}".strip(), soft_wrap=True)

        yield advance
