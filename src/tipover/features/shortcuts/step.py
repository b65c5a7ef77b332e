"""The last step of a scan: profile the failures' words, and look for shortcuts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from itertools import islice
from math import inf

from tipover.core.events import Progress
from tipover.core.meter import Meter, OutOfQueries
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
#: Under a cap, this much of what is left is allowed, since confirming comes on top.
_WITHIN_A_CAP = 0.85


def search_minutes(options: Mapping[str, object]) -> float | None:
    """The part of --max-minutes that the search may take, so that time is left for shortcuts."""
    minutes = build(SearchOptions, options).max_minutes
    return minutes / (1 + _SHARE) if minutes and is_wanted(options) else minutes


def queries_kept(options: Mapping[str, object]) -> float:
    """The part of --max-queries that the search leaves for shortcuts, if it is enough to test any."""
    kept = (build(SearchOptions, options).max_queries or 0) * _SHARE / (1 + _SHARE)
    return max(kept, (_FEWEST_QUERIES + 1) / _WITHIN_A_CAP) if kept >= _FEWEST_QUERIES and is_wanted(options) else 0


def allowance_after(searched: float, left: float, *, finished: bool = True) -> int:
    """For shortcuts; 0 if it is too little. A scan that ran out of time gets no floor, which could take far longer."""
    allowance = int(min(max(searched * _SHARE, _FEWEST_QUERIES * finished), left * _WITHIN_A_CAP))
    return allowance if allowance >= _FEWEST_QUERIES else 0


def analyse(
    store: Store,
    plan: Plan,
    toolkit: Toolkit,
    options: Mapping[str, object],
    progress: Progress,
    meter: Meter,
    *,
    finished: bool,
) -> None:
    """The result depends on what is stored alone. It replaces that of a shorter search, with its queries and time."""
    searched = store.search_queries()
    basis = {"searched": searched, "finished": finished, "wanted": is_wanted(options)}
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
    allowance, before = allowance_after(searched, meter.left, finished=finished), meter.spent
    reasons = {
        "off": not is_wanted(options),
        "too_few_rows": len(cases) < FEWEST_ROWS,
        "cut_short": not allowance_after(searched, inf, finished=finished),
        "too_few_queries": not allowance,
    }
    skipped = next((reason for reason, holds in reasons.items() if holds), None)
    try:
        shortcuts = (
            [] if skipped else find_shortcuts(cases, prober, helpers, allowance, progress, thorough=plan.thorough)
        )
    except OutOfQueries:
        shortcuts, skipped = [], "too_few_queries"
    store.replace_step(
        Spent(STEP, watch.seconds, watch.cpu_seconds),
        shortcuts=[asdict(shortcut) for shortcut in shortcuts],
        word_profile=asdict(profile),
        probing={
            # With a higher cap, it is tried again.
            "basis": None if skipped == "too_few_queries" else basis,
            "queries": round(meter.spent - before),
            "skipped": skipped,
        },
    )


def is_wanted(options: Mapping[str, object]) -> bool:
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
