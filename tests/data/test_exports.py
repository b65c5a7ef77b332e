import csv
import io
import json
import zipfile

import pytest

from tipover.core.errors import DataError
from tipover.data.labels import match_labels

TEXTS = ["The tent leaks at the seams", "The poles came a week late", "It leaks and it came late"]
MULTI = list(zip(TEXTS, ["quality", "shipping", "quality + shipping"], strict=True))


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(rows, delimiter=","):
    csv.writer(buffer := io.StringIO(), delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


def annotation(*choices, name="aspect", **more):
    return {"result": [{"from_name": name, "type": "choices", "value": {"choices": list(choices)}}], **more}


def task(*annotations, text=TEXTS[0], key="annotations"):
    return {"id": 7, "data": {"note": text}, key: list(annotations), "predictions": [annotation("guess")]}


@pytest.mark.parametrize("key", ["annotations", "completions"])
def test_label_studio_json(load, key):
    choices = [["quality"], ["shipping"], ["shipping", "quality"]]
    tasks = [task(annotation(*chosen), text=text, key=key) for text, chosen in zip(TEXTS, choices, strict=True)]
    assert load(json.dumps(tasks), "project.json").seeds == MULTI
    assert load(json.dumps(tasks[0]), "7.json").seeds == MULTI[:1]
    assert load(json.dumps(tasks), "project.json", no_label=True).seeds == [(text, None) for text in TEXTS]


def test_label_studio_annotators_are_outvoted_or_overruled(load):
    tasks = [
        task(annotation("a"), annotation("b"), annotation("b")),
        task(annotation("a"), annotation("a"), annotation("b", ground_truth=True)),
        task(annotation("b", was_cancelled=True), annotation("a")),
        task(annotation("a"), annotation("b")),
        task(),
    ]
    reading = load(json.dumps(tasks), "project.json")
    assert [label for _, label in reading.seeds] == ["b", "b", "a", None, None]
    assert "none where they are tied" in reading.said


def test_label_studio_questions_are_columns_and_spans_are_none(load):
    results = [
        {"from_name": "part", "value": {"start": 4, "end": 8, "choices": ["noun"]}},
        {"from_name": "area", "value": {"taxonomy": [["camping", "tents"]]}},
        {"from_name": "grade", "value": {"rating": 2}},
    ]
    content = json.dumps([task({"result": results})])
    reading = load(content, "project.json")
    assert reading.seeds == [(TEXTS[0], "tents")]
    assert "also answered grade" in reading.said
    assert load(content, "project.json", label="grade").seeds == [(TEXTS[0], "2")]


@pytest.mark.parametrize("form", ["json", "csv", "tsv"])
def test_label_studio_flat_exports(load, form):
    votes = [(0, "quality"), (1, "quality"), (1, "shipping"), (1, "shipping")]
    votes.append((2, {"choices": ["shipping", "quality"]}))
    rows = [
        {"text": TEXTS[number], "id": number + 1, "aspect": vote, "annotator": 1, "annotation_id": i, "lead_time": 2}
        for i, (number, vote) in enumerate(votes)
    ]
    names = sorted(rows[0])
    cells = [[json.dumps(row[name]) if isinstance(row[name], dict) else row[name] for name in names] for row in rows]
    content = json.dumps(rows) if form == "json" else table([names, *cells], "," if form == "csv" else "\t")
    assert load(content, f"project.{form}").seeds == MULTI


def prodigy(text, answer, **more):
    return {"text": text, "_task_hash": 1, "answer": answer, **more}


def test_prodigy_with_one_label(load):
    answers = ["accept", "reject", "ignore"]
    reading = load(lines(prodigy(*row, label="LEAK") for row in zip(TEXTS, answers, strict=True)), "db.jsonl")
    assert reading.seeds == [(TEXTS[0], "LEAK"), (TEXTS[1], "not LEAK")]
    assert reading.skipped == {2: "ignored"}


def test_a_rejected_label_is_the_other_one_or_none():
    labels = ["LEAK", "not LEAK"]
    assert match_labels(labels, ["dry", "leak"], None) == {"LEAK": "leak", "not LEAK": "dry"}
    assert match_labels(labels, ["late", "leak"], None, multi_label=True) == {"LEAK": "leak", "not LEAK": "(none)"}
    assert match_labels(labels, ["a", "b"], {"LEAK": "a", "not LEAK": "b"}) == {"LEAK": "a", "not LEAK": "b"}
    with pytest.raises(DataError, match="no label for the data's not LEAK"):
        match_labels(labels, ["dry", "late", "leak"], None)


def test_prodigy_with_several_labels_asked_one_at_a_time(load):
    rows = [(0, "quality", "accept"), (0, "shipping", "reject"), (1, "quality", "reject")]
    reading = load(lines(prodigy(TEXTS[i], answer, label=label) for i, label, answer in rows), "db.jsonl")
    assert reading.seeds == [MULTI[0], MULTI[0], (TEXTS[1], None)]


def test_prodigy_with_options(load):
    options = [{"id": name, "text": name} for name in ("quality", "shipping")]
    rows = [prodigy(text, "accept", options=options, accept=label.split(" + ")[::-1]) for text, label in MULTI]
    rows += [prodigy("No idea", answer, options=options, accept=["quality"]) for answer in ["reject", *["ignore"] * 8]]
    reading = load(lines(rows), "db.jsonl")
    assert (reading.seeds, len(reading.skipped)) == (MULTI, 9)


def test_a_column_of_real_answers_is_not_prodigy(load):
    assert load("text,label,answer\nIs it dry?,faq,reject\nIs it big?,faq,yes\n").seeds[0] == ("Is it dry?", "faq")


@pytest.mark.parametrize("header", [["id", "text", "label", "Comments"], ["id", "data", "label"]])
def test_doccano_csv(load, header):
    labels = ["quality", "shipping", "shipping#quality", "C#", "C##quality"]
    rows = [[i, TEXTS[i % 3], label, "Ask the shop about this one"][: len(header)] for i, label in enumerate(labels)]
    assert load(table([header, *rows])).seeds == [*MULTI, (TEXTS[0], "C#"), (TEXTS[1], "C# + quality")]


def test_a_mark_in_another_files_label_joins_nothing(load):
    assert load("id,text,label\n1,It leaks,bug#12\n2,It is late,bug#13\n").table.labels == ["bug#12", "bug#13"]


def test_doccano_jsonl_and_fasttext(load):
    for key in ("label", "cats"):
        rows = [{"id": 1, "text": text, key: label.split(" + "), "Comments": []} for text, label in MULTI]
        assert load(lines(rows), "all.jsonl").seeds == MULTI
    spans = {"id": 1, "text": TEXTS[0], "label": [[4, 8, "ITEM"]], "Comments": []}
    assert load(lines([spans]), "all.jsonl").seeds == [(TEXTS[0], None)]
    assert load(f"__label__quality {TEXTS[0]} __comment__ask the shop\n", "all.txt").seeds == MULTI[:1]


RASA = {
    "nlu.yml": """\
version: "3.1"
nlu:
- regex: pitch
  examples: |
    - \\d+
- intent: book
  examples: |
    - a pitch for [two](guests:2) near [the lake]{"entity": "place", "role": "near"}
    - note: [Friday][{"entity": "day"}, {"entity": "start"}] #1 [maybe]
- intent: yes
  examples:
  - text: |
      [sure](word)
    metadata:
      tone: warm
stories:
- story: booking
  steps:
  - intent: book
""",
}
INTENTS = [("a pitch for two near the lake", "book"), ("note: Friday #1 [maybe]", "book"), ("sure", "yes")]
RASA["nlu.json"] = json.dumps(
    {
        "rasa_nlu_data": {
            "regex_features": [{"name": "pitch", "pattern": "\\d+"}],
            "common_examples": [{"text": text, "intent": intent, "entities": []} for text, intent in INTENTS],
        }
    }
)


@pytest.mark.parametrize("name", RASA)
def test_rasa(load, name):
    assert load(RASA[name], name).seeds == INTENTS
    assert load(RASA[name].replace("\n", "\r\n"), "download").seeds == INTENTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("nlu:\n- intent: a\n  examples: [b\n- intent: c\n", "not valid Rasa data at line 4"),
        ("nlu:\n- synonym: a\n  examples: |\n    - b\n", "no examples of intents"),
        ("nlu:\n- intent\n", "not valid Rasa data"),
    ],
)
def test_rasa_data_without_examples_is_refused(load, content, message):
    with pytest.raises(DataError, match=message):
        load(content, "nlu.yml")


