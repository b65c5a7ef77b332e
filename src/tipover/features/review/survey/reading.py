"""Files that come back from raters, told apart by their content."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tipover.core.errors import DataError, first_line
from tipover.data.cells import as_string
from tipover.data.opening import open_source
from tipover.data.options import DataOptions
from tipover.data.source import Broken
from tipover.features.review.agreement import Rated
from tipover.features.review.survey import label_studio, mturk, votes
from tipover.features.review.survey.ballots import AnswerFile
from tipover.report.saved_files import VerdictFile
from tipover.writing.documents import read_bytes, read_json


def read_answers(path: Path) -> AnswerFile:
    start = read_bytes(path)[:200].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    content = read_json(path) if start.startswith((b"{", b"[")) else None
    if VerdictFile.recognises(content):
        raise DataError(f"{path} holds verdicts, not survey answers. Import it into the run's folder.")
    if isinstance(content, dict):
        return AnswerFile.parse(content, path)
    try:
        if content is None:
            assignments = _records(path, "an MTurk results file", "WorkerId", "Input.item_1")
            return AnswerFile(ballots=list(mturk.read_ballots(assignments)))
        return AnswerFile(ballots=label_studio.read_ballots(content))
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        kind = "an MTurk results file" if content is None else "a Label Studio export"
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise DataError(f"{path} is not {kind} of this survey ({cause}). Export it again, unchanged.") from None


def read_votes(path: Path) -> list[Rated]:
    items: list[Rated] = []
    try:
        for record in _records(path, "a table of votes", *votes.COUNT_COLUMNS):
            items.append(votes.read_rated(record))
    except ValueError as error:
        raise DataError(f"{path} can't be used at row {len(items)} ({first_line(error)}). Mend that row.") from None
    return items


def _records(path: Path, kind: str, *required: str) -> Iterator[dict[str, Any]]:
    """By the reader for data, so that a table may have been through a spreadsheet."""
    table = open_source(path, DataOptions(text=required[:2]))
    if missing := [column for column in required if column not in table.columns]:
        raise DataError(f"{path} is not {kind}: it has no column {missing[0]!r}. See docs/review.md for the formats.")
    for record in table.records():
        if isinstance(record, Broken):
            raise DataError(f"{path} has a row that can't be read ({record.detail}). Mend it or export it again.")
        cells = {column: as_string(record.get(column)).strip() for column in table.columns}
        if any(cells.values()):
            yield cells
