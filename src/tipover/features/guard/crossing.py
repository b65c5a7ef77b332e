"""What was found for one model is tried on the other, whose own search may just not have come upon it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from tipover.core.classifier import Classifier
from tipover.core.expectations import read_expectation
from tipover.core.records import SAME, Answer, Failure, ModelInput
from tipover.engine.store import Rows, open_store
from tipover.engine.voting import answer_all, settle
from tipover.features.guard.comparison import ShortcutChange
from tipover.features.guard.outcomes import violates
from tipover.features.guard.sides import Side, disputed_rows, label_names
from tipover.features.guard.suite import case_of
from tipover.features.shortcuts.probe import Probed, Prober
from tipover.features.shortcuts.records import Cue, Effect, Shortcut
from tipover.features.shortcuts.search import MOST_ROWS


@dataclass(frozen=True, slots=True)
class Retry:
    """One model's failure, with the other's `answer` to its variant. One that is in doubt neither passes nor fails."""

    failure: Failure
    answer: Answer | None
    passes: bool
    fails: bool


def retry_failures(owner: Side, other: Side, classifier: Classifier) -> list[Retry]:
    """The owner's failures on the other model, where that gets the unedited row right too."""
    rows, names, disputed = other.census.rows, label_names(owner, other), disputed_rows(owner, other)
    targets = other.run.summary["direction"]["targets"]
    due = [f for f in owner.run.failures if f.row in rows and rows[f.row].right and f.row not in disputed]
    # With the usual expectation, the stored label is all that is needed of the original.
    first = answer_all(classifier, (text for f in due for text in case_of(f).inputs[f.expect == SAME :]))

    def retry(failure: Failure, answers: Mapping[ModelInput, Answer | None]) -> Retry:
        before, after = map(answers.get, case_of(failure).inputs)
        if after is None:
            return Retry(failure, None, passes=False, fails=False)
        label = str(rows[failure.row].expected)
        # The gate never saw a variant that crashed a model, so it only has to get an answer.
        wrong = not failure.error and violates(read_expectation(failure.expect), names, label, before, after)
        counts = bool(after.error) or (wrong and (not targets or any(map(after.gives, targets))))
        return Retry(failure, after, passes=not (wrong or after.error), fails=counts)

    # A flip that would break a seed must repeat, as one of the search does.
    decisive = [case_of(f).inputs[1] for f in due if not rows[f.row].failures and retry(f, first).fails]
    settled = first if other.census.steadiness.steady and not decisive else settle(classifier, first, decisive)
    return [retry(failure, settled) for failure in due]


def shortcut_changes(old: Side, new: Side, classifiers: Mapping[str, Classifier]) -> list[ShortcutChange]:
    """For each cue that was confirmed for either model. Suspects come first, and of those the ones that changed."""
    changes = {}
    for owner, other, name in ((old, new, "new"), (new, old, "old")):
        for shortcut, there in _tests_of_cues(owner, other, classifiers[name]):
            here = {test.test: test for test in shortcut.tests}
            # Insertion comes first, so both models are held to the same test, whichever found the cue.
            tests = [(here[test.test], test) for test in there if test.rows and here[test.test].rows]
            if not tests:
                continue
            own, others = max(tests, key=lambda pair: any(test.confirmed for test in pair))
            absent = not any(test.confirmed for test in there) and others.effect < own.ci[0]
            effects = (own.effect, others.effect) if owner is old else (others.effect, own.effect)
            change = ShortcutChange(
                shortcut.cue,
                owner.in_data(shortcut.label),
                shortcut.suspect,
                *effects,
                change="kept" if not absent else "lost" if owner is old else "gained",
                test=own.test,
                reason=shortcut.reason,
            )
            key = shortcut.cue, shortcut.label if owner is old else label_names(new, old)[shortcut.label]
            if key not in changes or change.suspect:
                changes[key] = change
    return sorted(changes.values(), key=lambda s: (not s.suspect, s.change == "kept", s.cue, s.label))


def _tests_of_cues(owner: Side, other: Side, classifier: Classifier) -> list[tuple[Shortcut, tuple[Effect, ...]]]:
    """The owner's confirmed cues, each with the other model's tests: those of its own scan, or new ones as large."""
    names, known = label_names(owner, other), {(s.cue, s.label): s.tests for s in other.run.shortcuts}
    shortcuts = [shortcut for shortcut in owner.run.shortcuts if shortcut.confirmed and shortcut.label in names]
    with open_store(other.run.folder) as store:
        cases = list(store.cases(Rows.ANSWERED, limit=MOST_ROWS))
    if not (shortcuts and cases):
        return []
    [(language, _)] = Counter(case.language for case in cases).most_common(1)
    prober = Prober(classifier, other.run.summary["settings"]["seed"], language, cases)
    rows = [Probed(case.seed, case.prediction, case.visible) for case in cases]

    def measure(shortcut: Shortcut) -> tuple[Effect, ...]:
        cue = Cue(shortcut.cue, names[shortcut.label], shortcut.kind, shortcut.place)
        insertions, removals = (test.rows for test in shortcut.tests)
        return prober.measure(cue, rows, (insertions, removals), tests=2 * len(shortcuts))

    return [(shortcut, known.get((shortcut.cue, names[shortcut.label])) or measure(shortcut)) for shortcut in shortcuts]
