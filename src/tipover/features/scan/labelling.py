"""Matching the data's labels to those of the model under test."""

from dataclasses import asdict, dataclass

from tipover.core.classifier import Classifier
from tipover.core.events import log
from tipover.core.options import unknown_name
from tipover.core.records import LABEL_JOINER
from tipover.data.cells import label_key
from tipover.data.labels import check_accuracy, match_labels
from tipover.data.options import DataOptions
from tipover.data.table import Table
from tipover.engine.direction import Direction
from tipover.engine.options import SearchOptions
from tipover.engine.primer import Confusion
from tipover.engine.store import Rows, Store


@dataclass(frozen=True)
class Labelling:
    table: Table
    classifier: Classifier
    reading: DataOptions
    search: SearchOptions
    store: Store

    def match(self, confusion: Confusion) -> dict[str, str]:
        classifier, label_map = self.classifier, self.reading.label_map
        # A model that gives only labels shows them as it goes, and may not have shown them all.
        open_ended = not classifier.labels or classifier.labels_only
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
        self.store.put(direction=asdict(self._direction(mapping)))
        return mapping

    def _direction(self, mapping: dict[str, str]) -> Direction:
        """A label may be spelt as the model or the data spells it. One that neither has could never be broken."""
        answers = (case.prediction.label for case in self.store.cases(Rows.ANSWERED))
        own = {*self.classifier.labels, *mapping.values(), *answers}
        if self.classifier.multi_label:
            own = {part for label in own for part in label.split(LABEL_JOINER)}
        known = {label_key(theirs): ours for theirs, ours in mapping.items()} | {label_key(n): n for n in sorted(own)}
        sides = (self.search.from_label, self.search.to_label)
        for name in (name for side in sides for name in side if label_key(name) not in known):
            raise unknown_name("label", name, own)
        return Direction(*([name if name in own else known[label_key(name)] for name in side] for side in sides))
