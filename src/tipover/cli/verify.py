"""`tipover verify`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tipover.cli.options import with_options
from tipover.features.verify.options import VERIFY_OPTIONS


@with_options(**VERIFY_OPTIONS)
def verify(
    pairs: Annotated[str, typer.Argument(metavar="PAIRS", help="A file with the columns original and variant.")],
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="A line for each pair: passed, scores, reason.")],
    **options: Any,
) -> None:
    """Run the gate on any pairs of texts."""
    from collections import Counter

    from tipover.features.verify.verify import verify_pairs

    judgements = verify_pairs(pairs, out, **options)
    print(f"{sum(judgement.passed for judgement in judgements)} of {len(judgements)} pairs passed.")
    for reason, count in Counter(j.reason.split(" (")[0] for j in judgements if not j.passed).most_common():
        print(f"{count:6} {reason}")
