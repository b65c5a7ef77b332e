"""Two models on the same seeds, with the same search."""

import json
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.errors import DataError, TooLittleEvidence, WaitingForReplies
from tipover.core.events import log
from tipover.core.expectations import read_expectation
from tipover.core.options import build, refuse_unknown
from tipover.core.records import LABEL_JOINER, SAME, Failure, Seed
from tipover.data.cells import label_key
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.engine.store import Rows, open_store
from tipover.engine.voting import answer_all, settle
from tipover.features.guard.comparison import Comparison, ShortcutChange, describe_gains, gains
from tipover.features.guard.comparison_text import comparison_markdown
from tipover.features.guard.outcomes import violates
from tipover.features.guard.paired import paired_shares
from tipover.features.guard.suite import case_of
from tipover.features.scan.census import BROKEN, Census, take_census
from tipover.features.scan.evidence import judge_comparison
from tipover.features.scan.options import INNER_SCAN_OPTIONS
from tipover.features.scan.run import Run
from tipover.features.scan.scan import search_rows
from tipover.features.shortcuts.probe import measure_cues
from tipover.features.shortcuts.records import Cue, Shortcut
from tipover.features.shortcuts.stored import read_shortcuts
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.report.aborting import aborted_markdown, no_verdict_on_error
from tipover.writing import kinds
from tipover.writing.outputs import PathName, check_outputs, files_in, named_file, run_files
from tipover.writing.whole import write_whole

_ROWS_FOR_CUES = 300


def compare(
    old: object,
    new: object,
    data: object,
    out: PathName | None = None,
    *,
    markdown: PathName | None = None,
    old_label_map: dict[str, str] | str | None = None,
    new_label_map: dict[str, str] | str | None = None,
    old_template: PathName | None = None,
    new_template: PathName | None = None,
    old_model_url: str | None = None,
    new_model_url: str | None = None,
    progress: bool = True,
    **options: Any,
) -> Comparison:
    """Scans both models with the same `options`, which are those of `scan`, and pairs the results row by row.

    `out` gets both runs, as old/ and new/, and comparison.json. Calling it again with the same `out` resumes.
    Where there can be no verdict it raises TooLittleEvidence, whose `result` is the comparison.
    """
    refuse_unknown(options, *INNER_SCAN_OPTIONS.values())
    for group in INNER_SCAN_OPTIONS.values():
        build(group, options)
    kept = [*run_files(out, "old"), *run_files(out, "new"), *files_in(out, {"comparison.json": kinds.COMPARISON})]
    check_outputs(kept, named_file("markdown", markdown, kinds.COMPARE_MARKDOWN), inputs=(old, new, data))
    apart = {
        "old": {"label_map": old_label_map, "template": old_template, "model_url": old_model_url},
        "new": {"label_map": new_label_map, "template": new_template, "model_url": new_model_url},
    }
    settings = {side: options | {k: v for k, v in own.items() if v is not None} for side, own in apart.items()}
    reading, _ = (build(DataOptions, own) for own in settings.values())
    with no_verdict_on_error(markdown, aborted_markdown("compare")), ExitStack() as stack:
        table = read_data(data, reading)
        # Both at once, so that a wrong name for the second is not told after a scan of the first.
        named = {"old": old, "new": new}
        classifiers = [load_classifier(named[side], build(ModelOptions, own)) for side, own in settings.items()]
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out).expanduser()
        sides, awaited = [], dict[Path, Path]()
        for (name, own), classifier in zip(settings.items(), classifiers, strict=True):
            try:
                sides.append(_scan_side(name, classifier, table, Run(folder / name), own, progress))
            except WaitingForReplies as waiting:
                awaited |= waiting.files
        if awaited:
            raise WaitingForReplies(awaited)
        comparison = _compare(sides[0], sides[1], reading.seed)
        text = json.dumps(comparison.as_json(), indent=2, ensure_ascii=False, allow_nan=False)
        write_whole(folder / "comparison.json", [text, "\n"])
    if markdown:
        write_whole(markdown, [comparison_markdown(comparison)])
    if comparison.verdict == "none":
        raise TooLittleEvidence(comparison.ruling.text, comparison)
    return comparison


