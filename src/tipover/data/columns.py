"""Choosing the columns that hold the text and the label: by their names first, then by their values."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

from tipover.core.errors import DataError
from tipover.core.hashing import stable_random
from tipover.data import names
from tipover.data.cells import as_label, as_string, is_figure, is_number, word_count
from tipover.data.names import name_key, name_words
from tipover.data.options import DataOptions
from tipover.data.source import PREVIEW_ROWS, Record, Source, listing


@dataclass(frozen=True, slots=True)
class Columns:
    """Several `label` columns are each a class, marked with 1 where it applies."""

    text: tuple[str, ...]
    label: tuple[str, ...]
    pair: str | None


class _Values:
    """What some rows of a column hold."""

    def __init__(self, rows: Sequence[Record], column: str) -> None:
        self.cells = [_brief(row.get(column)) for row in rows]
        self.filled = [cell for cell in self.cells if cell]
        self.distinct = len(set(self.filled))
        self.repeats = len(self.filled) >= max(10, 2 * self.distinct)
        self.words = sum(word_count(cell) for cell in self.filled if not is_figure(cell)) / max(1, len(rows))
        self.is_prose = self.words >= (5 if self.repeats else 2)

    def could_be_labels(self, few: int) -> bool:
        """Mostly filled, with short values that are no dates, addresses or fractions: `few`, or some that repeat."""
        odd = any("://" in cell or (is_figure(cell) and not cell.lstrip("-").isdecimal()) for cell in self.filled)
        plain = 2 * len(self.filled) >= len(self.cells) > 0 and self.words < 5 and not odd
        counting = self.distinct == len(self.filled) > 2 and not self.words
        return plain and not counting and (self.distinct <= few or self.distinct <= 0.8 * len(self.filled))


def choose_columns(source: Source, options: DataOptions) -> Columns:
    """Adds its doubts to the source's notes."""
    text = tuple(find_column(source, name, "--text") for name in options.text)
    pair = None if options.pair is None else find_column(source, options.pair, "--pair")
    label: tuple[str, ...] = ()
    if options.label is not None:
        whole = name_key(options.label) in map(name_key, source.columns)
        label = tuple(
            find_column(source, name, "--label") for name in ([options.label] if whole else options.label.split(","))
        )
    rows = [row for row in source.preview() if any(map(_brief, row.values()))]
    values = {column: _Values(rows, column) for column in source.columns if column not in source.bookkeeping}

    def free() -> dict[str, _Values]:
        taken = {name_key(column) for column in (*text, *label, pair) if column}
        spelt = {name_key(column): column for column in reversed(values) if name_key(column) not in taken}
        return {column: values[column] for column in reversed(spelt.values())}

    if not label and not options.no_label:
        label = (source.label,) if source.label and source.label not in (*text, pair) else _named_label(source, free())
    text = text or tuple(column for column in source.text if column not in (*label, pair)) or _text(source, free())
    if not label and not options.no_label:
        narrow = sum(2 * len(column.filled) >= len(rows) for column in values.values()) <= 3
        label = _repeating_label(source, [c for c, v in free().items() if not _is_detail(c) and not v.is_prose], narrow)
    if len({*text, *label, pair}) <= len(text) + len(label):
        raise DataError("One column is named twice. Give --text, --label and --pair a column each.")
    return Columns(text, label, pair)


def find_column(source: Source, name: str, flag: str) -> str:
    """By its name, however that is spelt, or by its number from 1."""
    known = {str(number): column for number, column in enumerate(source.columns, 1)}
    known |= {name_key(column): column for column in reversed(source.columns)}
    if name_key(name) not in known:
        problem = f"{source.name} has no column {name!r}. Its columns are {listing(source.columns)}."
        raise DataError(f"{problem} Choose one with {flag}.")
    return name if name in source.columns else known[name_key(name)]


def _named_label(source: Source, free: dict[str, _Values]) -> tuple[str, ...]:
    # The answers of an earlier model are not the truth.
    found = _named(list(free), names.LABELS) + [
        column
        for column in _ending(list(free), names.LABELS[: names.LABELS.index("y")])
        if not {"pred", "predicted", "prediction", "model"} & set(name_words(column)) and not free[column].is_prose
    ]
    found = [c for c in found if name_key(c) == "label" or any(_brief(row.get(c)) for row in source.whole_records())]
    if len(free) == 1 or not found:
        return ()
    if others := [column for column in free if column in found[1:] or column.startswith(f"{found[0]} (")]:
        source.notes.append(f"The label could also be in {listing(others)}. Choose with --label.")
    return (found[0],)


