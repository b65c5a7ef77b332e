"""What relations have measured beyond their failures, and the slices: as figures, and in words."""

from collections.abc import Mapping
from typing import Any

from tipover.core.records import SeedReadings
from tipover.core.sections import Section
from tipover.engine.store import Reader
from tipover.features.scan.census import Census
from tipover.features.scan.slices import slice_sections
from tipover.relations.registry import RELATIONS


def measure_relations(store: Reader, census: Census, relation_of: Mapping[str, str]) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, relation in RELATIONS.items():
        seeds = (
            SeedReadings(str(census.rows[row].prediction), readings, census.rows[row].failures)
            for operator, own in relation_of.items()
            if own == name
            for row, readings in store.readings(operator)
        )
        figures |= relation.measure(seeds)
    return figures


def sections_of(summary: Mapping[str, Any]) -> list[Section]:
    measured = (relation.describe(summary) for relation in RELATIONS.values())
    return [*filter(None, measured), *slice_sections(summary)]
