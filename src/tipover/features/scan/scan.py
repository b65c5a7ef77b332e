"""The main job."""

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import suppress
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any

from tipover.core.errors import DataError, NotCachedError, RunError, TipoverError
from tipover.core.events import log, no_progress
from tipover.core.meter import Meter, OutOfQueries, metering
from tipover.core.options import build, refuse_unknown
from tipover.data.names import name_key
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.engine.driver import Driver
from tipover.engine.failures import as_failure
from tipover.engine.options import SearchOptions
from tipover.engine.results import Case
from tipover.engine.store import FILE_NAME, Rows, open_store
from tipover.features.scan.concluding import conclude
from tipover.features.scan.executing import open_executor
from tipover.features.scan.forecast import Forecast, forecast
from tipover.features.scan.labelling import Labelling
from tipover.features.scan.limits import check_relations
from tipover.features.scan.options import LABEL, LANGUAGE, SCAN_OPTIONS, DryRunOptions, LimitOptions
from tipover.features.scan.planning import make_plan, make_toolkit, missing_helpers, preset_of, with_corpus
from tipover.features.scan.remedies import try_remedies
from tipover.features.scan.requesting import hand_over
from tipover.features.scan.resuming import begin_or_resume, has_same_options
from tipover.features.scan.run import Run, write_outputs
from tipover.features.scan.terminal import show_failure
from tipover.features.shortcuts.step import analyse, queries_kept, search_minutes
from tipover.helpers.llm.batch import BatchFolder
from tipover.report.aborting import aborted_markdown, no_verdict_on_error
from tipover.report.console import err, printable, progress_bar
from tipover.report.console import out as terminal
from tipover.writing import kinds
from tipover.writing.outputs import check_outputs, named_file, run_files
from tipover.writing.whole import locked

_MOST_SLICES = 1000


def scan(
    model: object, data: object, out: str | PathLike[str] | None = None, *, progress: bool = True, **options: Any
) -> Run | Forecast:
    """Looks for edits of `data` that keep the meaning and change the answer of `model`.

    `options` are the flags of `tipover scan`, with underscores: `limit=200, preset="paper"`. Calling it again with
    the same `out` resumes. Without `out`, the run lasts as long as `Run` that is returned. A `dry_run` returns a
    `Forecast` in its place.
    """
    refuse_unknown(options, *SCAN_OPTIONS.values())
    for group in SCAN_OPTIONS.values():
        build(group, options)
    markdown = named_file("markdown", options.get("markdown") or None, kinds.SCAN_MARKDOWN)
    check_outputs(run_files(out), markdown, inputs=(model, data))
    if build(DryRunOptions, options).dry_run:
        return _dry_run(model, data, options, shown=progress)
    run = Run(tempfile.mkdtemp(prefix="tipover-") if out is None else out)
    if out is None:
        weakref.finalize(run, shutil.rmtree, run.folder, ignore_errors=True)
    with no_verdict_on_error(options.get("markdown"), aborted_markdown("scan")):
        last_error = search_rows(model, data, run.folder, options, shown=progress)
    conclude(run, options.get("markdown"), last_error)
    return run


def search_rows(model: object, data: object, folder: Path, options: Mapping[str, object], *, shown: bool) -> str:
    """Searches and writes the run's files, but draws no conclusion. Returns why the last row that erred did so."""
    table = _read(data, options)
    meter = Meter(build(SearchOptions, options).max_queries or inf)
    if begun := (folder / FILE_NAME).is_file():
        with open_store(folder, create=True) as store:
            meter.spent = store.spent()
    try:
        with metering(meter):
            return _search(model, table, folder, options, meter, shown=shown)
    except OutOfQueries:
        if not begun:
            raise
    told = f"The run has made {meter.spent:,.0f} queries, and --max-queries leaves too few to check the model again."
    with locked(folder), open_store(folder) as store:
        # A verdict must be about the model as it is now.
        if build(LimitOptions, options).limits() or not has_same_options(store, table, options):
            raise OutOfQueries(f"{told} Raise it, or choose another --out.")
        log.warning("%s These are its stored results; raise it to go on.", told)
        store.put(limits=None)
        write_outputs(store, folder)
    return ""


