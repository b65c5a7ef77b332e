"""The rows of a repair: which are trained on, which judge it, and the extra ones of each round."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice
from math import ceil, inf
from statistics import fmean

from tipover.core.answers import ask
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
from tipover.features.repair.drills import Drills, Material, telling_in
from tipover.features.repair.extra_rows import ExtraRow, counterexamples, failure_rows, may_be_unlearnt
from tipover.features.repair.options import DRILL_STEPS, VARIANT_TOKENS, RepairOptions
from tipover.features.repair.practice import Practice, Weaknesses
from tipover.features.scan.planning import make_plan, make_toolkit, with_corpus
from tipover.features.scan.run import Run
from tipover.features.shortcuts.records import Shortcut
from tipover.features.shortcuts.search import MOST_ROWS
from tipover.features.shortcuts.stored import read_shortcuts
from tipover.features.train.splitting import text_key

_DEV_ROWS, _DEV_SHARE = 1000, 0.2
_MOST_VARIANTS_A_ROW, _FEWEST_VARIANTS, _MOST_VARIANTS = 4, 300, 4000
_VARIANTS_A_DRILL_STEP = 4
_MOST_ROWS_TO_READ, _ROWS_TO_MEASURE = 20_000, 256
#: With fewer, chance moves the difference between two accuracies by more than a point.
_ENOUGH_DEV_ROWS = 400
_CHUNK_ROWS = 64
_COUNTEREXAMPLES_A_CUE = 200
_MOST_CUES = 10
# Failures are few, and are the very mistakes to unlearn.
_FAILURE_WEIGHT = 3
_ROWS_ASKED_A_VARIANT, _ROWS_ASKED_AN_ORIGINAL = 2, 4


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
    if judged and len(dev) < _ENOUGH_DEV_ROWS:
        log.warning(
            "%d dev rows show only a large change in accuracy. Give --dev %d or more.", len(dev), _ENOUGH_DEV_ROWS
        )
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
    plan: Plan, run: Run, rows: RepairRows, number: int, wanted: int | None, progress: Progress
) -> list[ExtraRow]:
    """By the plan's operators, after `run`, a scan of some training rows. No text is a repeat or a dev row's."""
    classifier, count = plan.classifier, _variant_count(plan.classifier, rows, wanted)
    seeds = as_model_labels(rows.for_round(number, count), run)
    with open_store(run.folder) as store:
        extra = list(failure_rows(store, {operator.name for operator in plan.operators}))
    for shortcut in suspect_shortcuts(run):
        drawn = stable_random(number, shortcut.cue).sample(seeds, min(len(seeds), 20 * _COUNTEREXAMPLES_A_CUE))
        extra += counterexamples(shortcut.as_cue(), drawn, classifier.visible_lengths(drawn), _COUNTEREXAMPLES_A_CUE)
    extra += _variants(plan, rows, seeds, run, number, count, progress)
    by_row, judged = {seed.row: seed for seed in seeds}, set(map(text_key, rows.dev))
    kept: dict[object, ExtraRow] = {}
    for row in extra:
        if text_key(replace(by_row[row.row], text=row.text)) not in judged:
            kept.setdefault(by_row[row.row].model_input(row.text), row)
    return list(kept.values())


def _variant_count(classifier: Classifier, rows: RepairRows, wanted: int | None) -> int:
    if wanted is None:
        tokens = fmean(classifier.token_counts(rows.train[:_ROWS_TO_MEASURE]))
        wanted = min(max(_FEWEST_VARIANTS, round(VARIANT_TOKENS / max(1, tokens))), _MOST_VARIANTS)
    return min(wanted, _MOST_VARIANTS_A_ROW * len(rows.train))


def drill_steps(options: RepairOptions, rows: RepairRows) -> int:
    if options.drill_steps is not None:
        return options.drill_steps
    wanted = _MOST_VARIANTS if options.variants is None else options.variants
    variants = min(wanted, _MOST_VARIANTS_A_ROW * len(rows.train))
    return min(DRILL_STEPS, variants // _VARIANTS_A_DRILL_STEP)


def make_drills(plan: Plan, rows: RepairRows) -> Drills:
    """They keep to the relations that are scanned, and to what `--protect` leaves free."""
    relations = {plan.relations[op.name].name for op in plan.operators if op.swaps_words or op.superficial}
    return Drills(_material(plan, rows), relations)


def _material(plan: Plan, rows: RepairRows) -> list[Material]:
    seeds, material = rows.train[:_MOST_ROWS_TO_READ], []
    for seed, visible in zip(seeds, plan.classifier.visible_lengths(seeds), strict=True):
        text = seed.text[:visible]
        language = plan.language_pack(plan.detect_language(text, rows.table.language_of(seed.row)))
        material.append(Material(text, str(seed.label), language, plan.protected_spans(seed.text)))
    return material


def plan_for(classifier: Classifier, table: Table, options: Mapping[str, object]) -> Plan:
    toolkit = make_toolkit(with_corpus(options, table.excerpts))
    return make_plan(classifier, options, toolkit, build(DataOptions, options).seed)


def _variants(
    plan: Plan, rows: RepairRows, seeds: list[Seed], run: Run, number: int, total: int, progress: Progress
) -> Iterator[ExtraRow]:
    weaknesses = Weaknesses(
        breaks={name: counts["seeds_failed"] for name, counts in run.summary["operators"].items()},
        groups=[name for name, group in (run.summary.get("groups") or {}).items() if group["stands_out"]],
    )
    with open_store(run.folder) as store:
        primer = read_primer(store)
    practice = Practice(plan, primer, weaknesses, telling_in(_material(plan, rows)), rows.table.language_of)
    seeds = _least_sure(plan.classifier, seeds, total)
    with progress("hard variants", total) as advance:
        for lap, done in enumerate(range(0, total, len(seeds))):
            due, salt = seeds[: total - done], int(stable_hash(plan.run_seed, number, lap), 16)
            for start in range(0, len(due), _CHUNK_ROWS):
                chunk = due[start : start + _CHUNK_ROWS]
                yield from (
                    ExtraRow(row, text, "variant") for row, text in sorted(practice.variants(chunk, salt).items())
                )
                advance(len(chunk), "")


def _least_sure(classifier: Classifier, seeds: list[Seed], count: int) -> list[Seed]:
    """A row that the model is very sure of stays right under most edits, and so teaches nothing.

    Each label keeps its share of the rows, or an edit would become a sign of the label that the model is less sure of.
    """
    if not 0 < count < len(seeds):
        return seeds
    asked = seeds[: _ROWS_ASKED_A_VARIANT * count]
    answers = ask(classifier, [seed.model_input() for seed in asked])
    margins = {seed.row: own.margin for seed, own in zip(asked, answers, strict=True) if own.label == seed.label}
    by_label = defaultdict(list)
    for seed in sorted(asked, key=lambda seed: margins.get(seed.row, inf)):
        by_label[seed.label].append(seed)
    places = {seed.row: rank / len(own) for own in by_label.values() for rank, seed in enumerate(own)}
    return sorted(asked, key=lambda seed: places[seed.row])[:count]


def mix(
    extra: Sequence[ExtraRow], seeds: Sequence[Seed], classifier: Classifier, run_seed: int
) -> list[tuple[ModelInput, str]]:
    """The extra rows with half as many of the original `seeds`, whose labels are the model's, to hold it in place.

    Up to half of those are rows that the model gets wrong, as no extra row is. They win back what the drill cost.
    """
    by_row = {seed.row: seed for seed in seeds}
    weighted = [row for row in extra for _ in range(_FAILURE_WEIGHT if row.source == "failure" else 1)]
    shuffled, count = stable_random(run_seed, "mix").sample(seeds, len(seeds)), ceil(len(weighted) / 2)
    asked = shuffled[: _ROWS_ASKED_AN_ORIGINAL * count]
    answers = classifier.answer([seed.model_input() for seed in asked])
    wrong = [seed for seed, answer in zip(asked, answers, strict=True) if answer.label != seed.label]
    originals = islice(chain(wrong[: count // 2], cycle(reversed(shuffled))), count)
    edited = [(by_row[row.row].model_input(row.text), str(by_row[row.row].label)) for row in weighted]
    return edited + [(seed.model_input(), str(seed.label)) for seed in originals]
