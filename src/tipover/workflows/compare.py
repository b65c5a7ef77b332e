"""Two models on the same seeds, with the same search."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tipover.analysis.comparison import Comparison, ShortcutChange
from tipover.analysis.findings import read_shortcuts
from tipover.analysis.limit import why_untested
from tipover.analysis.paired import RowResult, paired_shares, row_results
from tipover.analysis.shortcuts.probe import measure_cues
from tipover.analysis.shortcuts.records import Cue, Shortcut
from tipover.analysis.suite import case_of
from tipover.core.classifier import Classifier
from tipover.core.errors import RunError
from tipover.core.events import log
from tipover.core.options import build, refuse_unknown
from tipover.core.records import Failure, Seed
from tipover.data.cells import label_key
from tipover.data.options import DataOptions
from tipover.data.table import read_data
from tipover.engine import kinds
from tipover.engine.answers import exact_labels
from tipover.engine.folder import write_whole
from tipover.engine.store import open_store
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.report.comparison import comparison_markdown
from tipover.workflows.options import INNER_SCAN_OPTIONS
from tipover.workflows.outputs import PathName, check_outputs, files_in, named_file, run_files
from tipover.workflows.run import Run
from tipover.workflows.scan import scan

_ROWS_FOR_CUES = 300


def compare(
    old: object,
    new: object,
    data: object,
    out: PathName | None = None,
    *,
    markdown: PathName | None = None,
    progress: bool = True,
    **options: Any,
) -> Comparison:
    """Scans both models with the same `options`, which are those of `scan`, and pairs the results row by row.

    `out` gets both runs, as old/ and new/, and comparison.json. Calling it again with the same `out` resumes.
    """
    refuse_unknown(options, *INNER_SCAN_OPTIONS.values())
    for group in INNER_SCAN_OPTIONS.values():
        build(group, options)
    kept = [*run_files(out, "old"), *run_files(out, "new"), *files_in(out, {"comparison.json": kinds.COMPARISON})]
    check_outputs(kept, named_file("markdown", markdown, kinds.COMPARE_MARKDOWN), inputs=(old, new, data))
    reading = build(DataOptions, options)
    table = read_data(data, reading)
    # Both at once, so that a wrong name for the second is not told after a scan of the first.
    classifiers = [load_classifier(model, build(ModelOptions, options)) for model in (old, new)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out).expanduser()
        sides = []
        for name, classifier in zip(("old", "new"), classifiers, strict=True):
            log.info("The %s model: %s", name, classifier.name)
            sides.append(_side(classifier, scan(classifier, table, folder / name, progress=progress, **options)))
        comparison = _compare(sides[0], sides[1], reading.seed)
        text = json.dumps(comparison.as_json(), indent=2, ensure_ascii=False, allow_nan=False)
        write_whole(folder / "comparison.json", [text, "\n"])
    if markdown:
        write_whole(markdown, [comparison_markdown(comparison)])
    # A model that can't be tested may still be plainly worse, as a constant one is; it is never as good.
    if comparison.verdict != "worse":
        for name, side in zip(("old", "new"), sides, strict=True):
            if side.doubt:
                raise RunError(f"The {name} model can't be compared: {side.doubt}.")
        if not comparison.failure_rate["rows"]:
            raise RunError("No seed was tested on both models. Give more rows or more time, and check --label-map.")
    return comparison


@dataclass(frozen=True)
class _Side:
    classifier: Classifier
    run: Run
    rows: dict[int, RowResult]
    seeds: list[Seed]
    shortcuts: list[Shortcut]
    doubt: str


def _side(classifier: Classifier, run: Run) -> _Side:
    with open_store(run.folder) as store:
        seeds = [case.seed for case in store.cases("prediction IS NOT NULL", limit=_ROWS_FOR_CUES)]
        shortcuts = [shortcut for shortcut in read_shortcuts(store) if shortcut.confirmed]
        return _Side(classifier, run, row_results(store), seeds, shortcuts, why_untested(store))


def _compare(old: _Side, new: _Side, run_seed: int) -> Comparison:
    pairs = [(result, new.rows[row]) for row, result in old.rows.items() if row in new.rows]
    sides = {"old": old, "new": new}
    return Comparison(
        old=old.classifier.name,
        new=new.classifier.name,
        accuracy=paired_shares((a.right, b.right) for a, b in pairs if a.labelled),
        failure_rate=paired_shares((a.broken, b.broken) for a, b in pairs if a.searched and b.searched),
        fixed=_passed_by(new, old.run.failures),
        introduced=_passed_by(old, new.run.failures),
        failures={name: len(side.run.failures) for name, side in sides.items()},
        shortcuts=_shortcut_changes(old, new, run_seed),
        notices=[f"{name.title()}: {notice}" for name, side in sides.items() for notice in side.run.summary["notices"]],
    )


def _passed_by(side: _Side, failures: list[Failure]) -> list[Failure]:
    """The model is asked: that its own search did not come upon a failure does not show that it passes."""
    due = [(f, case_of(f).inputs[1]) for f in failures if f.row in side.rows and side.rows[f.row].right]
    labels, _ = exact_labels(side.classifier, (variant for _, variant in due))
    return [failure for failure, variant in due if labels.get(variant) == side.rows[failure.row].expected]


def _shortcut_changes(old: _Side, new: _Side, run_seed: int) -> list[ShortcutChange]:
    """Each cue is tried on the other model too, whose own scan may just not have thought of it."""
    changes: dict[tuple[str, str], ShortcutChange] = {}
    for owner, other in ((old, new), (new, old)):
        names = _label_names(owner, other)
        keys = {s: (s.cue, label_key(s.label if owner is old else names.get(s.label, ""))) for s in owner.shortcuts}
        shortcuts = [s for s in owner.shortcuts if s.label in names and keys[s] not in changes]
        cues = [Cue(s.cue, names[s.label], s.kind, s.place) for s in shortcuts]
        measured = measure_cues(other.classifier, cues, other.seeds, run_seed=run_seed) if cues else []
        for shortcut, tests in zip(shortcuts, measured, strict=True):
            there = next(test for test in tests if test.test == shortcut.test)
            absent = not any(test.confirmed for test in tests) and there.effect < shortcut.ci[0]
            effects = (shortcut.effect, there.effect) if owner is old else (there.effect, shortcut.effect)
            changes[keys[shortcut]] = ShortcutChange(
                shortcut.cue,
                shortcut.label,
                shortcut.suspect,
                *effects,
                change="kept" if not absent else "lost" if owner is old else "gained",
            )
    return sorted(changes.values(), key=lambda change: (not change.suspect, change.change == "kept"))


def _label_names(owner: _Side, other: _Side) -> Mapping[str, str]:
    """The other model's name for each of the owner's labels: by way of the data's, or else by spelling."""
    spelt = {label_key(name): name for name in other.classifier.labels}
    ours, theirs = owner.run.summary["label_map"], other.run.summary["label_map"]
    by_spelling = {name: spelt[label_key(name)] for name in owner.classifier.labels if label_key(name) in spelt}
    return by_spelling | {name: theirs[label] for label, name in ours.items() if label in theirs}
