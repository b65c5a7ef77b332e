"""The rows that a model gets wrong, found before any search. They are no pairs, so the other model skips them."""

from contextlib import suppress
from itertools import islice

from tipover.core.answers import ask
from tipover.core.classifier import Classifier
from tipover.core.errors import DataError
from tipover.core.records import Seed
from tipover.data.labels import match_labels
from tipover.data.options import DataOptions
from tipover.data.table import Table

_CHUNK_ROWS = 256


def mistaken_rows(classifier: Classifier, table: Table, reading: DataOptions) -> set[int]:
    """It is empty where it takes a scan to match the labels, or to tell what is wrong with them."""
    labels, mistaken = _label_map(classifier, table, reading), set[int]()
    seeds = (seed for seed in table.rows() if isinstance(seed, Seed) and seed.label is not None)
    while labels and (chunk := list(islice(seeds, _CHUNK_ROWS))):
        # Reduced precision picks the rows that are worth an exact answer.
        for exact in (False, True) if classifier.approximate else (True,):
            given = zip(chunk, ask(classifier, [seed.model_input() for seed in chunk], exact=exact), strict=True)
            chunk = [seed for seed, answer in given if not answer.error and answer.label != labels[str(seed.label)]]
        mistaken.update(seed.row for seed in chunk)
    return mistaken


def _label_map(classifier: Classifier, table: Table, reading: DataOptions) -> dict[str, str]:
    """A function shows its labels with the answers in its fingerprint. Without scores it may never show them all."""
    if not classifier.labels:
        classifier.fingerprint()
    if classifier.labels and not classifier.describe().get("labels_only"):
        with suppress(DataError):
            return match_labels(table.labels, classifier.labels, reading.label_map, multi_label=classifier.multi_label)
    return {}
