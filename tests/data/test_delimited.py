import tempfile

import pytest

from tipover.core.errors import DataError, OptionError
from tipover.data import duck

SEEDS = [("Bright, and cheap", "good"), ('He said "no" twice', "bad"), ("None", "good"), ("It broke in a day", "bad")]
BODY = '"Bright, and cheap",good\n"He said ""no"" twice",bad\nNone,good\nIt broke in a day,bad\n'
CLEAN = "text,label\n" + BODY


def written(line, header=True):
    rows = [("text", "label")] * header + SEEDS
    return "".join(line(text, label) + "\n" for text, label in rows)


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


SAVED = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "control-Z at the end": CLEAN + "\x1a",
    "blank lines": "\n" + CLEAN.replace("None", "\n   \nNone") + "\n\n",
    "bare separators": CLEAN + ",\n,\n",
    "stray columns": CLEAN.replace("\n", ",,,\n"),
    "title": "Reviews\n\n" + CLEAN,
    "title with a comma": "Lamp reviews, spring 2024\n" + CLEAN,
    "export details": "Title,Lamp reviews\nExported,2024-01-02\n\n" + CLEAN,
    "comments": "# made by export.py\n# version 2\n" + CLEAN,
    "group names above": "Review,\n" + CLEAN,
    "no header": BODY,
    "title and no header": "Lamp reviews\n\n" + BODY,
    "unknown names": "Wortlaut,Urteil\n" + BODY,
    "pandas without names": "0,1\n" + BODY,
    "header spelling": " TEXT , Label \n" + BODY,
    "two files joined": CLEAN.replace("None", "text,label\nNone"),
    "fence": f"```csv\n{CLEAN}```\n",
    "semicolons": written(lambda text, label: f"{quoted(text)};{label}"),
    "stated separator": "sep=:\n" + written(lambda text, label: f"{quoted(text)}:{label}"),
    "pipes": written(lambda text, label: f"{label}|{text}"),
    "tabs without quoting": written(lambda text, label: f"{text}\t{label}"),
    "tabs without header": written(lambda text, label: f"{label}\t{text}", header=False),
    "space after separator": written(lambda text, label: f"{label}, {quoted(text)}"),
    "space and no header": written(lambda text, label: f"{label}, {quoted(text)}", header=False),
    "single quotes": written(lambda text, label: f"'{text}','{label}'"),
    "backslashes": written(lambda text, label: '"' + text.replace('"', '\\"') + f'",{label}'),
    "pandas index": ",text,label\n" + "".join(f"{i},{line}\n" for i, line in enumerate(BODY.splitlines())),
}


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
@pytest.mark.parametrize("way", SAVED)
def test_an_ordinary_file_gives_the_same_seeds(load, way, name):
    assert load(SAVED[way], name).seeds == SEEDS


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
@pytest.mark.parametrize(
    ("content", "row", "reason", "line"),
    [
        (written(lambda text, label: f'"{text}","{label}"'), 1, "bad_quotes", 3),
        (written(lambda text, label: f"{text},{label}"), 0, "extra_cells", 2),
        (written(lambda text, label: f"{label},{text}"), 0, "extra_cells", 2),
        (CLEAN.replace("None,good", "None,good,check this"), 2, "extra_cells", 4),
        (written(lambda text, label: f"{text},{label}", header=False), 0, "extra_cells", 1),
    ],
)
def test_a_broken_row_is_named_and_not_guessed_at(load, name, content, row, reason, line):
    reading = load(content, name)
    assert (reading.seeds, reading.skipped) == (SEEDS[:row] + SEEDS[row + 1 :], {row: reason})
    assert f"line {line} has" in reading.said


def test_an_unquoted_comma_in_every_row_is_refused(load):
    with pytest.raises(DataError, match=r"line 2 has 3 cells.*in quotes"):
        load("text,label\nWell, it works,1\nSadly, it broke,0\n")


def test_a_short_row_is_named(load):
    reading = load("text,label\nIt is fine,good\nIt broke\nin a day,bad\nIt is dull,bad\n")
    assert "fewer cells than there are columns, so their last ones count as empty. The first is line 3" in reading.said


def test_a_markdown_table_in_a_text_is_not_the_table(load):
    text = "Sizes\n" + "| small | large |\n" * 30 + "Why?"
    assert load(f'"{text}",bug\nIt is fine,other\n"{text}",bug\n').seeds[:2] == [(text, "bug"), ("It is fine", "other")]


def test_the_line_of_a_broken_row_counts_those_inside_texts(load):
    assert "line 6 has 3 cells" in load('text,label\n"One\ntwo\nthree",a\n\nWell, no,b\nFine,a\n').said


@pytest.mark.parametrize("header", ["", "label;text\n"])
@pytest.mark.parametrize(("cell", "text"), [("'Dry; but heavy'", "Dry; but heavy"), ("'It''s dry'", "It's dry")])
def test_single_quotes_only_where_they_are_needed(load, header, cell, text):
    reading = load(f"{header}good;{cell}\nbad;The zip is stuck\ngood;It packs very small\nbad;Two pegs are bent\n")
    assert reading.seeds[:2] == [(text, "good"), ("The zip is stuck", "bad")]


def test_single_quotes_around_many_long_texts(load):
    text = "It fails, as 'before'\n" * 70 + "Why?"
    cell = text.replace("'", "''")
    assert load("text,label\n" + f"'{cell}',bug\n" * 8).seeds == [(text, "bug")] * 8