def _repeating_label(source: Source, free: list[str], narrow: bool) -> tuple[str, ...]:
    if not free:
        return ()
    # Rows from all over the data: in a file sorted by label, the first ones all have the same.
    draw = stable_random("columns").random
    rows = heapq.nsmallest(PREVIEW_ROWS, source.whole_records(), key=lambda _: draw())
    rows = [row for row in rows if any(map(_brief, row.values()))]
    values = {column: _Values(rows, column) for column in free}
    for column in _named(free, names.MAYBE_LABELS) + _ending(free, names.MAYBE_LABELS):
        if values[column].could_be_labels(few=5):
            return (column,)
    alone = len(source.columns) == 2 and not source.named
    found = [c for c in free if values[c].could_be_labels(few=20 if alone and values[c].words else 3)]
    found = [column for column in found if values[column].distinct > 1 or alone]
    # In a wide export, the one column of few values is more likely `verified` or `retweeted` than the label.
    if len(found) == 1 and (narrow or not source.named):
        source.notes.append(f"Column {found[0]} was taken as the label for its values. See --label and --no-label.")
        return (found[0],)
    if found:
        source.notes.append(f"The label could be in {listing(found)}. Choose with --label.")
    return ()


def _text(source: Source, free: dict[str, _Values]) -> tuple[str, ...]:
    spelt = {name_key(column): column for column in free}
    for first, second in names.SENTENCE_PAIRS:
        if first in spelt and second in spelt:
            raise DataError(
                f"{source.name} holds sentence pairs. Say which one to edit, as in "
                f"--text {spelt[second]} --pair {spelt[first]} --pair-first, or join them by repeating --text."
            )
    worded = [column for column in free if free[column].words or name_key(column) == "text"]
    prose = sorted((column for column in free if free[column].is_prose), key=lambda column: -free[column].words)
    titles = _named(worded, names.TITLES) + _ending(worded, ("title",))
    # `email` may hold addresses, and `feedback` a yes or a no.
    bodies = [c for c in _named(worded, names.TEXTS) if c in prose or not prose or name_key(c) == "text"]
    bodies += _ending([column for column in free if column in prose], names.TEXTS)
    if bodies:
        body = bodies[0]
    elif titles and all(free[column].words < 2 * free[titles[0]].words or column in titles for column in prose):
        body = titles[0]
    else:
        body = _wordiest(source, free, [column for column in prose if column not in titles] or prose)
    chosen = (*[title for title in titles if title != body and _is_title_of(title, body, free)][:1], body)
    if others := [column for column in prose if column not in chosen and not _is_detail(column)]:
        source.notes.append(f"There is also text in {listing(others)}. Repeat --text to choose or join columns.")
    return chosen


def _wordiest(source: Source, free: dict[str, _Values], prose: list[str]) -> str:
    if len(prose) > 1 and free[prose[0]].words < 2 * free[prose[1]].words:
        raise DataError(f"{source.name} has text in {listing(prose)}. Choose with --text; repeat it to join them.")
    if not prose and (not source.named or (len(free) == 1 and len(source.columns) <= 2)):
        worded = (column for column in free if free[column].words or len(source.columns) == 1)
        prose = sorted(worded, key=lambda column: -free[column].words * free[column].distinct)
    if not prose or (len(source.columns) == 1 and name_key(prose[0]) in names.LABELS):
        raise DataError(f"{source.name} has no text in its columns: {listing(source.columns)}. Choose one with --text.")
    return prose[0]


def _is_title_of(title: str, body: str, values: dict[str, _Values]) -> bool:
    """Not where it is the title of a product or film that many rows share, nor where the body starts with it."""
    titles, bodies = values[title], values[body]
    included = sum(bool(a) and b.startswith(a) for a, b in zip(titles.cells, bodies.cells, strict=True))
    return (
        title.rpartition(".")[0] == body.rpartition(".")[0]
        and not {"product", "movie", "book", "job"} & set(name_words(title))
        and (not titles.repeats or bodies.repeats)
        and included < 0.9 * len(titles.filled)
    )


def _named(columns: list[str], keys: Sequence[str]) -> list[str]:
    """Columns with one of the names, the least nested and likeliest first. `label.name` counts as `label`."""
    ranks: dict[str, tuple[int, int]] = {}
    for column in columns:
        parts = column.removesuffix(".name").split(".")
        for depth, key in ((0, name_key(column)), (len(parts) - 1, name_key(parts[-1]))):
            if key in keys and not (depth and _is_detail(parts[-2])):
                ranks.setdefault(column, (depth, keys.index(key)))
    return sorted(ranks, key=ranks.__getitem__)


def _ending(columns: list[str], keys: Sequence[str]) -> list[str]:
    """Such as `airline_sentiment`."""
    return [c for c in columns if "." not in c and len(words := name_words(c)) > 1 and words[-1] in keys]


def _brief(value: object) -> str:
    """The cell's start. A list of objects, such as an issue's comments, counts as one word."""
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return "_".join(as_label(value)[:400].split())
    cell = as_string(value)[:400].strip()
    return as_label(cell) if is_number(cell) else cell


def _is_detail(column: str) -> bool:
    words = name_words(column.removesuffix(".name"))
    return name_key(column) in names.DETAILS or bool(words and words[-1] in names.DETAILS) or words[:1] == ["unnamed"]
