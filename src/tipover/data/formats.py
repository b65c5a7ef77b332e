"""Choosing a file's reader. The content decides; the name only settles doubts."""

import re
from collections.abc import Iterator

from tipover.core.errors import DataError
from tipover.data import limits
from tipover.data.arrow import read_arrow
from tipover.data.delimited import read_delimited
from tipover.data.exports import rasa
from tipover.data.files import DataFile, TextFile
from tipover.data.json_files import read_json
from tipover.data.lines import read_lines
from tipover.data.options import DataOptions
from tipover.data.source import Source
from tipover.data.workbook import read_workbook

_DELIMITED = (".csv", ".tsv", ".tab", ".psv")
_JSON = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (*_DELIMITED, *_JSON, ".parquet", ".arrow", ".feather", ".xlsx", ".xlsm", ".xls", ".ods")

_JSON_START = re.compile(r'((//|```).*\s+)?(\{\s*["}]|\[\s*[\[{"\]])')
#: Read as lines, these would give a scan that means nothing. Each is known by its suffixes or by how it starts.
_OTHER_FILES = {
    "not a table or a text file": ("", r"([^\x02-\x08\x0e-\x19]{0,100}+[\x02-\x08\x0e-\x19]){8}"),
    "a Git LFS pointer, whose data `git lfs pull` fetches": ("", r"version https://git-lfs"),
    "a CoNLL-U file, with one word a line": (".conllu", r"(#.*\s+)*+\d+(\t[^\t\n]+){9}\n"),
    "a CoNLL file, with one tagged word a line": (".conll .iob", r"(\S+([\t ]\S+){0,2}[\t ](O|[BIES]-\S+)\n+){4}"),
    "a file of numeric features": (".svm .libsvm", r"([-+\d.,]+( \d+:[-+\d.e]+)+ ?\n){2}"),
    "a web page or XML": (".html .htm .xml", r"<(?i:!doctype |html|\?xml)"),
    "a Jupyter notebook": (".ipynb", r'\{\s*"cells":\s*\[\s*\{[^\[]*"cell_type"'),
    "a Weka ARFF file": (".arff", r"(%.*\s+)*+@(?i:relation) "),
    "a file of subtitles": (".srt .vtt", r"WEBVTT|\d+\s+\d\d:\d\d:\d\d,\d+ --> "),
    "an SQL dump": (".sql", r"((--|/\*).*\s+)++(CREATE TABLE|INSERT INTO|DROP TABLE|SET \w+ ?=)"),
    "Rasa 1's Markdown, which Rasa 2 converts to YAML": ("", r"## ?intent:"),
    "a document": (".md .rst .tex .rtf", r"\{\\rtf|\\documentclass"),
    "a file of settings, or YAML without Rasa's `nlu`": (".yml .yaml .toml .ini .cfg", r"version: .*\n"),
    "program code": (".py .js .ts .java .c .cpp .go .rs .sh", r"#!/"),
}


def read_file(file: DataFile, options: DataOptions) -> Source:
    magic = file.read_at(0, 8)
    if options.format == "parquet" or magic.startswith((b"PAR1", b"ARROW1\0", b"\xff\xff\xff\xff")):
        return read_arrow(file)
    if options.format == "xlsx" or magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(file, options)
    text = TextFile(file, options.encoding)
    try:
        source = _read_text(text, options)
    except UnicodeError:  # UTF-16 and UTF-32 raise it when their byte-order mark is missing.
        raise DataError(f"{file.name} is not {text.encoding}. Leave out --encoding, or give another.") from None
    except RecursionError:
        raise DataError(f"{file.name} {limits.TOO_DEEP}. Export only the text and the label.") from None
    source.kind += f", {text.encoding.removesuffix('-sig')}"
    return source.noting(text.notes)


def _read_text(text: TextFile, options: DataOptions) -> Source:
    head, suffix, chosen = list(_head(text)), text.file.suffix, options.format
    start = "".join(line[:500].rstrip() + "\n" for line in head).lstrip()
    if not start:
        raise DataError(f"{text.name} is empty. Check that it was saved or exported in full.")
    if chosen is None and suffix not in _DELIMITED and rasa.START.search(start):
        return rasa.read(text)
    for kind, (suffixes, pattern) in _OTHER_FILES.items():
        if chosen is None and (suffix in suffixes.split() or re.match(pattern, start)):
            raise DataError(f"{text.name} is {kind}. Save one text a row as CSV or JSONL, or insist with --format.")
    is_json = _JSON_START.match(start) and (suffix not in _DELIMITED or head[-1].rstrip().endswith(("}", "]")))
    if chosen in ("json", "jsonl") or (chosen is None and (suffix in _JSON or is_json)):
        return read_json(text, head, options)
    tagged = 2 * sum("__label__" in line for line in head) > sum(not line.isspace() for line in head)
    if chosen in ("lines", "fasttext") or (chosen is None and options.separator is None and tagged):
        return read_lines(text, head, options, tagged=chosen != "lines")
    expected = suffix in _DELIMITED or any((chosen, options.separator, options.quoting))
    return read_delimited(text, head, options, expected=expected) or read_lines(text, head, options, tagged=False)


def _head(text: TextFile) -> Iterator[str]:
    """Enough lines to tell the format by. Stopping inside a quoted cell would make its quote look like a stray one."""
    characters = quotes = 0
    for line in text.lines():
        yield line
        characters, quotes = characters + min(len(line), 2**13), quotes + line.count('"')
        if characters > (2**20 if quotes % 2 else 2**16):
            return
