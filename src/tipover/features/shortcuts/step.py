"""The last step of a scan: profile the failures' words, and look for shortcuts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from itertools import islice

from tipover.core.events import Progress
from tipover.core.options import build
from tipover.core.records import SAME
from tipover.engine.failures import as_failure
from tipover.engine.options import SearchOptions
from tipover.engine.plan import Plan
from tipover.engine.results import Spent
from tipover.engine.store import Rows, Store
from tipover.features.shortcuts.helpers import Helpers
from tipover.features.shortcuts.probe import Prober
from tipover.features.shortcuts.profile import profile_words
from tipover.features.shortcuts.search import FEWEST_ROWS, MOST_ROWS, find_shortcuts
from tipover.features.shortcuts.stored import STEP
from tipover.helpers.toolkit import Toolkit
from tipover.relations.options import GateOptions
from tipover.relations.presets import PRESETS, Preset
from tipover.runtime.clock import Stopwatch

#: Of the search's queries. With those that confirm moved answers, this stays under a fifth of the whole.
_SHARE = 1 / 6
_FEWEST_QUERIES = 600


def search_minutes(options: Mapping[str, object]) -> float | None:
    """The part of --max-minutes that the search may take, so that time is left for shortcuts."""
    minutes = build(SearchOptions, options).max_minutes
    return minutes / (1 + _SHARE) if minutes and _wanted(options) else minutes


def analyse(
    store: Store, plan: Plan, toolkit: Toolkit, options: Mapping[str, object], progress: Progress, *, finished: bool
) -> None:
    """The result depends on what is stored alone. It replaces that of a shorter search, with its queries and time."""
    searched = store.search_queries()
    basis = {"searched": searched, "finished": finished, "wanted": _wanted(options)}
    if store.get("probing", {}).get("basis") in (basis, basis | {"wanted": True}):
        return
    watch = Stopwatch()
    distinct = {case.seed.model_input(): case for case in store.cases(Rows.ANSWERED, limit=4 * MOST_ROWS)}
    cases = list(islice(distinct.values(), MOST_ROWS))
    language = Counter(case.language for case in cases).most_common(1)[0][0]
    helpers = _helpers(plan, toolkit, options, language)
    prober = Prober(plan.classifier, plan.run_seed, language, cases)
    flips = ((case, trial) for case, trial in store.reported() if trial.expect == SAME)
    failures = ((as_failure(case, trial), toolkit.pack(case.language)) for case, trial in flips)
    profile = profile_words(failures, helpers, {own.name for own in plan.relations.values() if own.adds_words})
    # A scan that ran out of time gets no floor, which could take far longer than it was given.
    allowance = max(int(searched * _SHARE), _FEWEST_QUERIES * finished)
    reasons = {
        "off": not _wanted(options),
        "too_few_rows": len(cases) < FEWEST_ROWS,
        "cut_short": allowance < _FEWEST_QUERIES,
    }
    skipped = next((reason for reason, holds in reasons.items() if holds), None)
    shortcuts = [] if skipped else find_shortcuts(cases, prober, helpers, allowance, progress)
    store.replace_step(
        Spent(STEP, watch.seconds, watch.cpu_seconds),
        shortcuts=[asdict(shortcut) for shortcut in shortcuts],
        word_profile=asdict(profile),
        probing={"basis": basis, "queries": prober.queries, "skipped": skipped},
    )


def _wanted(options: Mapping[str, object]) -> bool:
    chosen = build(SearchOptions, options).shortcuts
    return _preset(options).seeks_shortcuts if chosen is None else chosen


def _helpers(plan: Plan, toolkit: Toolkit, options: Mapping[str, object], language: str) -> Helpers:
    """Only models that these operators need anyway. In other languages, where no rule knows a word, the encoder too."""
    lent = {
        name
        for operator in plan.operators
        if not (relation := plan.relations[operator.name]).skips_gate
        for name in relation.lends
        if plan.suits(operator, language) or (name == "embeddings" and language in toolkit.languages)
    }
    lent -= set(_preset(options).spares)
    return Helpers(
        find_names=(lambda texts: toolkit.names.find(texts)) if "names" in lent else None,
        embed=(lambda texts: toolkit.encoder.embed(texts)) if "embeddings" in lent else None,
        languages=toolkit.languages,
    )


def _preset(options: Mapping[str, object]) -> Preset:
    return PRESETS[build(GateOptions, options).preset]
