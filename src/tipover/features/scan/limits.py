"""Holding a scan to --max-failure-rate: as a whole, by relation and by slice."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from tipover.core.options import unknown_name
from tipover.data.cells import label_key
from tipover.data.names import name_key
from tipover.data.source import listing
from tipover.engine.plan import Plan
from tipover.features.scan.census import BROKEN, HELD, Census, RowResult
from tipover.features.scan.evidence import Ruling, judge_scan
from tipover.features.scan.options import LABEL, WHOLE
from tipover.features.scan.slices import Slices


def check_relations(limits: Mapping[str, float], plan: Plan) -> None:
    """A limit on a relation that does not run could never be exceeded."""
    running = {relation.name for relation in plan.relations.values()}
    for scope in limits:
        if scope != WHOLE and ":" not in scope and scope not in running:
            raise unknown_name("relation in this scan called", scope, running)


def judge_limits(
    limits: Mapping[str, float], census: Census, slices: Slices, labels: Mapping[str, str], about: Mapping[str, Any]
) -> dict[str, Any]:
    """summary.json's `verdict`. One limit that is exceeded fails the scan, and a pass takes them all."""
    rulings = {}
    for scope, limit in limits.items():
        if scope == WHOLE:
            rulings[scope] = judge_scan(census, limit)
        elif ":" in scope:
            rulings[scope] = _judge_slice(scope, limit, census, slices, labels)
        else:
            rulings[scope] = _judge_relation(scope, limit, census, about["relation_of"])
    outcome = min((ruling.outcome for ruling in rulings.values()), key=["failed", "none", "passed"].index)
    deciding = [ruling for ruling in rulings.values() if ruling.outcome == outcome]
    doubts = dict.fromkeys(doubt for ruling in deciding for doubt in ruling.doubts)
    overall = Ruling(outcome, " ".join(ruling.statement for ruling in deciding), tuple(doubts))
    parts = {scope: {"limit": limits[scope], **asdict(own)} for scope, own in rulings.items() if scope != WHOLE}
    return {"limit": limits.get(WHOLE), **asdict(overall)} | ({"parts": parts} if parts else {})


def _judge_relation(name: str, limit: float, census: Census, relation_of: Mapping[str, str]) -> Ruling:
    """Its rate is of all seeds, as in the summary. Its evidence is the seeds on which it had a variant."""

    def alone(row: RowResult) -> RowResult:
        broken = any(trial.relation == name for trial in row.failures)
        return replace(row, standing=BROKEN if broken else HELD) if row.is_seed else row

    rows = {number: alone(row) for number, row in census.rows.items()}
    tested = sum(
        row.standing == BROKEN or any(relation_of[t.operator] == name and t.variants > t.flips for t in row.tallies)
        for row in rows.values()
        if row.is_seed
    )
    return judge_scan(census, limit, _part(census, rows), f" of {name}", tested)


def _judge_slice(scope: str, limit: float, census: Census, slices: Slices, labels: Mapping[str, str]) -> Ruling:
    column, _, value = scope.partition(":")
    column = {name_key(name): name for name in slices}.get(name_key(column), column)
    parts = slices.get(column, {})
    spellings = {label_key(theirs): ours for theirs, ours in labels.items() if column == LABEL}
    spellings |= {label_key(name): name for name in parts}
    if (name := value if value in parts else spellings.get(label_key(value))) not in parts:
        doubt = f"No row that was searched has the {column} {value}. They have: {listing(parts)}."
        return Ruling("none", f"The limit for {scope} can't be checked.", (doubt,))
    return judge_scan(census, limit, _part(census, parts[name]), f" of {column} {name}")


def _part(census: Census, rows: dict[int, RowResult]) -> Census:
    """Any row that the search has not come to might belong to it."""
    waiting = census.standings["not_reached"] - sum(row.standing == "not_reached" for row in census.rows.values())
    standings = Counter(row.standing for row in rows.values()) + Counter(not_reached=waiting)
    return replace(census, rows=rows, standings=standings)
