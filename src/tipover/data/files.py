"""A file, a pipe or an archive as bytes and as text, readable any number of times."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

import chardet

from tipover.core.errors import DataError, first_line
from tipover.data import limits
from tipover.data.source import listing

#: Stands in for a line that is over the limit.
LONG_LINE = "\udcfe\n"

#: What spreadsheets and editors save. Among all that chardet knows, a rare look-alike such as cp850 often wins.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 "
    "cp866 cp874 mac-roman koi8-r cp932 euc-jp gb18030 big5 cp949"
)
_SAMPLE_BYTES = 2**24
_UNPACKERS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh.1AY&SY": bz2.open, rb"\xfd7zXZ\0": lzma.open}
_CLUTTER = re.compile(r"(\.|~\$|_).*|thumbs\.db|desktop\.ini|dataset_infos\.json|(readme|licen[cs]e)(\.\w+)?")

# Bytes that don't decode become lone surrogates, so that only their row is lost.
codecs.register_error("tipover", lambda error: ("\udcff", error.end))


class DataFile:
    """Holds the file open, so that moving or replacing it during a long scan changes nothing."""

    def __init__(self, name: str, handle: IO[bytes], suffix: str) -> None:
        weakref.finalize(self, handle.close)
        self.name, self.handle, self.suffix = name, handle, suffix
        self._status = os.fstat(handle.fileno())
        self.size = self._status.st_size

    def read_at(self, offset: int, size: int) -> bytes:
        if os.fstat(self.handle.fileno()).st_mtime_ns != self._status.st_mtime_ns:
            raise DataError(f"{self.name} changed while it was being read. Run again, on a copy if it is still in use.")
        self.handle.seek(offset)
        return self.handle.read(size)


class Stream(io.RawIOBase):
    """One pass over a file, with a position of its own."""

    def __init__(self, file: DataFile) -> None:
        self._file, self._offset = file, 0

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        block = self._file.read_at(self._offset, size)
        self._offset += len(block)
        return block

    readall = read


class TextFile:
    def __init__(self, file: DataFile, encoding: str | None) -> None:
        self.file, self.name, self.notes = file, file.name, []
        sample = file.read_at(0, _SAMPLE_BYTES)
        found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS.split())
        if not re.match("text/|application/octet", found["mime_type"] or "text/"):
            raise DataError(f"{self.name} is not a table or a text file: it is {found['mime_type']}. Save it as CSV.")
        self.encoding = codecs.lookup(encoding or found["encoding"] or "utf-8").name.replace("ascii", "utf-8")
        if not encoding and not self.encoding.startswith("utf"):
            words = (word for word in sample.decode(self.encoding, "replace").split() if not word.isascii())
            shown = listing(list(dict.fromkeys(words))[:5])
            self.notes = [f"It was read as {self.encoding}, giving {shown!r}. If that is garbled, give --encoding."]

    def open(self) -> IO[str]:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(Stream(self.file), encoding, "tipover", newline="")  # type: ignore[type-var]

    def lines(self) -> Iterator[str]:
        """With their ends. Only CR and LF end a line."""
        limit = limits.MAX_RECORD_CHARACTERS
        pieces = iter(partial(self.open().readline, limit), "")
        for line in pieces:
            if len(line) == limit and line[-1] not in "\r\n":
                next((rest for rest in pieces if rest[-1] in "\r\n"), None)
                line = LONG_LINE
            yield line


def data_suffix(name: str) -> str:
    """`.csv` for `dev.csv.gz`."""
    return PurePath(re.sub(r"\.(gz|gzip|bz2|xz|zip)$", "", name.lower())).suffix


def is_clutter(name: str) -> bool:
    """Whether a file lies beside the data without being any."""
    return _CLUTTER.fullmatch(name.lower()) is not None


def open_file(source: Path | IO[bytes]) -> DataFile:
    """A pipe, and what an archive holds, are copied to a temporary file."""
    name = source.name if isinstance(source, Path) else "standard input"
    try:
        handle = source.open("rb", buffering=0) if isinstance(source, Path) else source
        if not (isinstance(source, Path) and source.is_file()):
            handle = _copy(name, handle, limits.MAX_UNPACKED_BYTES)
        return _unpack(DataFile(name, handle, data_suffix(name)))
    except (EOFError, RuntimeError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise DataError(f"{name} can't be unpacked ({first_line(error, 80)}). Save or download it again.") from None
    except OSError as error:
        raise DataError(f"{name} can't be read ({error}). Check its permissions, and the space in TMPDIR.") from None


def unpacked_limit(packed_size: int) -> int:
    return min(limits.MAX_UNPACKED_BYTES, max(limits.PACKING_ALLOWANCE_BYTES, limits.MAX_PACKING_RATIO * packed_size))


def _unpack(file: DataFile) -> DataFile:
    magic, limit = file.read_at(0, 10), unpacked_limit(file.size)
    for pattern, unpacker in _UNPACKERS.items():
        if re.match(pattern, magic):
            return DataFile(file.name, _copy(file.name, unpacker(Stream(file)), limit), file.suffix)
    if not magic.startswith(b"PK\x03\x04"):
        return file
    archive = zipfile.ZipFile(file.handle)
    members = [name for name in archive.namelist() if not name.endswith("/") and not is_clutter(PurePath(name).name)]
    if any(name.startswith("xl/") or name == "content.xml" for name in members):
        return file
    if "[Content_Types].xml" in members:
        raise DataError(f"{file.name} is a Word or PowerPoint document. Save the texts as CSV, JSONL or xlsx.")
    if len(members) != 1:
        raise DataError(f"{file.name} holds {listing(members, 5) or 'no data'}. Unpack it and name one file or folder.")
    return DataFile(file.name, _copy(file.name, archive.open(members[0]), limit), data_suffix(members[0]))


def _copy(name: str, stream: IO[bytes], limit: int) -> IO[bytes]:
    # The copy has no name on disk, so even SIGKILL leaves nothing behind.
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    while block := stream.read(2**20):
        if copy.tell() + len(block) > limit:
            copy.close()
            raise DataError(f"{name} unpacks to more than {limit // 2**20:,} MB. If that is right, unpack it first.")
        copy.write(block)
    copy.flush()
    return copy
