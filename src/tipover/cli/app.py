"""The commands of `tipover`, and the exit status that an error gives."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from tipover.cli.compare import compare
from tipover.cli.data import data
from tipover.cli.explain import explain
from tipover.cli.help import Command, CommandGroup
from tipover.cli.repair import repair
from tipover.cli.report import report
from tipover.cli.review import review
from tipover.cli.scan import demo, scan
from tipover.cli.study import calibrate, stats, study
from tipover.cli.suites import replay, suite
from tipover.cli.train import train
from tipover.cli.verify import verify
from tipover.core.errors import TipoverError, WaitingForReplies

app = typer.Typer(
    cls=CommandGroup, rich_markup_mode=None, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
app.command(cls=Command)(scan)
app.command(cls=Command)(demo)
app.command(cls=Command)(data)
app.command(cls=Command)(verify)
app.command(cls=Command)(explain)
app.command(cls=Command)(report)
app.add_typer(review, name="review")
app.command(cls=Command)(suite)
app.command(cls=Command)(replay)
app.command(cls=Command)(compare)
app.command(cls=Command)(repair)
app.command(cls=Command)(train)
app.command(cls=Command)(study)
app.command(cls=Command)(calibrate)
app.command(cls=Command)(stats)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"tipover {version('tipover')}")
        raise typer.Exit


@app.callback()
def tipover(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Find where a text classifier breaks: edits that keep the meaning and flip the answer."""
    from tipover.report.console import show_notices

    context.with_resource(show_notices())


def run(arguments: list[str] | None, interrupted: Callable[[], bool] = lambda: False) -> int:
    """The command's exit status."""
    if hasattr(sys.stdout, "reconfigure"):
        # User text must not end a command in a terminal or a redirect whose encoding lacks its letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="tipover")
    except SystemExit as stop:
        # Typer ends with status 1 on these two, from wherever they come. Here that means that the model regressed.
        if stop.code == 1 and (cause := _cut_off(stop)):
            return _fail(f"A file or a connection ended too soon ({cause!r}). Check the model, then run this again.")
        # A script that calls sys.exit with a message would get status 1.
        return stop.code if isinstance(stop.code, int) else _fail(str(stop.code)) if stop.code else 0
    except Exception as error:
        if interrupted():
            raise
        if isinstance(error, WaitingForReplies):
            from tipover.report.console import out, printable

            out.print(printable(str(error)), soft_wrap=True)
            return 3
        if isinstance(error, TipoverError | OSError):
            return _fail(str(error))
        import traceback

        # Python's own status for a crash is 1 too.
        traceback.print_exc()
        return _fail("This is a fault in tipover. Finished work is kept; please report the lines above.")
    return 0


def _cut_off(stop: SystemExit) -> BaseException | None:
    cause = stop.__context__
    return next((e for e in (cause, cause and cause.__cause__) if isinstance(e, BrokenPipeError | EOFError)), None)


def _fail(message: str) -> int:
    from tipover.report.console import show_error

    show_error(message)
    return 2
