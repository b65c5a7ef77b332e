import bz2
import gzip
import io
import lzma
import sys
import zipfile

import openpyxl
import pytest

from tipover.core.errors import DataError

SEEDS = [("A bright lamp", "good"), ("It broke in a day", "bad"), ("N/A", "good")]
CSV = "text,label\n" + "".join(f"{text},{label}\n" for text, label in SEEDS)
COLUMNS = {"text": [text for text, _ in SEEDS], "label": [label for _, label in SEEDS]}


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name + ".csv", content)
    return buffer.getvalue()


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(sheet)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: zipped(dev=data)])
def test_packed_files(load, pack):
    assert load(pack(CSV.encode()), "download").seeds == SEEDS


def test_a_cut_off_or_crowded_archive_is_refused(load):
    with pytest.raises(DataError, match="can't be unpacked"):
        load(gzip.compress(CSV.encode())[:-9], "data.csv.gz")
    with pytest.raises(DataError, match=r"a\.csv, b\.csv"):
        load(zipped(a=CSV, b=CSV), "data.zip")


def test_standard_input_can_be_read_twice(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV.encode()))))
    reading = read("-")
    assert reading.seeds == SEEDS
    assert len(list(reading.table.rows())) == 3


def test_plain_lines(load):
    reading = load("Lovely\n\nWell, no\u2028really\n[sic] it works\n", "data.txt")
    assert reading.seeds == [("Lovely", None), ("Well, no\u2028really", None), ("[sic] it works", None)]
    assert reading.skipped == {1: "empty"}


def test_lines_that_start_with_a_class(load):
    content = "1 a fine film\n0 dull , long\n1 2 hours of joy\n0 no\n"
    assert load(content, "sst.dev").seeds[1:3] == [("dull , long", "0"), ("2 hours of joy", "1")]
    assert load(content, "sst.dev", format="lines").seeds[0] == ("1 a fine film", None)


def test_fasttext(load):
    content = "__label__good A lamp, bright\n__label__a __label__b Both\nAt the end\t__label__bad\nNo tag\n"
    assert load(content, "train.ft.txt").seeds == [
        ("A lamp, bright", "good"),
        ("Both", "a + b"),
        ("At the end", "bad"),
        ("No tag", None),
    ]


def test_a_workbook_with_notes_a_title_and_an_offset(load):
    table = [[], [None, "Lamp reviews"], [], [None, "Text", "Label"], [None, 12, 1.0], [None, "None", 0]]
    content = workbook(Notes=[["Read this first"]], Data=table)
    reading = load(content, "data.xlsx")
    assert reading.seeds == [("12", "1"), ("None", "0")]
    assert "Other sheets: Notes" in reading.said
    assert load(content, "data.xlsx", header=4, sheet="data").seeds == reading.seeds
    assert load(content, "data.xlsx", sheet="notes").seeds == [("Read this first", None)]
    with pytest.raises(DataError, match="Notes, Data with --sheet"):
        load(content, "data.xlsx", sheet="other")


def test_a_merged_label_belongs_to_each_of_its_rows(load):
    rows = [[], [None, "text", "label"], [None, "One", "good"], [None, "Two"], [None, "Three"]]
    content = workbook(lambda sheet: sheet.merge_cells("C3:C4"), Data=rows)
    assert load(content, "data.xlsx").seeds == [("One", "good"), ("Two", "good"), ("Three", None)]


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(load):
    content = workbook(lambda sheet: sheet.cell(1_048_576, 16_384, "x"), Data=[["text"], ["Fine"]])
    with pytest.raises(DataError, match="column XFD"):
        load(content, "data.xlsx")


def test_a_folder_for_each_class(read, save, tmp_path):
    save("Unused", "imdb/train/pos/1.txt")
    save("A café\nby the sea".encode("cp1252"), "imdb/test/pos/1.txt")
    save(b"%PDF-1.7", "imdb/test/pos/2.pdf")
    save("Dull", "imdb/test/neg/1.txt")
    save("x", "imdb/test/neg/.DS_Store")
    save("x", "imdb/test/urls.txt")
    reading = read(tmp_path / "imdb")
    assert reading.seeds == [("Dull", "neg"), ("A café\nby the sea", "pos")]
    assert reading.skipped == {2: "unreadable"}
    assert "Split: test" in reading.said
    assert "urls.txt" in reading.said
    assert read(tmp_path / "imdb", split="train").seeds == [("Unused", "pos")]