def _read(data: object, options: Mapping[str, object]) -> Table:
    table = data if isinstance(data, Table) else read_data(data, build(DataOptions, options))
    for line in table.description:
        log.info("%s", line)
    return table


def _dry_run(model: object, data: object, options: Mapping[str, object], *, shown: bool) -> Forecast:
    table = _read(data, options)
    _read_columns(table, build(LimitOptions, options).columns())
    found = forecast(model, table, with_corpus(options, table.excerpts))
    if shown:
        terminal.print(printable(str(found)), soft_wrap=True)
    return found


def _search(
    model: object, table: Table, folder: Path, options: Mapping[str, object], meter: Meter, *, shown: bool
) -> str:
    progress = progress_bar if shown else no_progress
    reading = build(DataOptions, options)
    limiting = build(LimitOptions, options)
    columns = _read_columns(table, limiting.columns())
    options = with_corpus(options, table.excerpts)
    toolkit = make_toolkit(options)
    toolkit.prepare_to_detect()
    plan = make_plan(model, options, toolkit, reading.seed)
    check_relations(limiting.limits(), plan)
    with open_executor(plan, model, options) as executor, locked(folder), open_store(folder, create=True) as store:
        if meter.cap < inf:
            meter.record = lambda spent: store.put(spent=spent)
            meter.record(meter.spent)
        begin_or_resume(store, table, plan, options, meter)
        store.put(about=store.get("about") | {"judged_languages": toolkit.languages})
        if not store.count(Rows.USABLE):
            raise DataError(f"{table.name} has no row with words in it. See how it is read with `tipover data`.")
        # A scan that ends in an error is held to no limit, so that its files show no verdict.
        store.put(limits=None, columns=columns, spent=meter.spent, out_of_queries=False)
        announce = _announce if shown else lambda case: None
        kept = queries_kept(options)
        driver = Driver(plan, executor, store, progress, meter, kept, search_minutes(options), announce)
        try:
            finished = driver.run(Labelling(table, plan.classifier, reading, build(SearchOptions, options), store))
            store.put(spent=meter.spent, out_of_queries=driver.out_of_queries)
            if driver.requests:
                raise hand_over(driver.requests, BatchFolder(str(toolkit.llm_options.llm_url)))
            if store.count(Rows.SEARCHED):
                analyse(store, plan, toolkit, options, progress, meter, finished=finished)
                wanted = build(SearchOptions, options).remedies
                if finished and (preset_of(options).searches if wanted is None else wanted):
                    try_remedies(store, plan.classifier, progress)
        except (TipoverError, KeyboardInterrupt) as error:
            if store.count(Rows.SEARCHED):
                with suppress(RunError):
                    store.put(spent=meter.spent)
                    write_outputs(store, folder)
            if isinstance(error, NotCachedError) and (others := missing_helpers(toolkit, told=str(error))):
                raise NotCachedError(f"{error}\nThe scan may need these too: {', '.join(others)}.") from None
            raise
        store.put(limits=limiting.limits(), spent=meter.spent)
        write_outputs(store, folder)
        return driver.last_error if store.count(Rows.ERRED) else ""


def _read_columns(table: Table, names: list[str]) -> dict[str, dict[int, str]]:
    columns = {}
    for name in names:
        # Every scan has these two, whatever the data calls them.
        if name_key(name) not in (LABEL, LANGUAGE):
            column, values = table.column(name, "--by")
            if len(set(values.values())) > _MOST_SLICES:
                raise DataError(f"{column} has over {_MOST_SLICES:,} values. Give --by a column that groups the rows.")
            columns[column] = values
    return columns


def _announce(case: Case) -> None:
    err.print("The first failure, while the search goes on:", style="dim")
    show_failure(as_failure(case, case.flips[case.reported[0]]), err)
