"""What stands beside the worst case: how often a random edit changes the answer, and how sure the broken ones were."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import exp, log
from statistics import fmean, median
from typing import Any

from tipover.core.intervals import mean_share, share
from tipover.core.sections import Section
from tipover.data.source import counted
from tipover.engine.everyday import CHANGED, HELD, REFUSED, read_outcomes
from tipover.engine.store import Reader
from tipover.engine.verdicts import read_verdicts
from tipover.features.scan.census import BROKEN, Census, RowResult
from tipover.report.figures import percent

#: An answer is sure if it is so many times as likely as the next: never fewer, and never more is asked.
_LEAST_ODDS, _MOST_ODDS = 1.5, 9.0


def everyday_rate(store: Reader, census: Census, operators: Iterable[str]) -> dict[str, Any]:
    """Each seed weighs the same."""
    shares, totals = everyday_shares(store, census, operators)
    figures = {"seeds": len(shares), "variants": totals[CHANGED] + totals[HELD]}
    return mean_share(list(shares.values())) | figures | {k: totals[k] for k in (CHANGED, REFUSED)}


def everyday_shares(store: Reader, census: Census, operators: Iterable[str]) -> tuple[dict[int, float], Counter[str]]:
    """By row, where each operator weighs the same; and all outcomes. A refused flip speaks for nothing."""
    rejected = {(CHANGED, key) for key, verdict in read_verdicts(store).items() if verdict == "rejected"}
    by_seed, totals = defaultdict(list), Counter[str]()
    for operator in operators:
        for row, outcomes in read_outcomes(store, operator):
            if census.rows[row].is_seed:
                counts = Counter(REFUSED if tags in rejected else tags[0] for tags in outcomes)
                totals += counts
                if asked := counts[CHANGED] + counts[HELD]:
                    by_seed[row].append(counts[CHANGED] / asked)
    return {row: fmean(own) for row, own in by_seed.items()}, totals


def certainty(census: Census) -> dict[str, Any] | None:
    """The seeds in two parts, by how far their answer led the next. None if the model gives labels only.

    The lead that counts as sure is half the typical one, since probabilities over many classes, or of a linear model,
    are flat throughout.
    """
    seeds = [row for row in census.rows.values() if row.is_seed]
    as_odds = any(row.confidence is not None for row in seeds)
    if not as_odds and len({row.margin for row in seeds}) < 2:
        return None
    margin = median(row.margin for row in seeds) / 2
    odds = max(_LEAST_ODDS, round(2 * exp(min(margin, log(_MOST_ODDS)))) / 2) if as_odds else None
    margin = log(odds) if odds else margin
    return {
        "margin": margin,
        "odds": odds,
        "sure": _figures([row for row in seeds if row.margin >= margin]),
        "boundary": _figures([row for row in seeds if row.margin < margin]),
    }


def _figures(seeds: list[RowResult]) -> dict[str, Any]:
    broken = sum(row.standing == BROKEN for row in seeds)
    return {"seeds": len(seeds), "seeds_failed": broken, "failure_rate": share(broken, len(seeds))}


def everyday_rates(summary: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Of the relations that have one. The most surely high come first, so that a thin sample does not lead."""
    rates = {name: own["everyday"] for name, own in summary["relations"].items() if own["everyday"]["seeds"]}
    return dict(sorted(rates.items(), key=lambda item: (-item[1]["ci"][0], -item[1]["seeds"])))


def everyday_section(summary: Mapping[str, Any]) -> Section | None:
    if not everyday_rates(summary):
        return None
    rows = [
        [name, f"{own['seeds_failed']:,} ({percent(own['failure_rate']['rate'])})", *_cells(own["everyday"])]
        for name, own in summary["relations"].items()
        if own["failure_rate"]["ci"]
    ]
    return Section(
        "Worst case and everyday",
        note="The worst case counts the seeds that a search can break. The everyday rate is how often one edit of that "
        "kind, made at random, changes the answer. It is drawn on texts that the edit suits.",
        columns=("relation", "worst case", "everyday", "95% interval", "drawn on"),
        rows=rows,
        brief=len(rows),
    )


def _cells(rate: Mapping[str, Any]) -> list[str]:
    if not rate["seeds"]:
        return ["–", "–", "no seed"]
    interval = " to ".join(percent(end, 1) for end in rate["ci"])
    return [percent(rate["rate"], 1), interval, counted(rate["seeds"], "seed")]


def about_everyday(summary: Mapping[str, Any]) -> str:
    if not (rates := everyday_rates(summary)):
        return ""
    name, rate = next(iter(rates.items()))
    if not rate["changed"]:
        return f"Everyday: none of {sum(own['variants'] for own in rates.values()):,} random edits changed the answer."
    low, high = map(percent, rate["ci"])
    return f"Everyday: one random “{name}” edit changes {percent(rate['rate'])} of answers ({low} to {high})."


def about_certainty(summary: Mapping[str, Any]) -> str:
    if not (broken := summary["seeds_failed"]):
        return ""
    if not (found := summary["certainty"]):
        return "The model gives no scores, so sure answers can't be told from close calls."
    sure = found["sure"]["seeds_failed"]
    lead = f"at least {found['odds']:g} times as likely as the next" if found["odds"] else "well ahead of the next"
    close = f"{broken - sure:,} {'was a close call' if broken - sure == 1 else 'were close calls'}"
    return f"Of the {broken:,} that break, {sure:,} had a sure answer ({lead}) and {close}."
