"""`tipover scan` and `tipover demo`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.core.errors import TooLittleEvidence
from tipover.core.events import log
from tipover.features.scan.options import SCAN_OPTIONS
from tipover.runtime.options import MachineOptions

_INTERRUPTED = 130


@with_options(**SCAN_OPTIONS)
def scan(
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL", help="A hub name, folder, file, address, py:FILE:NAME, openai:NAME or ollama:NAME."
        ),
    ],
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file, a folder, a hub data set, or - for stdin.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder. Default: runs/DATA.")] = None,
    **options: Any,
) -> None:
    """Find edits that keep the meaning and flip the model. The same command again resumes."""
    name = "stdin" if data == "-" else Path(data).name.partition(".")[0]
    _scan_and_show(model, data, out or Path("runs", name or "scan"), options)


@with_options(Machine=MachineOptions)
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder.")] = Path("runs/demo"), **options: Any
) -> None:
    """Scan the bundled reviews with a sentiment model from the hub."""
    from tipover.features.scan.demo import DEMO_BUDGET, DEMO_MODEL, DEMO_REVIEWS

    _scan_and_show(DEMO_MODEL, str(DEMO_REVIEWS), out, options | {"budget": DEMO_BUDGET})


def _scan_and_show(model: str, data: str, out: Path, options: dict[str, Any]) -> None:
    from tipover.features.scan.concluding import LimitExceeded
    from tipover.features.scan.forecast import Forecast
    from tipover.features.scan.scan import scan
    from tipover.report.console import out as terminal
    from tipover.report.console import printable

    started = _written_at(out)
    try:
        result = scan(model, data, out, **options)
    except LimitExceeded as excess:
        _show(out)
        terminal.print(printable(str(excess)), style="bold red", soft_wrap=True)
        raise typer.Exit(1) from None
    except TooLittleEvidence as shortage:
        if shortage.result.summary["variants"]:
            _show(out)
        raise
    except KeyboardInterrupt:
        if _written_at(out) != started:
            _show(out)
        log.warning("Interrupted. Finished work is kept, and the same command goes on from there.")
        raise typer.Exit(_INTERRUPTED) from None
    if not isinstance(result, Forecast):
        _show(out)


def _written_at(out: Path) -> int | None:
    summary = out / "summary.json"
    return summary.stat().st_mtime_ns if summary.is_file() else None


def _show(folder: Path) -> None:
    from tipover.engine.failures import read_failures
    from tipover.engine.store import open_store
    from tipover.features.scan.findings import read_findings
    from tipover.features.scan.summary import summarise
    from tipover.features.scan.terminal import show_summary
    from tipover.report.console import out, printable

    with open_store(folder.expanduser()) as store:
        failures = list(read_failures(store))
        show_summary(summarise(store), failures, read_findings(store, failures))
    out.print(printable(f"Open {folder / 'report.html'} to read and review them."), soft_wrap=True)
