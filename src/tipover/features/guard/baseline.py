"""Baselines: the failures of a suite that are known, and so do not fail a build."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from tipover.core.errors import DataError
from tipover.features.guard.suite import read_text, read_versioned
from tipover.writing.whole import write_whole

FORMAT_VERSION = 1

#: For each case's id, which of its texts the model gets wrong. With ids alone, a baseline of a fresh suite would
#: excuse every case, and a constant model would pass.
Baseline = Mapping[str, Sequence[str]]

SIDES = ("original", "variant")
_REMEDY = "Record one with `tipover replay --baseline FILE --update-baseline`"


def read_baseline(path: Path) -> Baseline:
    record = read_versioned(read_text(path, "baseline", _REMEDY), str(path), "baseline", FORMAT_VERSION, _REMEDY)
    known = record.get("known_failures")
    if not isinstance(known, dict) or not all(
        isinstance(sides, list) and all(side in SIDES for side in sides) for sides in known.values()
    ):
        raise DataError(f"{path} has no usable known_failures, so it is no baseline. Name another file.")
    return known


def write_baseline(path: Path, known: Baseline) -> None:
    """A case a line, so that a diff shows what was fixed and what was let through."""
    cases = ",".join(f"\n    {json.dumps(name)}: {json.dumps(known[name])}" for name in sorted(known))
    write_whole(path, [f'{{\n  "format_version": {FORMAT_VERSION},\n  "known_failures": {{{cases}\n  }}\n}}\n'])
