import json
import shutil
import tracemalloc

import pytest

from tipover.core.errors import DataError
from tipover.data import limits
from tipover.data.options import DataOptions
from tipover.data.pairs import read_pairs
from tipover.data.table import read_data


def sorted_by_label(count):
    return "text,label\n" + "".join(f"This is row {i},{'ab'[2 * i >= count]}\n" for i in range(count))


def labels_of(read, labels, **options):
    return [label for _, label in read([("A text", label) for label in labels], **options).seeds]


def test_minus_one_and_blank_are_no_labels(load):
    reading = load("text,label\na,1\nb,0\nc,-1\nd,\ne,1.0\nf,None\n")
    assert [label for _, label in reading.seeds] == ["1", "0", None, None, "1", None]
    assert reading.table.labels == ["0", "1"]
    assert "Unlabelled (-1, blank, None): 3 rows" in reading.said


def test_the_label_map_makes_minus_one_a_class(read):
    assert labels_of(read, [-1, 1, -1.0], label_map={"-1": "bad", "1": "good"}) == ["-1", "1", "-1"]


def test_spellings_of_a_label_are_merged(read):
    assert labels_of(read, ["Not spam", "not_spam", " not_spam ", "NOT SPAM.", "ｎｏｔ ｓｐａｍ"]) == ["not_spam"] * 5
    different = ["A", "A-", "A+", "1-2", "12", "01", "1", "None"]
    assert labels_of(read, different) == different


def test_the_sample_is_seeded_and_spans_the_file(read, save):
    path = save(sorted_by_label(2000))
    reading = read(path, limit=100)
    rows = [seed.row for seed in reading.table.rows()]
    assert (len(rows), reading.table.total, rows) == (100, 2000, sorted(rows))
    assert [text for text, _ in reading.seeds] == [f"This is row {row}" for row in rows]
    assert 35 < sum(label == "a" for _, label in reading.seeds) < 65
    assert read(path, limit=100).seeds == reading.seeds != read(path, limit=100, seed=1).seeds
    assert set(reading.seeds) < set(read(path, limit=200).seeds)
    assert read(path, limit=1).table.labels == ["a", "b"]
    assert len(read(path, limit=5000).table) == 2000


def test_empty_rows_do_not_change_the_sample(load):
    clean = sorted_by_label(50)
    assert load(clean.replace("a\n", "a\n,\n"), "gaps.csv", limit=9).seeds == load(clean, limit=9).seeds


@pytest.mark.parametrize("limit", [None, 5])
def test_the_fingerprint_follows_the_selected_rows(load, limit):
    content = sorted_by_label(20)
    reading = load(content, limit=limit)
    text, label = reading.seeds[0]

    def same(other):
        return load(other, "moved/other.csv", limit=limit).table.fingerprint == reading.table.fingerprint

    assert same(content.replace(",", ";"))
    assert not same(content.replace(f"{text},", "Another text,"))
    assert not same(content.replace(f"{text},{label}", f"{text},c"))


def test_a_file_may_move_during_a_scan_but_not_change(save, tmp_path):
    table = read_data(save(sorted_by_label(4)), DataOptions())
    moved = shutil.move(tmp_path / "data.csv", tmp_path / "moved.csv")
    assert len(list(table.rows())) == 4
    moved.write_text(sorted_by_label(6))
    with pytest.raises(DataError, match="changed while"):
        list(table.rows())


@pytest.mark.parametrize("name", ["data.csv", "data.jsonl", "data.json"])
def test_memory_does_not_grow_with_the_file(save, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 10**6)  # Smaller JSON documents are held.

    def peak(count):
        rows = [{"text": f"{'word ' * 200}{i}", "label": i % 2} for i in range(count)]
        content = {
            "data.csv": "text,label\n" + "".join("{text},{label}\n".format(**row) for row in rows),
            "data.jsonl": "\n".join(map(json.dumps, rows)),
            "data.json": json.dumps(rows, indent=1),
        }
        path = save(content[name], name)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_data(path, DataOptions()).rows()) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6000) < 1.3 * peak(1200)


def test_pairs_keep_every_row_as_it_is(save):
    expected = [("a b ", "a  b"), ("", ""), ("None", ""), ("007", "7")]
    assert read_pairs(save("id,Variant,Original\n1,a  b,a b \n,,\n3,,None\n4,7,007\n")) == expected
    lines = [
        '{"original": "a b ", "variant": "a  b"}',
        "{torn",
        '{"original": "None"}',
        '{"original":"007","variant":7}',
    ]
    assert read_pairs(save("\n".join(lines), "pairs.jsonl")) == read_pairs(expected) == expected
    with pytest.raises(DataError, match=r"no column 'original'\. Its columns are text, label"):
        read_pairs(save(sorted_by_label(2)))


def test_the_command_shows_the_reading(cli, save):
    path = save("title,body,label\nCrash,\x1b[2J[bold]Café,bug\n,,bug\n")
    shown = cli("data", path)
    assert (shown.status, "\x1b" in shown.out) == (0, False)
    assert "Text: title + body. Label: label." in shown.out
    assert "[bold]Café" in shown.out
    lines = cli("data", path, "--json")
    assert json.loads(lines.out) == {"text": "Crash\n\n\x1b[2J[bold]Café", "label": "bug"}
    assert "Skipped as empty: 1 row" in lines.err
    assert cli("data", path, "--text", "missing").status == 2


@pytest.mark.parametrize(
    ("name", "rows", "labels"),
    [
        ("wild/sms_spam.csv", 5572, 2),
        ("wild/banking77_test.csv", 3080, 77),
        ("github_issues_test.csv", 1416, 3),
        ("agnews_test.csv", 3000, 4),
        ("sst2_dev.csv", 872, 2),
    ],
)
def test_real_files_are_read_as_they_are(read, shared, name, rows, labels):
    reading = read(shared / "data" / name)
    assert (len(reading.seeds), len(reading.table.labels), reading.skipped) == (rows, labels, {})


def test_texts_are_cut_between_words_where_they_have_any(read):
    texts = ["short", "one two  three four", "seven 890", "这盏灯很亮而且很便宜很好"]
    reading = read([(text, "a") for text in texts], max_characters=9)
    assert [text for text, _ in reading.seeds] == ["short", "one two", "seven 890", "这盏灯很亮而且很便"]
    assert "cut to at most 9 characters" in reading.said