def test_a_folder_of_tables(read, save, tmp_path):
    save(CSV, "set/data/test-00000-of-00002.csv")
    save(CSV, "set/data/test-00001-of-00002.csv")
    save("text\nUnused\n", "set/data/train.csv")
    assert read(tmp_path / "set").seeds == SEEDS * 2
    save(CSV, "mixed/lamps.csv")
    save(CSV, "mixed/chairs.csv")
    with pytest.raises(DataError, match="several tables"):
        read(tmp_path / "mixed")


def test_a_split_is_never_ignored(load):
    with pytest.raises(DataError, match="no splits"):
        load("text,split\nFine,train\n", split="test")


def test_lists(read):
    assert read(SEEDS).seeds == SEEDS
    assert read({"Text": text, "Label": label} for text, label in SEEDS).seeds == SEEDS
    reading = read(["Fine", None, "\ud83d", "a\0b", float("nan")])
    assert reading.seeds == [("Fine", None), ("a b", None)]
    assert reading.skipped == {1: "empty", 2: "bad_encoding", 4: "empty"}


def test_frames_and_parquet(read, tmp_path):
    import pandas as pd

    frame = pd.DataFrame({"text": ["007", None, "None", "b"], "label": [1, 0, None, 0]}, index=[9, 7, 5, 3])
    frame.to_parquet(tmp_path / "data.parquet")
    frame.reset_index(drop=True).to_feather(tmp_path / "data.feather")
    for source in (frame, frame.convert_dtypes(), tmp_path / "data.parquet", tmp_path / "data.feather"):
        reading = read(source)
        assert reading.seeds == [("007", "1"), ("None", None), ("b", "0")]
        assert reading.skipped == {1: "empty"}
    assert read(pd.DataFrame(SEEDS)).seeds == SEEDS
    assert read(pd.Series(COLUMNS["text"])).seeds == [(text, None) for text, _ in SEEDS]


def test_hugging_face_data_sets(read, tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["good", "bad"]))
    validation = datasets.Dataset.from_dict({**COLUMNS, "label": [0, 1, -1]}, features)
    splits = datasets.DatasetDict(test=validation.select([1, 0]), validation=validation)
    splits.save_to_disk(tmp_path / "saved")
    validation.to_parquet(tmp_path / "data.parquet")
    monkeypatch.setattr(datasets, "load_dataset", lambda name, subset: {("owner/set", "en"): splits}[name, subset])

    expected = [*SEEDS[:2], ("N/A", None)]
    for source in (validation, validation.with_format("numpy"), splits, tmp_path / "saved", tmp_path / "data.parquet"):
        assert read(source).seeds == expected
    assert read("owner/set", subset="en").table.labels == ["good", "bad"]
    assert read(splits, split="test").seeds == read(tmp_path / "saved", split="test").seeds == SEEDS[1::-1]
    with pytest.raises(DataError, match="test, validation with --split"):
        read(splits, split="train")
    with pytest.raises(DataError, match="neither a file nor a data set"):
        read("owner/other")


def test_a_hub_name_without_the_library_gives_the_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "datasets", None)
    with pytest.raises(DataError, match="pip install datasets"):
        read("owner/set")


@pytest.mark.parametrize("source", ["missing.csv", "some/missing.jsonl.gz", "a sentence, not a path " * 99, ""])
def test_a_missing_file_is_not_looked_for_on_the_hub(read, source):
    with pytest.raises(DataError, match="Check the path"):
        read(source)


@pytest.mark.parametrize("source", [42, {"text": "a"}, []])
def test_other_values_are_refused(read, source):
    with pytest.raises(DataError):
        read(source)