def test_a_rasa_folder_is_not_read_as_texts(read, save):
    save("stories:\n- story: booking\n", "data/stories.yml")
    with pytest.raises(DataError, match=r"nlu\.yml, stories\.yml"):
        read(save(RASA["nlu.yml"], "data/nlu.yml").parent)


def test_jira_csv(load):
    header = ["Summary", "Issue key", "Issue Type", "Labels", "Labels", "Description", "Comment", "Comment"]
    labels = [("quality", ""), ("shipping", ""), ("shipping", "quality")]
    rows = [
        ["Tent", "T-1", "Bug", *pair, text, "We will see to it", ""] for text, pair in zip(TEXTS, labels, strict=True)
    ]
    assert load(table([header, *rows])).seeds == [(f"Tent\n\n{text}", label) for text, label in MULTI]
    assert load(table([header, *rows]), text=("description",), label="issue type").seeds[0] == (TEXTS[0], "Bug")
    unlabelled = [[*row[:3], "", "", *row[5:]] for row in rows]
    assert load(table([header, *unlabelled])).table.labels == ["Bug"]


def test_jira_descriptions_as_trees(load):
    def paragraph(*words):
        return {"type": "paragraph", "content": [{"type": "text", "text": word} for word in words]}

    tree = {
        "type": "doc",
        "content": [paragraph("It ", "leaks."), {"type": "blockquote", "content": [paragraph("Why?")]}],
    }
    issues = [{"fields": {"summary": "Tent", "description": body, "labels": ["quality"]}} for body in (tree, None)]
    assert load(json.dumps({"issues": issues}), "search.json").seeds == [
        ("Tent\n\nIt leaks.\nWhy?", "quality"),
        ("Tent", "quality"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("train.txt", "-DOCSTART- -X- O O\n\nOslo NNP B-NP B-LOC\nis VBZ B-VP O\ncold JJ B-ADJP O\n", "CoNLL file"),
        ("train.tsv", "Oslo\tB-LOC\nis\tO\n\nIt\tO\nsnows\tO\n", "CoNLL file"),
        ("dev", "# text = Go on now\n" + "".join(f"{i}\tword" + "\t_" * 8 + "\n" for i in (1, 2, 3)), "CoNLL-U"),
        ("nlu.md", "## intent:book\n- a pitch\n", "Rasa 1"),
        ("domain.yml", "intents:\n- book\n", "YAML"),
        ("film.txt", "1\n00:00:01,000 --> 00:00:02,000\nHello\n", "subtitles"),
        ("dump", "-- A dump\nCREATE TABLE reviews (body text);\n", "SQL dump"),
        ("set.arff", "% Reviews\n@relation reviews\n@data\n", "ARFF"),
        ("train", "1 1:0.5 7:1\n0 2:0.25\n1 3:1\n", "numeric features"),
        ("notes.txt", "{\\rtf1\\ansi Hello}", "document"),
        ("run.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": ["x"]}]}), "notebook"),
        ("model.py", "import this\n", "program code"),
    ],
)
def test_what_is_plainly_something_else_is_named(load, name, content, kind):
    with pytest.raises(DataError, match=kind):
        load(content, name)
    assert load(content, name, format="lines").seeds[0][0] == content.splitlines()[0]


def test_a_word_document_is_named(load):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("word/document.xml", "")
    with pytest.raises(DataError, match="Word"):
        load(buffer.getvalue(), "reviews.docx")


@pytest.mark.parametrize("texts", [["I have type O", "Mine is O", "We both have O"], ["DROP TABLE users", "Hello"]])
def test_texts_that_only_resemble_another_format_are_read(load, texts):
    assert load("\n".join(["text", *texts]), "texts.txt").seeds == [(text, None) for text in texts]
