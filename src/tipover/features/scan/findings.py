"""What a run found, read from its store: shortcuts, failures grouped by cause, and the words that failures hang on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from tipover.core.records import LABEL_JOINER, SAME, Failure
from tipover.core.relation import Relation
from tipover.engine.store import Reader
from tipover.features.scan.stored_relations import stored_relations
from tipover.features.shortcuts.cues import find_cue
from tipover.features.shortcuts.records import Shortcut
from tipover.features.shortcuts.stored import read_shortcuts

_FEWEST_SEEDS_FOR_A_WORD = 3

_ABOUT_CRASHES = (
    "The model crashes or gives NaN on edited texts",
    "Mend the code that serves it. Each failure's `error` in failures.jsonl says what was raised.",
)


@dataclass(frozen=True, slots=True)
class Finding:
    """Failures that share a cause. `failures` holds their ids, in the order given; `seeds` counts their rows.

    A suspect shortcut is a finding even with no failures: then its own examples show it.
    """

    kind: Literal["shortcut", "word", "no_answer", "relation"]
    title: str
    advice: str
    failures: tuple[str, ...]
    seeds: int
    shortcut: Shortcut | None = None


def read_findings(store: Reader, failures: Iterable[Failure]) -> list[Finding]:
    """Suspect shortcuts come first, then whatever breaks the most seeds.

    A relation's finding has all its failures, so its figures are the summary's. A word's is a part of those.
    """
    everything = list({failure.id: failure for failure in failures}.values())
    flips = [failure for failure in everything if not failure.error and failure.expect == SAME]
    relations = stored_relations(store)
    suspects, others = [], []
    named: set[str] = set()

    def is_news(members: list[Failure]) -> bool:
        """One cause under a second name is no second finding."""
        return _seeds(failure for failure in members if failure.id not in named) >= _FEWEST_SEEDS_FOR_A_WORD

    def counted(members: list[Failure]) -> tuple[tuple[str, ...], int]:
        named.update(failure.id for failure in members)
        return tuple(failure.id for failure in members), _seeds(members)

    for shortcut in (shortcut for shortcut in read_shortcuts(store) if shortcut.confirmed):
        members = [failure for failure in flips if _explains(shortcut, failure)]
        if shortcut.suspect:
            suspects.append(Finding("shortcut", *_about_suspect(shortcut), *counted(members), shortcut))
        elif is_news(members):
            about = _about_word(shortcut.cue, shortcut.label, False)
            others.append(Finding("word", *about, *counted(members), shortcut))
    for cause, members in _by_word(flips, relations):
        if is_news(members):
            others.append(Finding("word", *_about_word(*cause), *counted(members)))
    if crashes := [failure for failure in everything if failure.error]:
        others.append(Finding("no_answer", *_ABOUT_CRASHES, *counted(crashes)))
    for name in dict.fromkeys(failure.relation for failure in everything if not failure.error):
        members = [failure for failure in everything if failure.relation == name]
        others.append(Finding("relation", *_about_relation(relations[name], members), *counted(members)))
    return suspects + sorted(others, key=lambda finding: -finding.seeds)


def _seeds(failures: Iterable[Failure]) -> int:
    return len({(failure.original, failure.partner) for failure in failures})


def _explains(shortcut: Shortcut, failure: Failure) -> bool:
    """The label went with the cue, or came with it."""
    before, after = (
        shortcut.label in (answer, *answer.split(LABEL_JOINER))
        for answer in (failure.prediction, failure.variant_prediction)
    )
    if before == after:
        return False
    cue = shortcut.as_cue()
    gained = len(find_cue(failure.variant, cue)) - len(find_cue(failure.original, cue))
    return gained > 0 if after else gained < 0


def _by_word(
    failures: Iterable[Failure], relations: Mapping[str, Relation]
) -> list[tuple[tuple[str, str, bool], list[Failure]]]:
    """Keyed by the word, the answer that it speaks for, and whether it was put in."""
    groups = defaultdict(list)
    for failure in failures:
        added = relations[failure.relation].adds_words
        for word in dict.fromkeys(word.lower() for word in failure.words if word.strip()):
            groups[word, failure.variant_prediction if added else failure.prediction, added].append(failure)
    return sorted(groups.items(), key=lambda item: (-_seeds(item[1]), item[0]))


def _about_relation(relation: Relation, failures: list[Failure]) -> tuple[str, str]:
    expected = sorted({failure.expect for failure in failures})
    if expected == [SAME]:
        title, advice = (
            f"Edits of “{relation.name}” change the answer",
            "Train on such edits under their seeds' labels.",
        )
    else:
        title = f"Edits of “{relation.name}” don't get the expected answer: {', '.join(expected)}"
        advice = "Train on such edits under the labels that they should get."
    return relation.title or title, relation.advice or advice


def _about_suspect(shortcut: Shortcut) -> tuple[str, str]:
    what = "" if shortcut.kind == "format" else f"the {shortcut.kind} "
    strip = "Strip it from texts before training and before use, or add" if shortcut.kind != "word" else "Add"
    return (
        f"The model takes {what}“{shortcut.cue}” as a sign of “{shortcut.label}”",
        f"See how the training rows that hold it are labelled. {strip} rows of other labels that hold it.",
    )


def _about_word(word: str, label: str, added: bool) -> tuple[str, str]:
    if added:
        return f"Adding “{word}” turns the answer into “{label}”", "Train on rows of other labels that hold it."
    return (
        f"The answer “{label}” hangs on “{word}”",
        f"Train on rows of “{label}” that say the same in other words or spellings.",
    )
