"""A stored run resumes only while its data gives the same rows, sample and fingerprint. These values may not change."""

import csv
import gzip
import io
import json

import pytest

TEXTS = ['Row {} says "fine", then\nstops', "A café, number {}", "", "It’s row {}; that is all", "00{}"]
ROWS = [{"text": TEXTS[i % 5].format(i), "label": ["good", "bad", "1.0", ""][i % 4]} for i in range(40)]


def table(**dialect):
    csv.writer(buffer := io.StringIO(), **dialect).writerows([["text", "label"], *(row.values() for row in ROWS)])
    return buffer.getvalue()


FILES = {
    "plain.csv": table(),
    "titled.csv": "Reviews\n\n" + table(delimiter=";").replace("good\r\n", "good\r\n\r\n"),
    "windows.csv": table().encode("cp1252"),
    "unicode.txt": table(delimiter="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(table(quoting=csv.QUOTE_ALL).encode()),
    "rows.jsonl": "\n\n".join(map(json.dumps, ROWS)),
    "rows.json": json.dumps({"data": ROWS}),
}


@pytest.mark.parametrize("name", FILES, ids=str)
def test_rows_sample_and_fingerprint_are_fixed(load, name):
    whole, sample = load(FILES[name], name), load(FILES[name], name, limit=5, seed=3).table
    assert list(whole.skipped) == list(range(2, 40, 5))
    assert (whole.table.fingerprint, sample.fingerprint, [seed.row for seed in sample.rows()]) == (
        "5123998bce1da368",
        "161c4f9fa3574e52",
        [1, 3, 5, 31, 39],
    )


def test_broken_rows_keep_their_numbers_and_reasons(load):
    torn = load('{"text": "One"}\n{"text": \n{"text": "Three"}\n', "torn.jsonl").table
    wide = load(
        "title,body,label\nA lamp,It broke in a day,bug\nOdd, very odd,It is,slow,bug\nNew,It is fine,ok\n"
    ).table
    assert (torn.fingerprint, wide.fingerprint) == ("17bdd5301cd46640", "0f9e065efe4174be")
