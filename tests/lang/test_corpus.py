import csv
import subprocess
import sys

import pytest

from tipover.data.options import DataOptions
from tipover.data.table import read_data
from tipover.lang.corpus import Corpus

DUTCH = ["Zet de wekker om zeven uur", "Wat voor weer wordt het morgen?", "Ik wil mijn bestelling annuleren"]
ENGLISH = ["Set an alarm for seven", "What is the weather like?", "I want to cancel my order"]


def corpus(texts):
    return Corpus([(text, "") for text in texts])


@pytest.mark.parametrize("text", ["die is niet goed", "stop alarm", "Speel The Sound of Silence", "12:30"])
def test_the_file_decides_a_row_that_could_be_either(text):
    assert corpus(DUTCH).language_of(text) == "nl"


def test_an_english_file_keeps_its_short_rows_and_shows_its_strays():
    english = corpus([*ENGLISH * 20, DUTCH[2]])
    assert english.is_english and [english.language_of(text) for text in ("stop alarm", DUTCH[2])] == ["en", "nl"]


def test_a_mixed_file_keeps_each_language():
    texts = [*DUTCH, *ENGLISH, "播放 The Sound of Silence"]
    assert list(map(corpus(texts).language_of, texts)) == [*["nl"] * 3, *["en"] * 3, "zh"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (["de", "pt_BR", "zho_Hans", "German", "nb-NO", "arb", ""], ["de", "pt", "zh", "de", "no", "ar", "und"]),
        (["Python", "Rust", "C++", "css", "Java"], ["und"] * 5),
    ],
)
def test_a_language_column_counts_if_it_names_languages(values, codes):
    rows = [{"text": f"row {i} of these", "label": "a", "Language": value} for i, value in enumerate(values)]
    table = read_data(rows, DataOptions())
    assert list(map(table.language_of, range(len(rows)))) == codes


def test_few_short_requests_are_taken_for_english(shared):
    with (shared / "data/intents_train.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    whole = Corpus(read_data([row["text"] for row in rows], DataOptions()).excerpts)
    taken = [row["language"] for row in rows if whole.language_of(row["text"]) == "en"]
    assert taken.count("en") >= 294 and len(taken) - taken.count("en") <= 0.02 * 1500


def test_an_english_scan_imports_nothing_for_other_languages():
    script = f"""
import sys, tipover
tipover.scan(lambda ts: [str("alarm" in t) for t in ts], {ENGLISH}, operator=["typo", "format"], progress=False)
print(*[name for name in ("icu4py", "pypinyin", "janome", "py3langid") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize(("options", "loaded"), [({}, True), ({"language": "nl"}, False)])
def test_the_identifier_loads_beside_the_model_if_the_rows_need_it(tmp_path, options, loaded):
    script = f"""
import atexit, sys, tipover
atexit.register(lambda: print("py3langid" in sys.modules))
tipover.scan({str(tmp_path / "missing.joblib")!r}, {DUTCH}, progress=False, **{options})
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "missing.joblib" in ended.stderr and ended.stdout == f"{loaded}\n"
