"""After an error, the Markdown and the JUnit file must not go on showing the last run's verdict."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tipover.core.errors import TipoverError
from tipover.engine.folder import PathName, write_whole
from tipover.report.junit import aborted_junit
from tipover.report.markdown import aborted_markdown


@contextmanager
def no_verdict_on_error(command: str, markdown: PathName | None, junit: PathName | None = None) -> Iterator[None]:
    try:
        yield
    except TipoverError as error:
        with suppress(TipoverError):
            if markdown:
                write_whole(markdown, [aborted_markdown(command, str(error))])
            if junit:
                write_whole(junit, [aborted_junit(str(error))])
        raise
