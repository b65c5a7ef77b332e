"""doccano. Its CSV joins a text's labels with `#`. Older versions call the text `data` and have no `Comments`."""

import re
from dataclasses import replace

from tipover.data.cells import as_string
from tipover.data.source import Record, Source

NAME = "doccano"

#: The first mark in `C##Java` belongs to the label.
_JOINT = re.compile(r"(?<=.)#(?=[^#\s])")


def read(source: Source) -> Source | None:
    text = next((name for name in ("text", "data") if name in source.columns), None)
    # A project for intents and slots has `cats`.
    label = next((name for name in ("label", "cats") if name in source.columns), None)
    if "id" not in source.columns or text is None or label is None:
        return None
    cells = [record.get(label) for record in source.preview()]
    if any(isinstance(cell, list) and cell and isinstance(cell[0], list) for cell in cells):
        note = f"{label} marks spans of the text, so it is not read as its class."
        return replace(source, text=(text,), bookkeeping=source.columns, notes=[*source.notes, note])
    labels = set(map(as_string, cells))
    joined = any(labels.intersection(parts) for cell in labels if len(parts := _JOINT.split(cell)) > 1)
    if not joined and "Comments" not in source.columns and label != "cats":
        return None

    def read_row(row: Record) -> Record:
        cell = row.get(label)
        return {**row, label: set(_JOINT.split(cell))} if isinstance(cell, str) and "#" in cell else row

    return replace(source.mapped(read_row), text=(text,) if text == "text" or joined else (), label=label)
