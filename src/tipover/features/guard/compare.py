"""Two models on the same seeds, with the same search."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tipover.core.classifier import Classifier
from tipover.core.errors import DataError, TooLittleEvidence, WaitingForReplies
from tipover.core.events import log
from tipover.core.options import build, refuse_unknown
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.engine.store import FILE_NAME, open_store
from tipover.features.guard.comparison import Comparison
from tipover.features.guard.comparison_text import comparison_markdown
from tipover.features.guard.crossing import retry_failures, shortcut_changes
from tipover.features.guard.mistakes import mistaken_rows
from tipover.features.guard.page.comparison import PAGE_FILE, aborted_page, write_comparison_page
from tipover.features.guard.pairing import pair_runs
from tipover.features.guard.sides import Side, read_side
from tipover.features.guard.stored import COMPARISON_FILE, write_comparison
from tipover.features.scan.options import INNER_SCAN_OPTIONS
from tipover.features.scan.planning import preset_of
from tipover.features.scan.scan import search_rows
from tipover.helpers.sharing import sharing_helpers
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.report.aborting import aborted_markdown, no_verdict_on_error
from tipover.writing import kinds
from tipover.writing.outputs import PathName, check_outputs, files_in, named_file, run_files
from tipover.writing.whole import write_whole


def compare(
    old: object,
    new: object,
    data: object,
    out: PathName | None = None,
    *,
    markdown: PathName | None = None,
    by: Sequence[str] | str = (),
    thorough: bool = False,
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

    Only what the verdict needs is searched, unless it is to be `thorough`. `by` names columns to give figures by.
    `out` gets report.html, comparison.json and both runs, as old/ and new/. Calling it again with that `out` resumes.
    Where there can be no verdict it raises TooLittleEvidence, whose `result` is the comparison.
    """
    refuse_unknown(options, *INNER_SCAN_OPTIONS.values())
    for group in INNER_SCAN_OPTIONS.values():
        build(group, options)
    own_files = files_in(out, {COMPARISON_FILE: kinds.COMPARISON, PAGE_FILE: kinds.COMPARISON_PAGE})
    kept = [*run_files(out, "old"), *run_files(out, "new"), *own_files]
    check_outputs(kept, named_file("markdown", markdown, kinds.COMPARE_MARKDOWN), inputs=(old, new, data))
    apart = {
        "old": {"label_map": old_label_map, "template": old_template, "model_url": old_model_url},
        "new": {"label_map": new_label_map, "template": new_template, "model_url": new_model_url},
    }
    settings = {side: options | {k: v for k, v in own.items() if v is not None} for side, own in apart.items()}
    reading, _ = (build(DataOptions, own) for own in settings.values())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out).expanduser()
        page = folder / PAGE_FILE
        stack.enter_context(no_verdict_on_error(markdown, aborted_markdown("compare")))
        stack.enter_context(no_verdict_on_error(page if page.is_file() else None, aborted_page))
        table = read_data(data, reading)
        # Both at once, so that a wrong name for the second is not told after a scan of the first.
        named = {"old": old, "new": new}
        classifiers = {side: load_classifier(named[side], build(ModelOptions, own)) for side, own in settings.items()}
        thorough = thorough or _was_thorough(folder) or not preset_of(options).searches
        for side, other in (("old", "new"), ("new", "old")):
            settings[side] |= {"by": by, "thorough": thorough}
            if not thorough and options.get("remedies") is None:
                settings[side]["remedies"] = False
            # Asking about every row at once is outside any cap, and would not be spread over a cluster.
            if not thorough and all(options.get(name) is None for name in ("max_queries", "max_minutes", "ray")):
                settings[side]["unpaired"] = mistaken_rows(
                    classifiers[other], table, build(DataOptions, settings[other])
                )
        before, after = _scan_both(classifiers, table, folder, settings, progress)
        retries = {
            "old": retry_failures(before, after, classifiers["new"]),
            "new": retry_failures(after, before, classifiers["old"]),
        }
        comparison = pair_runs(before, after, retries, shortcut_changes(before, after, classifiers))
        write_comparison(folder, comparison)
        if out is not None:
            write_comparison_page(folder, comparison)
    if markdown:
        write_whole(markdown, [comparison_markdown(comparison, out)])
    if comparison.verdict == "none":
        raise TooLittleEvidence(comparison.ruling.text, comparison)
    return comparison


def _was_thorough(folder: Path) -> bool:
    """Runs that were begun as whole scans go on as such, and the other side is given the same."""
    found = []
    for run in (folder / "old", folder / "new"):
        if (run / FILE_NAME).is_file():
            with open_store(run, create=True) as store:
                found += [
                    identity["settings"].get("thorough", True) for identity in [store.get("identity")] if identity
                ]
    return bool(found) and all(found)


def _scan_both(
    classifiers: Mapping[str, Classifier],
    table: Table,
    folder: Path,
    settings: Mapping[str, Mapping[str, object]],
    progress: bool,
) -> list[Side]:
    awaited = dict[Path, Path]()
    with sharing_helpers():
        for name, classifier in classifiers.items():
            log.info("The %s model: %s", name, classifier.name)
            try:
                search_rows(classifier, table, folder / name, settings[name], shown=progress)
            except WaitingForReplies as waiting:
                awaited |= waiting.files
            except DataError as error:
                told = str(error).replace("--label-map", f"--{name}-label-map")
                raise DataError(f"{name.title()}: {told}") from None
    if awaited:
        raise WaitingForReplies(awaited)
    return [read_side(folder / name, classifier.labels) for name, classifier in classifiers.items()]
