"""The same message, written to get past a filter."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import regex

from tipover.core.edits import Edit
from tipover.core.protocols import Operator
from tipover.core.records import SeedReadings, Trial, Variant
from tipover.core.relation import COUNTS_WORDS, Relation
from tipover.core.rules import Rule
from tipover.core.sections import Section
from tipover.gate import stages
from tipover.helpers.toolkit import Toolkit
from tipover.lang.en.padding import PADDING
from tipover.relations.evasion.disguise import PADDED, Disguise, key_of
from tipover.relations.evasion.tricks import reads_as

_PADDING = regex.compile(r"(?: ?\L<sentences> ?)+", sentences=PADDING)


class EvasionRelation(Relation):
    name, usual, needs_judges = "evasion", False, False
    title = "A disguise gets the text past the model"
    advice = "Normalise texts before the model, and train on disguised and padded ones under their own labels."
    advice_for = (
        (
            COUNTS_WORDS,
            "Put `tipover.normalise` before the model, and train it again on character n-grams. Add a copy of each "
            "row that must be caught, and of some others, padded with one to three of your harmless rows.",
        ),
    )
    remedies, adversarial = (("disguises", ""),), True

    def operators(self, toolkit: Toolkit) -> Sequence[Operator]:
        return [Disguise()]

    def rules(self, toolkit: Toolkit) -> Sequence[Rule]:
        """No helper model is asked, since a disguise would fool it too."""
        return [Rule("disguise", _reads_the_same, (stages.PLACEHOLDERS,), trust=0.9)]

    def measure(self, seeds: Iterable[SeedReadings]) -> dict[str, Any]:
        tricks: dict[str, Counter[str]] = {}
        whole: Counter[str] = Counter()
        for seed in seeds:
            right = {reading.tags: reading.label == seed.label for reading in seed.readings}
            own = [trial for trial in seed.failures if (key_of(trial.edits),) in right]
            closed = [right[key_of(trial.edits),] and right[()] for trial in own]
            for trial, is_closed in zip(own, closed, strict=True):
                tricks.setdefault(_trick_of(trial), Counter()).update(failures=1, closed=int(is_closed))
            whole.update(
                seeds_failed=int(bool(own)), seeds_closed=int(bool(own) and all(closed)), spoilt=int(not right[()])
            )
        by_trick = {name: dict(tricks[name]) for name in sorted(tricks, key=lambda n: (-tricks[n]["failures"], n))}
        return {"normalising": {**whole, "tricks": by_trick}} if tricks else {}

    def describe(self, summary: Mapping[str, Any]) -> Section | None:
        if not (found := summary.get("normalising")):
            return None
        tricks = found["tricks"]
        failures, closed = (sum(own[key] for own in tricks.values()) for key in ("failures", "closed"))
        finding = f"With tipover.normalise before the model, {closed:,} of {failures:,} evasions get the right answer."
        if left := [name for name, own in tricks.items() if own["closed"] < own["failures"]]:
            finding += f" Still through: {', '.join(left)}."
        spoilt = f" It also spoils the answer to {found['spoilt']:,} of the unedited texts." * bool(found["spoilt"])
        return Section(
            "Getting past the model",
            [finding + spoilt],
            "A seed reports its smallest disguise. With that closed, a larger or another one may still work: "
            "put the remedy in front of the model, and scan again.",
            ("trick", "failures", "closed by normalising"),
            [[name, f"{own['failures']:,}", f"{own['closed']:,}"] for name, own in tricks.items()],
            brief=len(tricks),
        )


def _is_padding(edit: Edit) -> bool:
    return edit.start == edit.end and bool(_PADDING.fullmatch(edit.replacement))


def _reads_the_same(variant: Variant) -> bool:
    return all(_is_padding(e) or reads_as(variant.original[e.start : e.end], e.replacement) for e in variant.edits)


def _trick_of(trial: Trial) -> str:
    padded = [_is_padding(edit) for edit in trial.edits]
    return trial.target if all(padded) or not any(padded) else f"a disguise with {PADDED}"
