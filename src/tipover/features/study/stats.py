"""Paired comparisons from a table of cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from os import PathLike
from pathlib import Path

from tipover.core.errors import DataError
from tipover.core.events import log
from tipover.data.cells import as_string
from tipover.data.names import name_key
from tipover.data.opening import open_source
from tipover.data.options import DataOptions
from tipover.data.source import Broken, counted, listing
from tipover.features.study.layout import CELLS_FILE
from tipover.features.study.statistics import Contrast, Place, Rates, Ratio, compare_cells, headline_ratios

_NOT_MEASURED = ("", "nan", "n/a", "na")


@dataclass(frozen=True)
class Statistics:
    comparisons: list[Contrast]
    ratios: list[Ratio]


def stats(cells: object, *, column: str = "asr_post") -> Statistics:
    """Compares the rates in `column` of a study's folder, or of a file, DataFrame or list shaped like its cells.csv."""
    if isinstance(cells, str | PathLike) and (inside := Path(cells).expanduser() / CELLS_FILE).is_file():
        cells = inside
    rates = _read_rates(cells, column)
    if not (comparisons := compare_cells(rates)):
        raise DataError(
            "No two cells can be compared. A pair shares its data set and model, and differs either in its operator "
            "or in its explainer."
        )
    return Statistics(comparisons, headline_ratios(rates))


def _read_rates(cells: object, column: str) -> Rates:
    source = open_source(cells, DataOptions(text=Place._fields))
    spelt = {name_key(name): name for name in source.columns}
    if missing := [name for name in (*Place._fields, column) if name_key(name) not in spelt]:
        raise DataError(
            f"{source.name} has no column {missing[0]!r}. Its columns are {listing(source.columns)}. "
            f"It needs {', '.join(Place._fields)} and a rate, which --column names."
        )
    rates: dict[Place, float | None] = {}
    for number, record in enumerate(source.records(), 1):
        if isinstance(record, Broken):
            raise DataError(f"Row {number} of {source.name} can't be read ({record.detail}). Mend it.")
        dataset, model, explainer, operator = (_text(record, spelt[name_key(name)]) for name in Place._fields)
        place = Place(dataset, model, explainer.lower(), operator.lower())
        if place in rates:
            raise DataError(f"{source.name} has the cell {', '.join(place)} twice. Keep one, or name them apart.")
        rates[place] = _rate(_text(record, spelt[name_key(column)]), f"Row {number} of {source.name}")
    if blank := sum(rate is None for rate in rates.values()):
        log.warning("Left out, with their pairs: %s with no %s.", counted(blank, "cell"), column)
    return {place: rate for place, rate in rates.items() if rate is not None}


def _text(record: Mapping[str, object], column: str) -> str:
    return as_string(record.get(column)).strip()


def _rate(text: str, where: str) -> float | None:
    if text.lower() in _NOT_MEASURED:
        return None
    try:
        if isfinite(rate := float(text.removesuffix("%").replace(",", "."))):
            return rate
    except ValueError:
        pass
    raise DataError(f"{where} has the rate {text[:40]!r}. Give a number, or leave it blank.")
