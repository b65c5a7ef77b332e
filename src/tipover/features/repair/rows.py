"""The rows of a repair: which are trained on, which judge it, and the extra ones of each round."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from math import ceil

from tipover.core.classifier import Classifier
from tipover.core.errors import DataError
from tipover.core.events import Progress, log
from tipover.core.hashing import stable_hash, stable_random
from tipover.core.options import build
from tipover.core.records import ModelInput, Seed
from tipover.core.words import has_words
from tipover.data.options import DataOptions
from tipover.data.table import Table, read_data
from tipover.engine.plan import Plan
from tipover.engine.primer import read_primer
from tipover.engine.store import Rows, open_store
from tipover.features.repair.drills import Drills, Material
from tipover.features.repair.extra_rows import ExtraRow, counterexamples, failure_rows, may_be_unlearnt
from tipover.features.repair.options import RepairOptions
from tipover.features.repair.practice import Practice
from tipover.features.scan.planning import make_plan, make_toolkit, with_corpus
from tipover.features.scan.run import Run
from tipover.features.shortcuts.records import Shortcut
from tipover.features.shortcuts.search import MOST_ROWS
from tipover.features.shortcuts.stored import read_shortcuts
from tipover.features.train.splitting import text_key

_DEV_ROWS, _DEV_SHARE = 1000, 0.2
_MOST_VARIANTS_A_ROW = 4
_VARIANTS_A_DRILL_STEP = 8
_MOST_ROWS_TO_DRILL = 20_000
_CHUNK_ROWS = 64
_COUNTEREXAMPLES_A_CUE = 200
_MOST_CUES = 10
# Failures are few, and are the very mistakes to unlearn.
_FAILURE_WEIGHT = 3


@dataclass(frozen=True)
class RepairRows:
    """Labelled rows, in a seeded order. No text of `train` is in `dev`."""

    table: Table
    train: list[Seed]
    dev_table: Table
    dev: list[Seed]

    def for_round(self, number: int, count: int) -> list[Seed]:
        """All the training rows, beginning after the `count` that each earlier round began with."""
        start = (number - 1) * count % len(self.train)
        return self.train[start:] + self.train[:start]


def divide_rows(table: Table, reading: DataOptions, dev_data: object, *, judged: bool) -> RepairRows:
    """Rows are set aside only if there will be rounds to judge, and no `dev_data` is given."""
    rows, dev_table = _labelled(table, reading.seed), table
    if dev_data is None:
        distinct = list({text_key(row): row for row in rows}.values())
        dev = distinct[: max(1, min(_DEV_ROWS, round(_DEV_SHARE * len(distinct))))] if judged else []
    else:
        dev_table = read_data(dev_data, replace(reading, limit=None, split=None))
        dev = _labelled(dev_table, reading.seed)
    taken = set(map(text_key, dev))
    if not (train := [row for row in rows if text_key(row) not in taken]):
        raise DataError("No row is left to train on, as the dev rows never are. Give more rows, or another --dev.")
    if dev_data is not None and len(train) < len(rows):
        log.warning("Training rows left out because their text is among the dev rows: %d.", len(rows) - len(train))
    return RepairRows(table, train, dev_table, dev[:_DEV_ROWS])


def _labelled(table: Table, run_seed: int) -> list[Seed]:
    rows = [row for row in table.rows() if isinstance(row, Seed) and row.label is not None and has_words(row.text)]
    if not rows:
        raise DataError(f"A repair needs labelled rows, and {table.name} has none. Name the column with --label.")
    return sorted(rows, key=lambda row: stable_hash(run_seed, "repair", text_key(row)))


def suspect_shortcuts(run: Run) -> list[Shortcut]:
    with open_store(run.folder) as store:
        cases = list(store.cases(Rows.ANSWERED, limit=MOST_ROWS))
        return [shortcut for shortcut in read_shortcuts(store) if may_be_unlearnt(shortcut, cases)][:_MOST_CUES]


def as_model_labels(seeds: Sequence[Seed], run: Run) -> list[Seed]:
    names = run.summary["label_map"]
    return [replace(seed, label=names[seed.label]) for seed in seeds]


def make_extra_rows(
    classifier: Classifier, run: Run, rows: RepairRows, number: int, options: Mapping[str, object], progress: Progress
) -> list[ExtraRow]:
    """From `run`, a scan of some training rows. Each text comes once, and none is a text of the dev rows."""
    seeds = as_model_labels(rows.for_round(number, build(RepairOptions, options).variants), run)
    with open_store(run.folder) as store:
        extra = list(failure_rows(store))
    for shortcut in suspect_shortcuts(run):
        drawn = stable_random(number, shortcut.cue).sample(seeds, min(len(seeds), 20 * _COUNTEREXAMPLES_A_CUE))
        extra += counterexamples(shortcut.as_cue(), drawn, classifier.visible_lengths(drawn), _COUNTEREXAMPLES_A_CUE)
    extra += _variants(_plan(classifier, rows.table, options), rows.table, seeds, run, number, options, progress)
    by_row, judged = {seed.row: seed for seed in seeds}, set(map(text_key, rows.dev))
    kept: dict[object, ExtraRow] = {}
    for row in extra:
        if text_key(replace(by_row[row.row], text=row.text)) not in judged:
            kept.setdefault(by_row[row.row].model_input(row.text), row)
    return list(kept.values())


def _variant_count(options: RepairOptions, rows: int) -> int:
    return min(options.variants, _MOST_VARIANTS_A_ROW * rows)


def drill_steps(options: RepairOptions, rows: RepairRows) -> int:
    if options.drill_steps is not None:
        return options.drill_steps
    return _variant_count(options, len(rows.train)) // _VARIANTS_A_DRILL_STEP


def make_drills(classifier: Classifier, rows: RepairRows, options: Mapping[str, object]) -> Drills:
    """They keep to the relations that are scanned, and to what `--protect` leaves free."""
    plan = _plan(classifier, rows.table, options)
    seeds = rows.train[:_MOST_ROWS_TO_DRILL]
    texts = (seed.text[:visible] for seed, visible in zip(seeds, classifier.visible_lengths(seeds), strict=True))
    material = []
    for seed, text in zip(seeds, texts, strict=True):
        language = plan.language_pack(plan.detect_language(text, rows.table.language_of(seed.row)))
        material.append(Material(text, str(seed.label), language, plan.protected_spans(seed.text)))
    return Drills(material, {plan.relations[op.name].name for op in plan.operators if op.swaps_words})


def _plan(classifier: Classifier, table: Table, options: Mapping[str, object]) -> Plan:
    toolkit = make_toolkit(with_corpus(options, table.excerpts))
    return make_plan(classifier, options, toolkit, build(DataOptions, options).seed)


def _variants(
    plan: Plan,
    table: Table,
    seeds: list[Seed],
    run: Run,
    number: int,
    options: Mapping[str, object],
    progress: Progress,
) -> Iterator[ExtraRow]:
    run_seed = build(DataOptions, options).seed
    total = _variant_count(build(RepairOptions, options), len(seeds))
    breaks = {name: counts["seeds_failed"] for name, counts in run.summary["operators"].items()}
    with open_store(run.folder) as store:
        practice = Practice(plan, read_primer(store), breaks, table.language_of)
    with progress("hard variants", total) as advance:
        for lap, done in enumerate(range(0, total, len(seeds))):
            due, salt = seeds[: total - done], int(stable_hash(run_seed, number, lap), 16)
            for start in range(0, len(due), _CHUNK_ROWS):
                chunk = due[start : start + _CHUNK_ROWS]
                yield from (
                    ExtraRow(row, text, "variant") for row, text in sorted(practice.variants(chunk, salt).items())
                )
                advance(len(chunk), "")


def mix(extra: Sequence[ExtraRow], seeds: Sequence[Seed], run_seed: int) -> list[tuple[ModelInput, str]]:
    """The extra rows with half as many of the original `seeds`, whose labels are the model's, to hold it in place."""
    by_row = {seed.row: seed for seed in seeds}
    weighted = [row for row in extra for _ in range(_FAILURE_WEIGHT if row.source == "failure" else 1)]
    shuffled = stable_random(run_seed, "mix").sample(seeds, len(seeds))
    originals = [(seed, seed.text) for seed in islice(cycle(shuffled), ceil(len(weighted) / 2))]
    edited = [(by_row[row.row], row.text) for row in weighted]
    return [(seed.model_input(text), str(seed.label)) for seed, text in edited + originals]
