"""A data source as seeds."""

import copy
import hashlib
import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tipover.core.errors import DataError
from tipover.core.hashing import stable_hash, stable_random
from tipover.core.language import UNDETERMINED
from tipover.core.records import Seed, Skipped
from tipover.data import limits
from tipover.data.cells import as_label
from tipover.data.columns import choose_columns, find_column
from tipover.data.exports import read_export
from tipover.data.languages import language_column, language_in
from tipover.data.opening import open_source
from tipover.data.options import DataOptions
from tipover.data.seeds import Extractor, cell, in_order, settle_labels
from tipover.data.source import Broken, Source, counted, listing, shorten

_EXCERPTS, _EXCERPT_CHARACTERS = 3000, 400
_UNSEEN = re.compile("[\x01-\x08\x0e-\x1f\x7f-\xa0\u200b\u202f]")


class Table:
    """The rows to scan. It holds none of them: `rows` reads the source again.

    `total` and `labels` are those of the whole data; the length and the `fingerprint` are those of the selected rows.
    """

    def __init__(self, source: Source, options: DataOptions) -> None:
        if (first := next(source.records(), None)) is None:
            raise DataError(f"{source.name} has no rows. Check that it was saved or exported in full.")
        if not source.columns:
            problem = first.detail if isinstance(first, Broken) else "its rows are empty"
            raise DataError(f"{source.name} can't be used: {problem}. Check the file, or give --format.")
        self.name = source.name
        self._source, self._options = source, options
        self._columns = choose_columns(source, options)
        self._extract = Extractor(source, self._columns, options.max_characters)
        self._language_column = language_column(source)
        survey = _Survey(source, self._extract, options, self._language_column)
        #: The openings of texts from all over the data, in random order, each with its given language or "".
        self.excerpts = [(text, language) for _, text, language in sorted(survey.excerpts, reverse=True)]
        self._languages = survey.languages
        self.total = survey.total
        self.fingerprint = survey.fingerprint
        self._sample = survey.sample
        self._label_of = settle_labels(survey.spellings, options.label_map or ())
        self.labels = in_order({label for label in self._label_of.values() if label is not None}, self._extract.classes)
        lines = [*self._describe_columns(), *self._describe_labels(survey.spellings), *survey.remarks()]
        if options.max_characters:
            lines.append(f"Texts are cut to at most {options.max_characters:,} characters.")
        if self._sample is not None:
            lines.append(f"Selected: {counted(len(self), 'row')} from across the data, with --seed {options.seed}.")
        # File names and headers may hold bytes that no terminal or store takes.
        self.name, *self.description = (line.encode(errors="replace").decode() for line in [self.name, *lines])

    def __len__(self) -> int:
        return self.total if self._sample is None else len(self._sample)

    def rows(self) -> Iterator[Seed | Skipped]:
        left = len(self)
        for row, record in enumerate(self._source.records()):
            if self._sample is None or row in self._sample:
                content = self._extract(record)
                if isinstance(content, Broken):
                    yield Skipped(row, content.reason)
                elif content[1] in self._label_of:
                    yield Seed(row, content[0], self._label_of[content[1]], content[2], self._options.pair_first)
                else:
                    break
                if not (left := left - 1):
                    return
        raise DataError(f"{self.name} changed while it was being read. Run again, on a copy if it is still in use.")

    def column(self, name: str, flag: str) -> tuple[str, dict[int, str]]:
        """Another column's own name, and its value in each selected row. Spellings are merged as those of labels."""
        column, values = find_column(self._source, name, flag), {}
        classes = {str(number): name for number, name in enumerate(self._source.classes.get(column, ()))}
        for row, record in enumerate(self._source.records()):
            if not isinstance(record, Broken) and (self._sample is None or row in self._sample):
                value = as_label(cell(record, column))
                values[row] = shorten(classes.get(value, value), 200).encode(errors="replace").decode()
        spellings = Counter(values.values())
        merged = settle_labels(spellings, spellings)
        return column.encode(errors="replace").decode(), {row: merged[value] or "" for row, value in values.items()}

    def language_of(self, row: int) -> str:
        """As the data gives it."""
        return self._languages.get(row) or UNDETERMINED

    def part(self, rows: Iterable[int]) -> "Table":
        """Some of the selected rows, at least one. They keep their numbers, and `labels` stays whole."""
        part = copy.copy(self)
        part._sample = set(rows)
        part.fingerprint = stable_hash(self.fingerprint, sorted(part._sample))
        part.description = [f"{self.name}: {len(part):,} of {counted(self.total, 'row')}."]
        return part

    def _describe_columns(self) -> list[str]:
        source, columns = self._source, self._columns
        prefix = "" if source.named else "column "
        roles = [f"Text: {prefix}{' + '.join(map(shorten, columns.text))}."]
        if columns.pair is not None:
            roles.append(f"Paired with: {prefix}{shorten(columns.pair)}.")
        if columns.label:
            roles.append(f"Label: {prefix}{listing(columns.label)}.")
        else:
            roles.append("No label column, so the model's own answers are the labels.")
        if self._language_column:
            roles.append(f"Language: {shorten(self._language_column)}.")
        return [f"{source.name}: {counted(self.total, 'row')} ({source.kind}).", " ".join(roles), *source.notes]

    def _describe_labels(self, spellings: Counter[str]) -> list[str]:
        counts: Counter[str | None] = Counter()
        for spelling, label in self._label_of.items():
            counts[label] += spellings[spelling]
        lines = []
        if self.labels:
            shown = [f"{shorten(label, 28)} ({counts[label]:,})" for label in self.labels]
            lines.append(f"{counted(len(shown), 'label')}: {listing(shown, 8)}.")
        if respelt := [f"{old} as {new}" for old, new in self._label_of.items() if new not in (old, None)]:
            lines.append(f"Other spellings were merged: {listing(respelt, 5)}.")
        if counts[None] and self._columns.label:
            marks = [spelling for spelling, label in self._label_of.items() if label is None]
            remedy = f" If {max(marks)} is a class, name it in --label-map." if max(marks) else ""
            lines.append(
                f"Unlabelled ({listing(mark or 'blank' for mark in marks)}): {counted(counts[None], 'row')}.{remedy}"
            )
        return lines


