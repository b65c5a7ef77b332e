"""From two runs to a comparison, row by row. It asks no model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tipover.core.records import NO_ANSWER, Answer, Failure
from tipover.engine.store import Reader, open_store
from tipover.features.guard.comparison import ChangedRow, Comparison, ShortcutChange, describe_gains, gains
from tipover.features.guard.crossing import Retry
from tipover.features.guard.paired import allow_for_many, paired_means, paired_shares
from tipover.features.guard.sides import Side, common_rows, disputed_rows
from tipover.features.scan.census import BROKEN, RowResult
from tipover.features.scan.evidence import judge_comparison
from tipover.features.scan.notices import NOT_THOROUGH
from tipover.features.scan.options import LABEL

#: An everyday rate of fewer says nothing, as no difference could be told from chance.
_FEWEST_SEEDS = 6

#: By row: whether something holds for the old model, and for the new one.
Pairs = dict[int, tuple[bool, bool]]


def pair_runs(
    old: Side, new: Side, retries: Mapping[str, Sequence[Retry]], shortcuts: list[ShortcutChange]
) -> Comparison:
    """`retries` are by the side that found the failures."""
    sides, pairs, disputed = {"old": old, "new": new}, common_rows(old, new), disputed_rows(old, new)
    unlabelled = sum(not a.labelled for a, _ in pairs.values())
    right = {row: (a.right, b.right) for row, (a, b) in pairs.items() if a.labelled}
    by_old, by_new = _broken_too(retries["old"], new), _broken_too(retries["new"], old)
    broken = {
        row: (a.standing == BROKEN or row in by_new, b.standing == BROKEN or row in by_old)
        for row, (a, b) in pairs.items()
        if _was_tested(old, a) and _was_tested(new, b) and row not in disputed
    }
    accuracy, failure_rate = paired_shares(right.values()), paired_shares(broken.values())
    found = gains(accuracy, failure_rate)
    with open_store(old.run.folder) as before, open_store(new.run.folder) as after:
        changes = _Changes(old, new, before, after, retries)
        lost = [*changes.answers(_only(right, old=True)), *changes.edits(_only(broken, old=False), "new")]
        gained = [*changes.answers(_only(right, old=False)), *changes.edits(_only(broken, old=True), "old")]
        differing = changes.answers(sorted(disputed))
    return Comparison(
        old=old.model,
        new=new.model,
        data=old.run.summary["data"]["name"],
        accuracy=accuracy,
        failure_rate=failure_rate,
        lost=lost,
        gained=gained,
        disputed=differing,
        fixed=[retry.failure for retry in retries["old"] if retry.passes],
        introduced=[retry.failure for retry in retries["new"] if retry.passes],
        failures={name: len(side.run.failures) for name, side in sides.items()},
        everyday=_everyday(old, new, broken),
        slices=_slices(old, right, broken),
        shortcuts=shortcuts,
        shortcuts_sought=not any(side.run.summary["shortcuts"]["skipped"] for side in sides.values()),
        disagreement={"rows": unlabelled, "differ": len(disputed)},
        labels={name: side.data_labels for name, side in sides.items()},
        notices=_notices(old, new),
        ruling=judge_comparison(
            {name: side.census for name, side in sides.items()},
            paired_seeds=len(broken),
            disagreement=(len(disputed), unlabelled),
            worse=min(found.values()) < 0,
            finding=describe_gains(found),
        ),
    )


def _broken_too(retries: Iterable[Retry], other: Side) -> set[int]:
    return {retry.failure.row for retry in retries if retry.fails and retry.failure.id not in other.rejected}


def _was_tested(side: Side, row: RowResult) -> bool:
    """A search that ended at a failure says nothing of its seed once a person has rejected that failure."""
    ended_in_vain = row.stop == "found" and not row.failures and not side.run.summary["settings"].get("thorough", True)
    return row.is_seed and row.finished and not ended_in_vain


def _only(pairs: Pairs, *, old: bool) -> list[int]:
    return [row for row, pair in pairs.items() if pair == (old, not old)]


class _Changes:
    """Reads the rows on which the models differ. Those where the wrong model is surest come first."""

    def __init__(
        self, old: Side, new: Side, before: Reader, after: Reader, retries: Mapping[str, Sequence[Retry]]
    ) -> None:
        self._sides, self._stores, self._retries = {"old": old, "new": new}, (before, after), retries

    def answers(self, rows: Iterable[int]) -> list[ChangedRow]:
        changed = [self._row(row, [store.case(row).answer for store in self._stores]) for row in rows]
        return sorted(changed, key=lambda row: -(row.old_confidence or 0) - (row.new_confidence or 0))

    def edits(self, rows: Iterable[int], name: str) -> list[ChangedRow]:
        """The rows break for the model of that `name` alone. Each gets its most convincing failure."""
        others, due = {retry.failure.id: retry.answer for retry in self._retries[name]}, set(rows)
        changed = []
        for failure in self._sides[name].run.failures:
            if failure.row in due:
                due.remove(failure.row)
                own = Answer(failure.variant_prediction, failure.scores.get("variant_confidence"), 0.0)
                answers = [own if side == name else others.get(failure.id) for side in self._sides]
                changed.append(self._row(failure.row, answers, failure))
        return changed

    def _row(self, row: int, answers: Sequence[Answer | None], failure: Failure | None = None) -> ChangedRow:
        seed, unknown = self._stores[0].case(row).seed, None if failure else NO_ANSWER
        sides = zip(self._sides.values(), answers, strict=True)
        old, new = (side.in_data(answer.label) if answer else unknown for side, answer in sides)
        sure = [round(answer.confidence, 4) if answer and answer.confidence else None for answer in answers]
        return ChangedRow(row, seed.text, seed.partner, seed.label, old, new, sure[0], sure[1], failure)


def _everyday(old: Side, new: Side, seeds: Pairs) -> dict[str, dict[str, Any]]:
    figures = {}
    for name in old.everyday.keys() & new.everyday.keys():
        before, after = old.everyday[name], new.everyday[name]
        pairs = [(before[row], after[row]) for row in seeds if row in before and row in after]
        if len(pairs) >= _FEWEST_SEEDS:
            figures[name] = paired_means(pairs)
    allow_for_many(figures.values())
    # By the intervals' low ends, so that a thin sample does not lead.
    lows = {name: own["old"]["ci"][0] + own["new"]["ci"][0] for name, own in figures.items()}
    return {name: figures[name] for name in sorted(figures, key=lambda n: (-lows[n], -figures[n]["rows"], n))}


def _slices(old: Side, right: Pairs, broken: Pairs) -> dict[str, dict[str, dict[str, Any]]]:
    """Those that changed by more than chance come first, and then those that lost most."""
    columns = {}
    for column, parts in old.slices.items():
        figures = {
            old.in_data(name) if column == LABEL else name: {
                "accuracy": paired_shares(right[row] for row in rows if row in right),
                "failure_rate": paired_shares(broken[row] for row in rows if row in broken),
            }
            for name, rows in parts.items()
        }
        allow_for_many(paired for own in figures.values() for paired in own.values())
        columns[column] = dict(sorted(figures.items(), key=lambda item: (_order(**item[1]), item[0])))
    return columns


def _order(accuracy: dict[str, Any], failure_rate: dict[str, Any]) -> tuple[bool, int]:
    gained = accuracy["only_new"] - accuracy["only_old"] + failure_rate["only_old"] - failure_rate["only_new"]
    return not any(gains(accuracy, failure_rate).values()), gained


def _notices(old: Side, new: Side) -> list[str]:
    before, after = ([n for n in side.run.summary["notices"] if n != NOT_THOROUGH] for side in (old, new))
    return [
        *(f"{'Both' if notice in after else 'Old'}: {notice}" for notice in before),
        *(f"New: {notice}" for notice in after if notice not in before),
    ]
