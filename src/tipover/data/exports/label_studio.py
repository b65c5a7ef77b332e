"""Label Studio: JSON with its annotations nested in each task; JSON-MIN, CSV and TSV with a row for each annotation."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from statistics import multimode
from typing import Any

from tipover.data.cells import as_label, as_string
from tipover.data.source import Broken, Record, Source, listing

NAME = "Label Studio"

_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_VOTES = "A task has the answer that most of its annotators gave, and none where they are tied."


def read(source: Source) -> Source | None:
    if {"annotator", "annotation_id", "lead_time"} <= set(source.columns):
        return _read_flat(source).noting([_VOTES])
    if not {"annotations", "completions"} & set(source.columns) or not any(c[:5] == "data." for c in source.columns):
        return None
    questions = list(dict.fromkeys(question for task in source.whole_records() for question in _answers(task)))
    return replace(
        source.mapped(lambda task: {**task, **{name: _majority(votes) for name, votes in _answers(task).items()}}),
        columns=list(dict.fromkeys([*source.columns, *questions])),
        label=next(iter(questions), None),
        bookkeeping=[column for column in source.columns if not column.startswith("data.")],
    ).noting([_VOTES] + [f"They also answered {listing(questions[1:])}. Choose with --label."] * (len(questions) > 1))


def _answers(task: Record) -> dict[str, list[str]]:
    """Each annotator's answer to each question about the whole text. A model's predictions are no answers."""
    annotations = _objects(task.get("annotations") or task.get("completions"))
    annotations = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    answers: dict[str, list[str]] = {}
    for annotation in [annotation for annotation in annotations if annotation.get("ground_truth")] or annotations:
        for result in _objects(annotation.get("result")):
            if isinstance(result.get("value"), dict) and (label := _label(result["value"])):
                answers.setdefault(as_string(result.get("from_name")) or "label", []).append(label)
    return answers


def _read_flat(source: Source) -> Source:
    # JSON-MIN has a single choice as a string, and several as {"choices": [...]}.
    columns = list(dict.fromkeys(column.removesuffix(".choices") for column in source.columns))

    def records() -> Iterator[Record | Broken]:
        for _, group in groupby(source.records(), lambda r: (not isinstance(r, Broken) and r.get("id")) or object()):
            rows: list[Any] = list(group)
            broken = isinstance(rows[0], Broken)
            yield rows[0] if broken else {c: _majority([_flat_cell(row, c) for row in rows]) for c in columns}

    # JSON-MIN puts the answers between these two, where CSV sorts its columns by name.
    in_order = source.kind.startswith("JSON") and "id" in columns
    questions = columns[columns.index("id") + 1 : columns.index("annotator")] if in_order else []
    label = next((name for name in questions if any(_flat_cell(row, name) for row in source.preview())), None)
    return replace(source, columns=columns, records=records, bookkeeping=_BOOKKEEPING, label=label)


def _flat_cell(row: Record, column: str) -> str:
    value = {"choices": row[f"{column}.choices"]} if f"{column}.choices" in row else row.get(column)
    if isinstance(value, str) and value.startswith(('{"choices"', '[{"')):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    results = _objects([value] if isinstance(value, dict) else value)
    return next(filter(None, map(_label, results)), "") if results else as_string(value)


def _label(value: dict[str, Any]) -> str:
    """Empty for what marks a span. Of a path through a taxonomy, the last step counts."""
    answer = None if "start" in value else value.get("choices") or value.get("taxonomy") or value.get("rating")
    if not isinstance(answer, list):
        return as_label(answer)
    return as_label({as_label(item[-1] if isinstance(item, list) and item else item) for item in answer})


def _majority(votes: list[str]) -> str:
    commonest = multimode(filter(None, votes))
    return commonest[0] if len(commonest) == 1 else ""


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
