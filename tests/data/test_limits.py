import gzip
import json

import pytest

from tipover.core.errors import DataError
from tipover.data import limits


def test_an_over_long_text_is_skipped_with_a_notice(read):
    reading = read(["a" * limits.MAX_TEXT_CHARACTERS, "a" * (limits.MAX_TEXT_CHARACTERS + 1)])
    assert reading.skipped == {1: "too_long"}
    assert "over 1,000,000 characters" in reading.said


@pytest.mark.parametrize(
    ("name", "line"), [("a.csv", "{},1\n"), ("a.jsonl", '{{"text": "{}", "label": 1}}\n'), ("a.txt", "{}\n")]
)
def test_an_over_long_line_costs_only_itself(load, monkeypatch, name, line):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 1000)
    reading = load("".join(map(line.format, ["The first row", "a" * 5000, "The third row", "The fourth row"])), name)
    assert (len(reading.seeds), reading.skipped) == (3, {1: "too_long"})


@pytest.mark.parametrize("depth", [limits.MAX_JSON_DEPTH, 100_000])
@pytest.mark.parametrize("brackets", [("[", "]"), ('{"a":', "}")])
def test_deep_nesting_costs_only_its_line(load, depth, brackets):
    def line(levels):
        return '{"text": "Fine", "more": ' + brackets[0] * levels + "1" + brackets[1] * levels + "}\n"

    assert load(line(limits.MAX_JSON_DEPTH - 1) + line(depth), "data.jsonl").skipped == {1: "too_deep"}


@pytest.mark.parametrize("largest_held", [1000, 10**6])
def test_a_deep_document_is_refused(load, monkeypatch, largest_held):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", largest_held)
    with pytest.raises(DataError, match="nested more than 100"):
        load("[" * 50_000 + "]" * 50_000, "data.json")


def test_an_endless_json_value_is_refused(load):
    with pytest.raises(DataError, match="a row has over 16,000,000 characters"):
        load('[{"text": "' + "a" * 3 * limits.MAX_RECORD_CHARACTERS, "data.json")


def test_a_json_object_too_large_to_hold_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD_BYTES", 2**20)
    with pytest.raises(DataError, match="JSON object of over 1 MB"):
        load(json.dumps({"data": [{"text": "a" * 2**20}]}), "data.json")


def test_a_bomb_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "PACKING_ALLOWANCE_BYTES", 2**20)
    with pytest.raises(DataError, match="unpacks to more than"):
        load(gzip.compress(b"a\n" * 2**22), "data.csv.gz")


def test_quotes_that_never_close_do_not_take_quadratic_time(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 100_000)
    with pytest.raises(DataError, match="--quoting none"):
        load("text,label\n" + "A good row,1\n" * 6000 + 'a","b\n' * 20_000)


def test_too_many_labels_or_columns_are_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LABELS", 10)
    with pytest.raises(DataError, match="over 10 labels"):
        load("text,label\n" + "".join(f"A text,{i}\n" for i in range(11)))
    names = ["text", *(f"c{i}" for i in range(limits.MAX_COLUMNS))]
    with pytest.raises(DataError, match="over 20,000 columns"):
        load(f"{','.join(names)}\n{'1,' * limits.MAX_COLUMNS}1\n")
    with pytest.raises(DataError, match="over 20,000 different keys"):
        load(json.dumps([dict.fromkeys(names)]), "data.json")
