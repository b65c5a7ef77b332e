"""After an error, a Markdown or JUnit file must not go on showing the last run's verdict."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tipover.core.errors import TipoverError
from tipover.report.markdown import block, document
from tipover.writing.whole import PathName, write_whole


@contextmanager
def no_verdict_on_error(path: PathName | None, tell: Callable[[str], str]) -> Iterator[None]:
    """`tell` makes the file's content from the error's message."""
    try:
        yield
    except TipoverError as error:
        with suppress(TipoverError):
            if path:
                write_whole(path, [tell(str(error))])
        raise


def aborted_markdown(command: str) -> Callable[[str], str]:
    heading = f"## tipover {command}: no verdict"
    return lambda message: document(heading, "It ended with an error.", block(message.splitlines()))
