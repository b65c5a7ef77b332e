"""Extra training rows as a file for the user's own training code."""

import re
from collections import UserString
from collections.abc import Mapping, Sequence
from pathlib import Path

from tipover.core.records import Seed
from tipover.engine.failures import json_line
from tipover.features.repair.extra_rows import ExtraRow
from tipover.writing.spreadsheet import csv_lines
from tipover.writing.whole import replacing, write_whole

SUFFIXES = (".csv", ".jsonl", ".parquet")


def export_rows(path: Path, rows: Sequence[ExtraRow], seeds: Mapping[int, Seed]) -> None:
    """In the format that the file's name says, with labels as the data spells them. There is at least one row."""
    paired = any(seed.partner is not None for seed in seeds.values())
    records = [
        {"text": row.text}
        | ({"pair": seeds[row.row].partner} if paired else {})
        | {"label": seeds[row.row].label, "source": row.source, "row": row.row}
        for row in rows
    ]
    match path.suffix.lower():
        case ".csv":
            write_whole(path, csv_lines([list(records[0]), *(map(_cell, record.values()) for record in records)]))
        case ".jsonl":
            write_whole(path, map(json_line, records))
        case _:
            import pyarrow
            import pyarrow.parquet

            with replacing(path) as file:
                pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)


def _cell(value: object) -> object:
    """A label such as -1 is no formula, and would be another label behind the guard's apostrophe."""
    return UserString(value) if isinstance(value, str) and re.fullmatch(r"[-+][\d.]+", value) else value