class _Survey:
    """One pass that counts rows and labels, draws the sample and hashes what is selected."""

    def __init__(self, source: Source, extract: Extractor, options: DataOptions, language_column: str | None) -> None:
        self.total = 0
        self.excerpts: list[tuple[float, str, str]] = []
        self.languages: dict[int, str] = {}
        self._draw = stable_random("excerpts").random
        self.spellings: Counter[str] = Counter()
        self._odd_rows: Counter[str] = Counter()
        self._first: dict[str, str] = {}
        everything = hashlib.sha256()
        # The usable rows with the highest random keys: a larger --limit extends a smaller one's sample.
        drawn: list[tuple[float, int, bytes]] = []
        draw, limit = stable_random(options.seed, "sample").random, options.limit
        unreadable, problem = 0, "every text is empty; choose another column with --text"
        for row, record in enumerate(source.records()):
            self.total += 1
            content = extract(record)
            if isinstance(content, Broken):
                everything.update(f"{row} {content.reason}\0".encode())
                where = content.detail if content.detail.startswith("line") else f"row {row}: {content.detail}"
                self._note(f"Skipped as {content.reason}", where)
                if content.reason not in ("empty", "ignored") and (unreadable := unreadable + 1) == 1:
                    problem = where
                continue
            text, label, partner = content
            self.spellings[label] += 1
            self._note_language(row, text, language_in(record, language_column) if language_column else "")
            if len(self.spellings) > limits.MAX_LABELS:
                raise DataError(f"{source.name} has over {limits.MAX_LABELS:,} labels. Give --label or --no-label.")
            if not text.isprintable() and _UNSEEN.search(text):
                self._note("No-break spaces or unseen characters were kept in the text", f"row {row}")
            everything.update(encoded := f"{row}\0{text}\0{label}\0{partner or ''}\0".encode())
            if limit is not None and ((key := draw()) > (drawn[0][0] if len(drawn) == limit else -1)):
                (heapq.heapreplace if len(drawn) == limit else heapq.heappush)(
                    drawn, (key, row, hashlib.sha256(encoded).digest())
                )
        if not self.spellings or unreadable > max(4, self.total / 2):
            raise DataError(f"{'Most' if self.spellings else 'The'} rows of {source.name} can't be used: {problem}.")
        self.sample = None if limit is None or limit >= self.total else {row for _, row, _ in drawn}
        if self.sample is not None:
            everything = hashlib.sha256(b"".join(digest for _, _, digest in sorted(drawn, key=lambda entry: entry[1])))
        self.fingerprint = everything.hexdigest()[:16]

    def remarks(self) -> Iterator[str]:
        for kind, count in self._odd_rows.items():
            yield f"{kind}: {counted(count, 'row')} ({'the first is ' * (count > 1)}{self._first[kind]})."

    def _note_language(self, row: int, text: str, language: str) -> None:
        if language:
            self.languages[row] = language
        if len(self.excerpts) < _EXCERPTS:
            heapq.heappush(self.excerpts, (self._draw(), text[:_EXCERPT_CHARACTERS], language))
        elif (key := self._draw()) > self.excerpts[0][0]:
            heapq.heapreplace(self.excerpts, (key, text[:_EXCERPT_CHARACTERS], language))

    def _note(self, kind: str, where: str) -> None:
        self._odd_rows[kind] += 1
        self._first.setdefault(kind, where)


def read_data(source: object, options: DataOptions) -> Table:
    """From a path, "-", a hub name, a DataFrame, a Dataset, or a list of texts, dicts or (text, label) tuples."""
    return Table(read_export(open_source(source, options)), options)
