"""The gate, on anyone's pairs."""

from os import PathLike
from typing import Any

from tipover.core.edits import diff_edits
from tipover.core.events import no_progress
from tipover.core.hashing import stable_random
from tipover.core.options import refuse_unknown
from tipover.core.records import Judgement, Variant
from tipover.data.pairs import read_pairs
from tipover.engine.failures import json_line
from tipover.features.scan.planning import make_gate, make_toolkit, with_corpus
from tipover.features.verify.options import VERIFY_OPTIONS
from tipover.helpers.toolkit import Toolkit
from tipover.report.console import progress_bar
from tipover.writing import kinds
from tipover.writing.outputs import check_outputs, named_file
from tipover.writing.whole import write_whole

_CHUNK_PAIRS, _PAIRS_SAMPLED = 64, 400


def verify_pairs(
    pairs: object, out: str | PathLike[str] | None = None, *, progress: bool = True, **options: Any
) -> list[Judgement]:
    """One judgement for each pair, in order: a list of (original, variant), or a table with those columns."""
    refuse_unknown(options, *VERIFY_OPTIONS.values())
    check_outputs(named_file("out", out, kinds.VERIFIED), inputs=[pairs])
    texts = read_pairs(pairs)
    sample = stable_random("excerpts").sample(texts, min(len(texts), _PAIRS_SAMPLED))
    toolkit = make_toolkit(with_corpus(options, [(original, "") for original, _ in sample]))
    gate = make_gate(options, toolkit)
    judgements: list[Judgement] = []
    with (progress_bar if progress else no_progress)("pairs", len(texts)) as advance:
        for start in range(0, len(texts), _CHUNK_PAIRS):
            chunk = texts[start : start + _CHUNK_PAIRS]
            judgements += gate.judge([pair_variant(original, variant, toolkit) for original, variant in chunk])
            advance(len(chunk), f"{sum(judgement.passed for judgement in judgements)} passed")
    if out is not None:
        records = (
            {"original": original, "variant": variant, "passed": j.passed, "scores": j.scores, "reason": j.reason}
            for (original, variant), j in zip(texts, judgements, strict=True)
        )
        write_whole(out, map(json_line, records), kinds.VERIFIED)
    return judgements


def pair_variant(original: str, variant: str, toolkit: Toolkit) -> Variant:
    return Variant(original, diff_edits(original, variant), language=toolkit.pack(toolkit.language_of(original)))
