"""Folders: one for each class, one that `save_to_disk` wrote, or files named after their splits."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tipover.core.errors import DataError
from tipover.data import limits
from tipover.data.files import TextFile, data_suffix, is_clutter, open_file
from tipover.data.formats import TABLE_SUFFIXES, read_file
from tipover.data.names import SPLITS, choose_split, name_key, name_words
from tipover.data.options import DataOptions
from tipover.data.source import Broken, Record, Source, counted, listing

#: IMDB keeps its unlabelled reviews in such a folder.
_UNLABELLED = ("unsup", "unlabeled", "unlabelled")


def read_folder(folder: Path, options: DataOptions) -> Source:
    folders = {entry.name: entry for entry in _entries(folder) if entry.is_dir()}
    files = [entry for entry in _entries(folder) if entry.name not in folders]
    splits = sum(name_key(name) in SPLITS for name in folders)
    if (folder / "dataset_dict.json").is_file() or 2 * splits > len(folders):
        split, notes = choose_split(folder.name, folders, options.split)
        return read_folder(folders[split], options).noting(notes)
    if list(folders) == ["data"]:
        return read_folder(folders["data"], options)
    if (folder / "dataset_info.json").is_file():
        files = [file for file in files if file.suffix != ".json" and not file.name.startswith("cache-")]
    tables = [file for file in files if data_suffix(file.name) in TABLE_SUFFIXES]
    tables = tables or [file for file in files if file.suffix in (".yml", ".yaml")]
    if len(folders) < 2 and (tables or (files and all(map(_split_of, files)))):
        return _read_tables(folder, tables or files, options)
    notes = [f"Left out, since they are in no class: {listing(file.name for file in files)}."] * bool(folders and files)
    return _read_documents(list(folders.values()) or [folder], bool(folders), options).noting(notes)


def _entries(folder: Path) -> list[Path]:
    try:
        return [entry for entry in sorted(folder.iterdir()) if not is_clutter(entry.name)]
    except OSError as error:
        raise DataError(f"{folder} can't be listed: {error.strerror}. Check its permissions.") from None


def _split_of(file: Path) -> str | None:
    return next((word for word in name_words(file.name) if word in SPLITS), None)


def _read_tables(folder: Path, files: list[Path], options: DataOptions) -> Source:
    notes: list[str] = []
    if splits := list(dict.fromkeys(filter(None, map(_split_of, files)))):
        split, notes = choose_split(folder.name, splits, options.split)
        files = [file for file in files if _split_of(file) == split]
    names = listing((file.name for file in files), 6)
    # Shards differ only in their numbers, or in the hash after them.
    if len({(re.sub(r"-0.*|\d", "", file.name), file.suffix) for file in files}) > 1:
        raise DataError(f"{folder} holds several tables: {names}. Name one of them.")

    def records() -> Iterator[Record | Broken]:
        for file in files:
            for record in read_file(open_file(file), options).records():
                yield (
                    replace(record, detail=f"in {file.name}, {record.detail}") if isinstance(record, Broken) else record
                )

    return replace(read_file(open_file(files[0]), options), records=records).noting([*notes, f"Read from {names}."])


def _read_documents(folders: list[Path], labelled: bool, options: DataOptions) -> Source:
    notes: list[str] = []

    def documents(folder: Path, label: str | None) -> Iterator[Record | Broken]:
        entries = _entries(folder)
        yield from (read_document(entry, label) for entry in entries if not entry.is_dir())
        for inner in (entry for entry in entries if entry.is_dir() and not entry.is_symlink()):
            yield from documents(inner, label)

    def read_document(file: Path, label: str | None) -> Record | Broken:
        where = f"{file.parent.name}/{file.name}"
        if not file.is_file() or data_suffix(file.name) in TABLE_SUFFIXES:
            return Broken("unreadable", f"{where} is not a plain text; to read a table, name its file")
        try:
            text = TextFile(open_file(file), options.encoding)
            if text.notes and not any("--encoding" in note for note in notes):
                notes.append(f"Not every file is UTF-8; the first is {where}. {text.notes[0]}")
            return {"text": text.open().read(limits.MAX_RECORD_CHARACTERS), "label": label}
        except (DataError, UnicodeError):
            return Broken("unreadable", f"{where} is not a text file that can be opened")

    def records() -> Iterator[Record | Broken]:
        for folder in folders:
            yield from documents(folder, folder.name if folder.name not in _UNLABELLED else None)

    kind = f"a file for each text, in {counted(len(folders), 'folder')}"
    return Source("", kind, ["text", "label"] if labelled else ["text"], records, notes)
