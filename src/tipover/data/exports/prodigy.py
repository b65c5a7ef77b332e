"""Prodigy's `db-out`. `label` is the question, `accept` holds chosen options, and `answer` the verdict."""

from dataclasses import replace

from tipover.data.cells import as_label, as_string
from tipover.data.source import Broken, Record, Source

NAME = "Prodigy"

_ANSWERS = ("accept", "reject", "ignore")


def read(source: Source) -> Source | None:
    if "answer" not in source.columns or not {"_task_hash", "label", "accept"} & set(source.columns):
        return None
    if not all(as_string(task.get("answer")) in _ANSWERS for task in source.preview()):
        return None

    # With several labels, a text is shown once for each, and its accepted ones lie in different rows.
    asked: set[str] = set()
    accepted: dict[str, set[str]] = {}
    for task in source.whole_records():
        if label := as_label(task.get("label")):
            asked.add(label)
            if task.get("answer") == "accept":
                accepted.setdefault(as_string(task.get("text")), set()).add(label)

    def read_task(task: Record) -> Record | Broken:
        answer, label, chosen = task.get("answer"), as_label(task.get("label")), task.get("accept")
        if answer == "ignore" or (answer == "reject" and (isinstance(chosen, list) or not label)):
            return Broken("ignored", f"its annotator answered {answer!r}")
        if isinstance(chosen, list):
            return {**task, "label": set(map(as_label, chosen))}
        if len(asked) > 1:
            return {**task, "label": accepted.get(as_string(task.get("text")))}
        return {**task, "label": f"not {label}" if answer == "reject" else label}

    labelled = bool(asked) or "accept" in source.columns
    return replace(
        source.mapped(read_task),
        columns=list(dict.fromkeys([*source.columns, *["label"] * labelled])),
        text=("text",) if "text" in source.columns else (),
        label="label" if labelled else None,
        bookkeeping=[column for column in source.columns if column not in ("text", "label")],
    )
