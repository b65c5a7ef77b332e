"""A stratified sample of the flips that the gate accepted and refused."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import nsmallest

from tipover.core.hashing import stable_hash
from tipover.engine.failures import as_failure
from tipover.engine.store import Reader, Rows
from tipover.relations.paper import PaperPreset
from tipover.relations.presets import stored_preset

#: An operator, and whether the gate accepted.
Stratum = tuple[str, bool]


@dataclass(frozen=True, slots=True)
class Flip:
    """`id` is the one that it has, or would have, as a failure. The scores are None unless the gate is the paper's."""

    id: str
    original: str
    variant: str
    partner: str | None
    label: str
    operator: str
    passed: bool
    entailment: float | None = None
    loss_shift: float | None = None


def read_flips(store: Reader) -> Iterator[Flip]:
    paper = isinstance(stored_preset(store.get("about", {})), PaperPreset)
    for case in store.cases(Rows.FLIPPED):
        for trial in case.flips:
            pair, judgement = as_failure(case, trial), trial.judgement
            scores = (judgement.scores.get(name) if paper else None for name in ("entailment", "loss_shift"))
            # A crash or a trusted variant was never put to the gate.
            if pair.variant.strip() and trial.keeps_label and not pair.trusted:
                texts = (pair.original, pair.variant, pair.partner)
                yield Flip(pair.id, *texts, pair.label, trial.operator, judgement.passed, *scores)


def stratified_sample(flips: Iterable[Flip], size: int, seed: int) -> list[Flip]:
    """Operators get equal shares. Within one, accepted and refused flips keep their proportion, and both occur.

    So an operator's figures estimate all its flips with no weights. No pair of texts is drawn twice.
    """
    counts: Counter[Stratum] = Counter()
    pools: dict[Stratum, dict[str, Flip]] = defaultdict(dict)
    for flip in flips:
        stratum = (flip.operator, flip.passed)
        counts[stratum] += 1
        pools[stratum][stable_hash(seed, flip.id)] = flip
        if len(pools[stratum]) > 2 * size:
            pools[stratum] = dict(nsmallest(size, pools[stratum].items()))
    turns = sorted(
        (turn, stable_hash(seed, operator), flip.id, flip)
        for operator in {operator for operator, _ in pools}
        for turn, flip in enumerate(_interleaved(operator, pools, counts))
    )
    sample: dict[str, Flip] = {}
    for *_, flip in turns:
        if len(sample) < size:
            sample.setdefault(flip.id, flip)
    return list(sample.values())


def _interleaved(operator: str, pools: Mapping[Stratum, dict[str, Flip]], counts: Counter[Stratum]) -> list[Flip]:
    """An order in which every beginning has one of each kind, then both in proportion."""
    places = [
        (place and (place + 0.5) / counts[stratum], stratum, flip)
        for stratum in ((operator, True), (operator, False))
        for place, (_, flip) in enumerate(sorted(pools.get(stratum, {}).items()))
    ]
    return [flip for *_, flip in sorted(places)]
