import json

import pytest

from tipover.core.errors import DataError
from tipover.data import limits

SEEDS = [("007", "1"), ("One\u2028line, still", "0"), ("None", "1")]
ROWS = [{"text": text, "label": int(label)} for text, label in SEEDS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
COLUMNS = {key: [row[key] for row in ROWS] for key in ROWS[0]}
TABLE = [list(row.values()) for row in ROWS]

SHAPES = {
    "lines": LINES,
    "lines with old mac ends": LINES.replace("\n", "\r"),
    "lines with a mark, a comment and blanks": "\ufeff// exported\n\n" + LINES + "  \n",
    "lines with commas": LINES.replace("\n", ",\n"),
    "lines in a fence": f"```json\n{LINES}```",
    "lines with keys in two spellings": LINES.replace('"text"', '"Text"', 1),
    "array": json.dumps(ROWS),
    "array in a fence": f"```json\n{json.dumps(ROWS, indent=2)}\n```\n",
    "indented objects in a row": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "pages": json.dumps(ROWS[:2]) + "\n" + json.dumps(ROWS[2:]),
    "wrapped": json.dumps({"title": "My data", "tags": ["a"], "result": {"items": ROWS}}, indent=1),
    "splits": json.dumps({"train": ROWS[:1], "test": ROWS}),
    "lists by column": json.dumps(COLUMNS),
    "pandas columns": json.dumps({key: dict(enumerate(column)) for key, column in COLUMNS.items()}),
    "pandas index": json.dumps(dict(enumerate(ROWS))),
    "pandas split": json.dumps({"columns": list(COLUMNS), "index": [0, 1, 2], "data": TABLE}),
    "arrays": json.dumps(TABLE),
    "arrays under a header": json.dumps([list(COLUMNS), *TABLE]),
}


@pytest.mark.parametrize("name", ["data.json", "data.jsonl", "data"])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_gives_the_same_seeds(load, shape, name):
    assert load(SHAPES[shape], name).seeds == SEEDS


def test_an_issue_dump(load):
    def issue(title, body, *labels):
        user = {"login": "sam", "type": "User"}
        milestone = {"title": "The next big release", "description": "All that is planned for the spring"}
        labels = [{"id": 7, "name": name} for name in labels]
        return {
            "number": 1,
            "title": title,
            "user": user,
            "labels": labels,
            "comments": 2,
            "milestone": milestone,
            "body": body,
        }

    dump = [issue("Crash on save", "It stops at once.", "bug"), issue("Add a dark mode", None)]
    assert load(json.dumps(dump), "issues.json").seeds == [
        ("Crash on save\n\nIt stops at once.", "bug"),
        ("Add a dark mode", None),
    ]


def test_a_jira_export(load):
    fields = {"summary": "Crash on save", "description": "It stops at once.", "labels": []}
    fields["issuetype"] = {"name": "Bug", "description": "A problem that impairs the product."}
    assert load(json.dumps({"total": 1, "issues": [{"key": "A-1", "fields": fields}]}), "jira.json").seeds == [
        ("Crash on save\n\nIt stops at once.", "Bug")
    ]


def test_a_single_row(load):
    assert load('{"text": "Fine", "labels": [{"name": "a"}]}', "one.jsonl").seeds == [("Fine", "a")]


def test_bad_lines_cost_only_themselves(load):
    lines = ['{"text": "torn', '{"text": "a", "label": NaN}', '{"text": null}', '{"text": "\\ud83d"}', '{"text": "b"}']
    reading = load("\n".join(lines), "data.jsonl")
    assert reading.seeds == [("a", None), ("b", None)]
    assert reading.skipped == {0: "bad_json", 2: "empty", 3: "bad_encoding"}
    assert "line 1 is not JSON" in reading.said


@pytest.mark.parametrize("content", ['[\n{"text": "a"},\n{"text": "b"', '[\n{"text": "a"},\n{"text" "b"}]'])
def test_a_broken_array_is_refused_with_its_line(load, content):
    with pytest.raises(DataError, match="not valid JSON at line 3"):
        load(content, "data.json")


def test_a_comma_after_the_last_item_is_named(load):
    with pytest.raises(DataError, match=r"line [34]: a comma follows the last item"):
        load('[\n{"text": "a"},\n{"text": "b"},\n]', "data.json")


def test_several_lists_need_a_choice(load):
    content = json.dumps({"old": ROWS[:1], "new": ROWS})
    with pytest.raises(DataError, match=r"old, new.*--sheet"):
        load(content, "data.json")
    assert load(content, "data.json", sheet="new").seeds == SEEDS


@pytest.mark.parametrize("wrap", [lambda rows: rows, lambda rows: {"tags": ["a"], "data": rows, "count": 1}])
def test_large_json_is_read(load, monkeypatch, wrap):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 100_000)
    assert load(json.dumps(wrap(ROWS * 3000)), "data.json").seeds == SEEDS * 3000


@pytest.mark.parametrize("shape", ["indented objects in a row", "lists by column", "arrays"])
def test_large_json_has_the_same_shapes(load, monkeypatch, shape):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 1000)
    assert load(SHAPES[shape] + (" " * 200 + "\n") * 10, "data.json").seeds == SEEDS


def test_large_json_may_hold_nan(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 1000)
    rows = [*ROWS * 50, {"text": "Last", "label": float("nan")}]
    assert load(json.dumps(rows, indent=1), "data.json").seeds == [*SEEDS * 50, ("Last", None)]
