"""The `tipover` command's entry. It imports nothing at the top, so that Ctrl-C is handled from the first moment."""

import gc
import sys

_INTERRUPTED = 130
#: At Python's 700, an eighth of the wait for a first failure goes on seeking garbage in newly loaded libraries.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(arguments: list[str] | None = None) -> None:
    """Without `arguments` the process is the command's own, and so are its signals and its standard streams."""
    if arguments is None:
        sys.exit(_run_as_process())
    from tipover.cli.app import run

    sys.exit(run(arguments))


def _run_as_process() -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from tipover.cli.interrupts import CtrlC

        ctrl_c = CtrlC(_INTERRUPTED)
        try:
            from tipover.cli.app import run
            from tipover.cli.pipes import Pipes

            pipes = Pipes()
            status = pipes.final_status(run(None, interrupted=lambda: ctrl_c.presses > 0))
        except BaseException:
            # A library may turn Ctrl-C into an error of its own.
            if not ctrl_c.presses:
                raise
        finally:
            ctrl_c.finished = True
    except KeyboardInterrupt:
        return _INTERRUPTED
    return _INTERRUPTED if ctrl_c.presses else status
