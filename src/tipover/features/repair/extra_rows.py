"""Rows to add to a model's training data: its failures, and counterexamples to its shortcuts."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tipover.core.edits import apply_edits
from tipover.core.hashing import stable_random
from tipover.core.records import LABEL_JOINER, Seed
from tipover.core.words import has_words
from tipover.engine.results import Case
from tipover.engine.store import Reader, Rows
from tipover.engine.verdicts import failure_id, read_verdicts
from tipover.features.shortcuts.cues import find_cue, insert_cue, remove_cue
from tipover.features.shortcuts.records import Cue, Shortcut
from tipover.lang.registry import HELPERS_LANGUAGE, language_pack

Source = Literal["failure", "variant", "counterexample"]


@dataclass(frozen=True, slots=True)
class ExtraRow:
    """An edited `text` of the data's `row`. It has that row's label, and its partner if it is one of a pair."""

    row: int
    text: str
    source: Source


def failure_rows(store: Reader, operators: Container[str]) -> Iterator[ExtraRow]:
    """Every flip that passed the gate, not only the few a seed that are reported; but none that a person rejected."""
    verdicts = read_verdicts(store)
    for case in store.cases(Rows.FLIPPED):
        for trial in case.flips:
            text = apply_edits(case.seed.text, trial.edits)
            wanted = trial.failed and trial.keeps_label and trial.operator in operators
            if wanted and verdicts.get(failure_id(case.seed, text)) != "rejected":
                yield ExtraRow(case.seed.row, text, "failure")


def may_be_unlearnt(shortcut: Shortcut, cases: Sequence[Case] = ()) -> bool:
    """Honest evidence is confirmed too. And a negation, however suspect, can't come or go under one label."""
    return shortcut.confirmed and shortcut.suspect and not _may_negate(shortcut, cases)


def _may_negate(shortcut: Shortcut, cases: Sequence[Case]) -> bool:
    """Where a language's negations are not known, any word may be one."""
    codes = Counter(case.language for case in cases if shortcut.cue in case.seed.text[: case.visible])
    language = language_pack(max(codes, key=codes.__getitem__, default=HELPERS_LANGUAGE))
    if not language.negations:
        return shortcut.kind in ("word", "phrase") and any(map(str.isalpha, shortcut.cue))
    return any(language.is_negation(word.text) for word in language.words(shortcut.cue))


def counterexamples(cue: Cue, seeds: Sequence[Seed], visible: Sequence[int], count: int) -> Iterator[ExtraRow]:
    """Of `seeds`, labelled as the model spells it: up to `count` with the cue put in, and half as many without it.

    Most of those that get the cue are of other labels, to outweigh the data. Some are of the cue's own label, or the
    model would learn the same shortcut the other way round.
    """
    wanted = {"other": count - count // 4, "own": count // 4, "holder": count // 2}
    for seed, length in zip(seeds, visible, strict=True):
        own = cue.label in (seed.label, *str(seed.label).split(LABEL_JOINER))
        kind = "holder" if find_cue(seed.text, cue) else "own" if own else "other"
        if not wanted[kind] or (kind == "holder" and not own):
            continue
        random = stable_random(seed.row, cue.text)
        edits = remove_cue(seed.text, cue) if kind == "holder" else (insert_cue(seed.text, cue, random, length),)
        if edits and has_words(text := apply_edits(seed.text, edits)):
            wanted[kind] -= 1
            yield ExtraRow(seed.row, text, "counterexample")