def test_apostrophes_and_hash_signs_are_text(load):
    rows = [("'tis a fine tent", "good"), ("#1 for the kids'", "good"), ("'Dry'", "bad"), ("# of pegs is low", "bad")]
    assert load("".join(f"{text},{label}\n" for text, label in rows)).seeds == rows


def test_a_name_is_no_pattern_and_nothing_is_left_beside_it(read, save, tmp_path, monkeypatch):
    paths = [
        save(CLEAN.replace("None", "Other"), "a1.csv"),
        save(SAVED["single quotes"], "a[1].csv"),
        tmp_path / "temp[1]",
    ]
    paths[2].mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(paths[2]))
    assert read("a[1].csv").seeds == SEEDS
    assert sorted(tmp_path.rglob("*")) == sorted(paths)


def test_duckdb_may_download_nothing():
    settings = "current_setting('autoinstall_known_extensions'), current_setting('autoload_known_extensions')"
    assert list(duck.ask(f"select {settings} from read_text($1)", ["a"])) == [(False, False)]


def test_a_row_that_fits_no_reading_is_skipped_and_located(load):
    reading = load("title,body,label\nLamp fails,It broke in a day,bug\nOdd, very odd,It is,slow,bug\n")
    assert reading.skipped == {1: "extra_cells"}
    assert "line 3 has 5 cells" in reading.said


def test_a_file_of_such_rows_is_refused(load):
    with pytest.raises(DataError, match=r"line 2 has 4 cells.*quotes"):
        load("text,label\n" + "".join(f"costs 1,000,{i}00,{i}\n" for i in range(9)))


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("before", [2, 3000])
def test_stray_quotes_swallow_no_rows_in_silence(load, separator, before):
    texts = [f"An ordinary row {i}" for i in range(before)]
    texts += ['"Never closed', "In between them", 'A screen of 15"', '"Great" she said', '"Open to the end', "The last"]
    content = f"text{separator}label\n" + "".join(f"{text}{separator}good\n" for text in texts)
    reading, seeds = load(content), [(text, "good") for text in texts]
    assert load(content, quoting="none").seeds == seeds
    if before == 2:
        assert reading.seeds == seeds
    else:
        assert reading.seeds == seeds[:before]
        assert reading.skipped == dict.fromkeys(range(before, len(texts)), "bad_quotes")
        assert f"line {before + 2} has a stray quote; mend it, or give --quoting none" in reading.said


def test_texts_keep_their_line_breaks_and_separators(load):
    text = "Hi, team\r\n\r\na,b\nthanks\u2028bye"
    assert load(f'text,label\n"{text}",bug\nIt is fine,other\n').seeds[0] == (text, "bug")


def test_a_field_of_200_000_characters(load):
    text = "line, one\n" * 20_000 + "end"
    assert load(f'text,label\n"{text}",bug\nIt is fine,other\n').seeds == [(text, "bug"), ("It is fine", "other")]


@pytest.mark.parametrize("header", ["", "Nr;Datum;Preis;Kommentar;Sterne\n"])
def test_semicolons_with_decimal_commas(load, header):
    rows = [("Hell, und billig dazu", "5"), ("Nach einem Tag kaputt", "1"), ("Gut, wirklich sehr gut", "5")]
    content = header + "".join(f"{i};0{i}.02.2024;12,{i}9;{t};{s},0\n" for i, (t, s) in enumerate(rows, 1))
    assert load(content).seeds == rows


@pytest.mark.parametrize("name", ["tweets.csv", "tweets.txt"])
@pytest.mark.parametrize("header", ["", "tweet\n"])
def test_one_column_keeps_its_commas(load, name, header):
    texts = ["Lovely", "ugh, monday again", "@sam yes, yes, yes", '"Best day" he said; sure', "so tired, going to bed"]
    assert load(header + "\n".join(texts), name).seeds == [(text, None) for text in texts]


def test_comments_above_one_column_are_no_texts(load):
    assert load("# Exported: 2024-01-02\ntext\nLovely\n").seeds == [("Lovely", None)]


def test_empty_texts_are_counted(load):
    reading = load('text\nLovely\n""\n"   "\nN/A\n')
    assert reading.seeds == [("Lovely", None), ("N/A", None)]
    assert reading.skipped == {1: "empty", 2: "empty"}


def test_a_label_that_is_also_a_column_name_makes_no_header(load):
    rows = [("How so", "question"), ("It crashes at the start", "bug"), ("Where is the log file?", "question")]
    assert load("".join(f"{text},{label}\n" for text, label in rows)).seeds == rows


def test_a_totals_row_is_no_seed(load):
    reading = load("text,price,label\nTotal,1,0\nA good lamp,4,1\nTotal,5,1\n")
    assert reading.seeds == [("Total", "0"), ("A good lamp", "1")]
    assert reading.skipped == {2: "totals"}


def test_options_overrule_every_guess(load):
    content = 'Notes\na~b\n"one"~x\ntwo~y\n'
    reading = load(content, separator="~", quoting="none", header=2, text=("a",), label="2")
    assert reading.seeds == [('"one"', "x"), ("two", "y")]
    assert load("text,label\nfine,1\n", header=0, text=("1",), label="2").seeds == [("text", "label"), ("fine", "1")]


@pytest.mark.parametrize("options", [{"separator": "ab"}, {"encoding": "klingon"}, {"encoding": "zip"}])
def test_a_bad_option_is_named(load, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        load(CLEAN, **options)


@pytest.mark.parametrize("content", ["", "\ufeff", " \n\n", ",,\n,,\n", "id,review,stars\n", "text,label\n,good\n"])
def test_a_file_without_texts_is_refused(load, content):
    with pytest.raises(DataError, match=r"empty|no rows"):
        load(content)