@dataclass(frozen=True)
class _Side:
    classifier: Classifier
    run: Run
    census: Census
    seeds: list[Seed]
    shortcuts: list[Shortcut]


def _scan_side(
    name: str, classifier: Classifier, table: Table, run: Run, options: Mapping[str, object], progress: bool
) -> _Side:
    log.info("The %s model: %s", name, classifier.name)
    try:
        search_rows(classifier, table, run.folder, options, shown=progress)
    except DataError as error:
        raise DataError(f"{name.title()}: {str(error).replace('--label-map', f'--{name}-label-map')}") from None
    with open_store(run.folder) as store:
        seeds = [case.seed for case in store.cases(Rows.ANSWERED, limit=_ROWS_FOR_CUES)]
        shortcuts = [shortcut for shortcut in read_shortcuts(store) if shortcut.confirmed]
        return _Side(classifier, run, take_census(store), seeds, shortcuts)


def _compare(old: _Side, new: _Side, run_seed: int) -> Comparison:
    both = [(result, new.census.rows[row]) for row, result in old.census.rows.items() if row in new.census.rows]
    pairs = [(a, b) for a, b in both if "duplicate" not in (a.standing, b.standing)]
    agree = _agreement(old, new)
    unlabelled = [(a, b) for a, b in pairs if not a.labelled]
    differ = sum(not agree(a.prediction, b.prediction) for a, b in unlabelled)
    seeds = [
        (a.standing == BROKEN, b.standing == BROKEN)
        for a, b in pairs
        if a.is_seed and b.is_seed and a.finished and b.finished and (a.labelled or agree(a.prediction, b.prediction))
    ]
    accuracy, failure_rate = paired_shares((a.right, b.right) for a, b in pairs if a.labelled), paired_shares(seeds)
    sides, found = {"old": old, "new": new}, gains(accuracy, failure_rate)
    return Comparison(
        old=old.classifier.name,
        new=new.classifier.name,
        accuracy=accuracy,
        failure_rate=failure_rate,
        fixed=_passed_by(new, old),
        introduced=_passed_by(old, new),
        failures={name: len(side.run.failures) for name, side in sides.items()},
        shortcuts=_shortcut_changes(old, new, run_seed),
        disagreement={"rows": len(unlabelled), "differ": differ},
        notices=[f"{name.title()}: {notice}" for name, side in sides.items() for notice in side.run.summary["notices"]],
        ruling=judge_comparison(
            {name: side.census for name, side in sides.items()},
            paired_seeds=len(seeds),
            disagreement=(differ, len(unlabelled)),
            worse=min(found.values()) < 0,
            finding=describe_gains(found),
        ),
    )


def _agreement(old: _Side, new: _Side) -> Callable[[str | None, str | None], bool]:
    """Whether two answers are the same. Labels that share no name are paired by position: a wrong guess can't pass."""
    names = _label_names(old, new) or dict(zip(old.classifier.labels, new.classifier.labels, strict=False))

    def agree(first: str | None, second: str | None) -> bool:
        if first is None or second is None:
            return first == second
        return {names.get(label, label) for label in first.split(LABEL_JOINER)} == set(second.split(LABEL_JOINER))

    return agree


def _passed_by(side: _Side, owner: _Side) -> list[Failure]:
    """The owner's failures that `side` passes. It is asked, since its own search may just not have come upon them."""
    rows, names = side.census.rows, _label_names(owner, side)
    due = [(f, case_of(f).inputs) for f in owner.run.failures if f.row in rows and rows[f.row].right]
    # With the usual expectation, the stored label is all that is needed of the original.
    texts = (text for failure, both in due for text in (both[1:] if failure.expect == SAME else both))
    answers = settle(side.classifier, answer_all(side.classifier, texts), [])
    passed = []
    for failure, (original, variant) in due:
        expect, label = read_expectation(failure.expect), str(rows[failure.row].expected)
        if answers[variant] and not violates(expect, names, label, answers.get(original), answers[variant]):
            passed.append(failure)
    return passed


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
