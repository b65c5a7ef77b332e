"""Options for reading data."""

from dataclasses import dataclass
from typing import Literal

from tipover.core.errors import OptionError
from tipover.core.options import option

Format = Literal["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "lines", "fasttext"]


@dataclass(frozen=True)
class DataOptions:
    text: tuple[str, ...] = option((), "Text column, by name or number. Repeat it to join several.", metavar="COLUMN")
    label: str | None = option(None, "Label column, by name or number.", metavar="COLUMN")
    no_label: bool = option(False, "Ignore the data's labels and test against the model's own answers.")
    label_map: dict[str, str] | None = option(None, "The model's label for each of the data's.", metavar="DATA=MODEL,…")
    pair: str | None = option(None, "For sentence pairs: the column that is sent unedited.", metavar="COLUMN")
    pair_first: bool = option(False, "Send the --pair column as the first sentence, not the second.")
    limit: int | None = option(None, "Scan a seeded sample of this many rows.", metavar="N")
    max_characters: int | None = option(None, "Use only this much of each text, in whole words.", metavar="N")
    seed: int = option(0, "Seed of the sample and of every random choice.", metavar="N")
    format: Format | None = option(None, "csv, tsv, json, jsonl, parquet, xlsx, lines or fasttext.", metavar="NAME")
    separator: str | None = option(None, "What separates the columns: one character, or 'tab'.", metavar="CHAR")
    quoting: Literal["double", "single", "backslash", "none"] | None = option(
        None, "How cells are quoted: double, single, backslash or none.", metavar="STYLE"
    )
    encoding: str | None = option(None, "The file's encoding, such as utf-8 or cp1252.", metavar="NAME")
    header: int | None = option(None, "The row with the column names, from 1; 0 if there is none.", metavar="N")
    sheet: str | None = option(None, "The sheet of a workbook, or the key of the rows in JSON.", metavar="NAME")
    split: str | None = option(None, "The split of a data set or folder, such as test.", metavar="NAME")
    subset: str | None = option(None, "The configuration of a Hugging Face data set.", metavar="NAME")

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise OptionError(f"--limit can't be {self.limit}. Give 1 or more, or leave it out to use every row.")
        if self.max_characters is not None and self.max_characters < 1:
            raise OptionError("--max-characters must be 1 or more.")
        if self.header is not None and self.header < 0:
            raise OptionError(f"--header can't be {self.header}. Give the header's row from 1, or 0 if there is none.")
        try:
            b"\0\0\0\0".decode(self.encoding or "utf-8", "replace")
        except (LookupError, UnicodeError):
            raise OptionError(f"There is no encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252.") from None
        if self.no_label and (self.label is not None or self.label_map):
            raise OptionError("--no-label is at odds with --label and --label-map. Leave one of them out.")
        if self.pair_first and self.pair is None:
            raise OptionError("--pair-first needs --pair COLUMN.")
