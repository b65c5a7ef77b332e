"""Jira. Its CSV repeats a column for each value of a field, and its REST API gives a description as a tree."""

from dataclasses import replace

from tipover.data.cells import as_label, as_string
from tipover.data.names import name_key
from tipover.data.source import Record, Source

NAME = "Jira"

_TREE = "fields.description.content"
_MARKS = {"issuekey", "issueid", "workitemkey"}


def read(source: Source) -> Source | None:
    if _TREE in source.columns:
        text = ("fields.summary", "fields.description")
        issues = source.mapped(lambda issue: {**issue, text[1]: _words({"content": issue.get(_TREE)})})
        return replace(issues, columns=list(dict.fromkeys([*source.columns, *text])), text=text)
    spelt = {name_key(column): column for column in reversed(source.columns)}
    if "summary" not in spelt or not _MARKS & set(spelt):
        return None
    repeated = {c: [other for other in source.columns if other.startswith(f"{c} (")] for c in source.columns}
    repeated = {field: [field, *others] for field, others in repeated.items() if others and field != "Comment"}

    def read_issue(issue: Record) -> Record:
        values = {field: {as_label(issue.get(c)) for c in columns} - {""} for field, columns in repeated.items()}
        return {**issue, **{field: found or None for field, found in values.items()}}

    issues = source.mapped(read_issue)
    labels = [spelt[key] for key in ("label", "labels", "issuetype", "worktype") if key in spelt]
    labels = [column for column in labels if any(as_label(issue.get(column)) for issue in issues.whole_records())]
    notes = [f"The label could also be in {other}. Choose with --label." for other in labels[1:]]
    texts = tuple(spelt[key] for key in ("summary", "description") if key in spelt)
    return replace(issues, text=texts, label=next(iter(labels), None)).noting(notes)


def _words(node: object) -> str:
    """Of a node in the Atlassian Document Format."""
    if not isinstance(node, dict):
        return ""
    if isinstance(children := node.get("content"), list):
        return ("" if node.get("type") in ("paragraph", "heading", "codeBlock") else "\n").join(map(_words, children))
    return "\n" if node.get("type") == "hardBreak" else as_string(node.get("text"))
