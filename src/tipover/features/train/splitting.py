"""Dividing labelled rows into those to train on, those that decide when to stop, and the holdout."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tipover.core.errors import DataError
from tipover.core.hashing import stable_hash
from tipover.core.records import Seed
from tipover.features.train.options import HOLDOUT_ROWS, HOLDOUT_SHARE

_DEV_ROWS, _DEV_SHARE = 1000, 0.1


@dataclass(frozen=True)
class Split:
    """No text is in two parts. `repeats` counts the rows that were left out for that."""

    train: list[Seed]
    dev: list[Seed]
    holdout: list[Seed]
    repeats: int


def holdout_size(texts: int, wanted: int | None) -> int:
    return wanted or max(1, min(HOLDOUT_ROWS, round(HOLDOUT_SHARE * texts)))


def split_rows(rows: Sequence[Seed], dev: Sequence[Seed], holdout: int | None, seed: int) -> Split:
    """The holdout depends only on the texts and `seed`, so models trained on the same data share it.

    Where no `dev` rows are given, some of `rows` are taken.
    """
    copies: dict[tuple[str, str], list[Seed]] = defaultdict(list)
    given = set(map(text_key, dev))
    for row in rows:
        if (key := text_key(row)) not in given:
            copies[key].append(row)
    groups = [copies[key] for key in sorted(copies, key=lambda key: stable_hash(seed, "split", key))]
    held = holdout_size(len(groups), holdout)
    watched = 0 if dev else max(1, min(_DEV_ROWS, round(_DEV_SHARE * len(groups))))
    aside = [group[0] for group in groups[: held + watched]]
    train = [row for group in groups[held + watched :] for row in group]
    if missing := {row.label for row in rows} - {row.label for row in train}:
        raise DataError(
            f"With {held:,} of {len(groups):,} different texts held out, no row labelled {min(map(str, missing))} "
            "is left to train on. Give more rows, or a smaller --holdout."
        )
    return Split(train, list(dev) or aside[held:], aside[:held], len(rows) - len(train) - len(aside))


def text_key(row: Seed) -> tuple[str, str]:
    """Texts that differ only in case or spacing are one text to many tokenizers."""
    return "".join(row.text.casefold().split()), "".join((row.partner or "").casefold().split())
