"""summary.json: what was tested, what was not, and what broke."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from tipover.core.intervals import ratio, share
from tipover.core.records import NO_ANSWER, Trial
from tipover.engine.results import Tally
from tipover.engine.store import Reader, Timing
from tipover.engine.verdicts import count_verdicts
from tipover.features.scan.census import BROKEN, HELD, Census, take_census
from tipover.features.scan.everyday import certainty, everyday_rate
from tipover.features.scan.limits import judge_limits
from tipover.features.scan.notices import notices
from tipover.features.scan.remedies import summarise_remedies
from tipover.features.scan.sections import measure_relations
from tipover.features.scan.slices import cut_slices, summarise_slices
from tipover.features.shortcuts.stored import summarise_probing

_NONE_BROKEN = {"failures": 0, "seeds_failed": 0}


def summarise(store: Reader, census: Census | None = None) -> dict[str, Any]:
    about, census, timings = store.get("about", {}), census or take_census(store), store.timings()
    rows, probing, limits = census.rows.values(), summarise_probing(store), store.get("limits")
    slices, labels = cut_slices(store, census), store.get("labels", {})
    seeds = [row for row in rows if row.is_seed]
    summary = {
        "format_version": store.format_version,
        "complete": census.complete,
        "verdict": judge_limits(limits, census, slices, labels, about) if limits else None,
        "rows": census.standings.total(),
        "seeds": census.seeds,
        "skipped": _largest_first(reason for reason in census.standings.elements() if reason not in (BROKEN, HELD)),
        "seeds_failed": census.standings[BROKEN],
        "failures": sum(len(row.failures) for row in rows),
        "trusted": sum(trial.judgement.trusted for row in rows for trial in row.failures),
        "no_answer": _broken_by(census, lambda trial: trial.answer.label).get(NO_ANSWER, _NONE_BROKEN),
        "review": count_verdicts(store),
        "failure_rate": share(census.standings[BROKEN], census.seeds),
        "certainty": certainty(census),
        "accuracy": share(sum(row.right for row in census.labelled), len(census.labelled)),
        "steadiness": _steadiness(census),
        "variants": sum(tally.variants for row in rows for tally in row.tallies),
        "queries": round(store.spent()),
        "cap": {"rationed": store.get("rationed", False), "reached": census.out_of_queries},
        "seconds": round(sum(timing.seconds for timing in timings.values()), 2),
        "cpu_seconds": round(sum(timing.cpu_seconds for timing in timings.values()), 2),
        "unlabelled": sum(not row.labelled for row in seeds),
        "cut": sum(row.cut for row in seeds),
        "languages": _largest_first(row.language for row in seeds),
        "stops": _largest_first(str(row.stop) for row in seeds),
        "relations": _relations(store, census, about.get("relation_of", {})),
        "slices": summarise_slices(slices),
        **measure_relations(store, census, about.get("relation_of", {})),
        "operators": {
            name: _operator(census, name, timings.get(name, Timing())) for name in about.get("operators", [])
        },
        "not_run": list(census.not_run),
        "refusals": _largest_first(reason for row in rows for reason in row.refusals),
        "shortcuts": probing,
        "remedies": summarise_remedies(store),
        "triggers": {"source": store.get("trigger_source"), "words": store.get("triggers", [])},
        "label_map": labels,
        "direction": store.get("direction", {"sources": [], "targets": []}),
        **{name: about.get(name) for name in ("data", "models", "settings", "version")},
    }
    return summary | {"notices": [*store.get("warnings", []), *notices(summary, census, about)]}


def _largest_first(names: Iterable[str]) -> dict[str, int]:
    return dict(sorted(Counter(names).items(), key=lambda item: (-item[1], item[0])))


def _broken_by(census: Census, group: Callable[[Trial], str]) -> dict[str, dict[str, Any]]:
    texts = defaultdict(list)
    for row in census.rows.values():
        for trial in row.failures:
            texts[group(trial)].append(row.text_key)
    return {name: {"failures": len(own), "seeds_failed": len(set(own))} for name, own in texts.items()}


def _relations(store: Reader, census: Census, relation_of: dict[str, str]) -> dict[str, dict[str, Any]]:
    """One that made no variant has no rate."""
    broken, tried = _broken_by(census, lambda trial: trial.relation), store.operators_with_variants()
    found: dict[str, dict[str, Any]] = {}
    for name in {*broken, *relation_of.values()}:
        operators, counts = [op for op, own in relation_of.items() if own == name], broken.get(name, _NONE_BROKEN)
        seeds = census.seeds if name in broken or tried.intersection(operators) else 0
        rates = {"failure_rate": share(counts["seeds_failed"], seeds)}
        found[name] = counts | rates | {"everyday": everyday_rate(store, census, operators)}
    return dict(sorted(found.items(), key=lambda item: (-item[1]["seeds_failed"], item[0])))


def _steadiness(census: Census) -> dict[str, Any] | None:
    found = census.steadiness
    if not found.texts:
        return None
    return {
        "steady": found.steady,
        "texts": found.texts,
        "repeats": found.repeats,
        "changed": found.changed,
        "noise": share(found.changed, found.repeats),
        "changed_in_batch": found.changed_in_batch,
        "drift": found.drift,
    }


def _operator(census: Census, name: str, timing: Timing) -> dict[str, Any]:
    by_seed = [[tally for tally in row.tallies if tally.operator == name] for row in census.rows.values()]
    by_target = defaultdict(list)
    problems: Counter[str] = Counter()
    for tally in (tally for tallies in by_seed for tally in tallies):
        problems.update(tally.problems)
        by_target[tally.target].append([tally])
    first = timing.seconds_to_first_failure
    return {
        **_rates(by_seed),
        "seeds": sum(any(tally.variants for tally in tallies) for tallies in by_seed),
        **_broken_by(census, lambda trial: trial.operator).get(name, _NONE_BROKEN),
        "seconds": round(timing.seconds, 2),
        "seconds_to_first_failure": None if first is None else round(first, 2),
        "problems": dict(sorted(problems.items())),
        "targets": {target: _rates(by_target[target]) for target in sorted(by_target) if target},
    }


def _rates(by_seed: list[list[Tally]]) -> dict[str, Any]:
    names = ("variants", "flips", "verified")
    kinds = Counter(tuple(sum(getattr(tally, name) for tally in own) for name in names) for own in by_seed)
    totals = {name: sum(kind[i] * seeds for kind, seeds in kinds.items()) for i, name in enumerate(names)}
    return totals | {
        "success_before_gate": ratio([(flips, variants, n) for (variants, flips, _), n in kinds.items()]),
        "success_after_gate": ratio([(verified, variants, n) for (variants, _, verified), n in kinds.items()]),
    }
