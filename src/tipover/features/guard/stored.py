"""A comparison's folder: comparison.json, beside the runs old/ and new/."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from tipover.core.edits import Edit
from tipover.core.errors import DataError
from tipover.core.records import SAME, Answer, Failure
from tipover.features.guard.comparison import FORMAT_VERSION, ChangedRow, Comparison, ShortcutChange
from tipover.features.guard.crossing import Retry
from tipover.features.guard.pairing import pair_runs
from tipover.features.guard.sides import Side, read_side
from tipover.features.guard.suite import read_text, read_versioned
from tipover.features.scan.evidence import Ruling
from tipover.writing.whole import write_whole

COMPARISON_FILE = "comparison.json"

_REMEDY = "Run `tipover compare` again with this --out"


def write_comparison(folder: Path, comparison: Comparison) -> None:
    text = json.dumps(comparison.as_json(), indent=2, ensure_ascii=False, allow_nan=False)
    write_whole(folder / COMPARISON_FILE, [text, "\n"])


def read_comparison(folder: Path) -> Comparison:
    path = folder / COMPARISON_FILE
    stored = read_versioned(read_text(path, "comparison", _REMEDY), str(path), "comparison", FORMAT_VERSION, _REMEDY)
    try:
        verdict = stored.pop("verdict")
        stored |= {name: list(map(_failure, stored[name])) for name in ("fixed", "introduced")}
        stored["shortcuts"] = [ShortcutChange(**shortcut) for shortcut in stored["shortcuts"]]
        if "lost" not in stored:
            return _paired_again(folder, stored, verdict)
        stored |= {name: list(map(_changed_row, stored[name])) for name in ("lost", "gained", "disputed")}
        stored["ruling"] = Ruling(**stored["ruling"] | {"doubts": tuple(stored["ruling"]["doubts"])})
        return Comparison(**stored)
    except (KeyError, TypeError):
        raise DataError(f"{path} is damaged, or is no comparison. {_REMEDY}.") from None


def _paired_again(folder: Path, stored: dict[str, Any], verdict: str) -> Comparison:
    """An earlier release stored no rows, and called a comparison "unclear" even if it had tested nothing."""
    old, new = read_side(folder / "old"), read_side(folder / "new")
    retries = {"old": _passed(stored["fixed"], new), "new": _passed(stored["introduced"], old)}
    comparison = pair_runs(old, new, retries, stored["shortcuts"])
    notice = (
        f"An earlier release stored this with the verdict “{verdict}”. Its two runs were paired again for this page."
    )
    return replace(comparison, notices=[notice, *comparison.notices])


def _passed(failures: list[Failure], other: Side) -> list[Retry]:
    """With the usual expectation, the model that passed gave the row's label."""
    answers = {row: Answer(str(result.expected), None, 0.0) for row, result in other.census.rows.items()}
    return [Retry(f, answers.get(f.row) if f.expect == SAME else None, passes=True, fails=False) for f in failures]


def _changed_row(stored: dict[str, Any]) -> ChangedRow:
    return replace(ChangedRow(**stored), failure=stored["failure"] and _failure(stored["failure"]))


def _failure(stored: dict[str, Any]) -> Failure:
    edits = tuple(Edit(**edit) for edit in stored["edits"])
    return replace(Failure(**stored), edits=edits, words=tuple(stored["words"]))
