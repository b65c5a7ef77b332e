"""Matching the data's labels to those of the model under test."""

from dataclasses import dataclass

from tipover.core.classifier import Classifier
from tipover.core.events import log
from tipover.data.labels import check_accuracy, match_labels
from tipover.data.options import DataOptions
from tipover.data.table import Table
from tipover.engine.primer import Confusion
from tipover.engine.store import Store


@dataclass(frozen=True)
class Labelling:
    table: Table
    classifier: Classifier
    reading: DataOptions
    store: Store

    def match(self, confusion: Confusion) -> dict[str, str]:
        classifier, label_map = self.classifier, self.reading.label_map
        # A model that gives only labels shows them as it goes, and may not have shown them all.
        open_ended = not classifier.labels or bool(classifier.describe().get("labels_only"))
        known = list(classifier.labels)
        if open_ended and not classifier.multi_label:
            # On Ray it is the workers' copies that have answered.
            known = sorted({*known, *(answer for _, answer in confusion)})
        wanted = [(label_map or {}).get(label, label) for label in self.table.labels]
        unseen = [label for label in wanted if label.casefold() not in {name.casefold() for name in known}]
        if open_ended and len(unseen) < len(wanted):
            known += dict.fromkeys(unseen)
        return match_labels(self.table.labels, known, label_map, multi_label=classifier.multi_label)

    def settle(self, confusion: Confusion) -> dict[str, str]:
        mapping = self.match(confusion)
        if any(theirs.casefold() != ours.casefold() for theirs, ours in mapping.items()):
            log.info("Labels: %s", ", ".join(f"{theirs}={ours}" for theirs, ours in mapping.items()))
        if confusion and (warning := check_accuracy(confusion, mapping, explicit=bool(self.reading.label_map))):
            log.warning("%s", warning)
            self.store.put(warnings=[warning])
        return mapping
