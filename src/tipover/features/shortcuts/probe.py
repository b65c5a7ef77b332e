"""Putting cues to the test: with the cue against with a control, row by row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from tipover.core.answers import ask
from tipover.core.classifier import NO_LABELS, Classifier
from tipover.core.edits import Edit, apply_edits
from tipover.core.hashing import stable_random
from tipover.core.records import LABEL_JOINER, Answer, ModelInput, Seed
from tipover.core.words import has_words
from tipover.engine.results import Case
from tipover.features.shortcuts.controls import control_cue, control_spans, words_in
from tipover.features.shortcuts.cues import find_cue, insert_cue, removable, remove_spans
from tipover.features.shortcuts.records import Cue, Effect, Example, Test
from tipover.runtime.clock import loading

ALPHA = 0.05
#: How many more of the answers a cue must move than its controls do, to be worth anyone's time.
SMALLEST_GAIN = 0.1
_EXAMPLES = 3
_MOST_OCCURRENCES = 20


@dataclass(frozen=True, slots=True)
class Probed:
    """A text with the model's own answer to it, and how many of its characters the model reads."""

    seed: Seed
    answer: Answer
    visible: int


@dataclass(frozen=True, slots=True)
class Pair:
    """One row's edits for a cue and for its control. `expected` is the answer whose margin is compared."""

    row: Probed
    expected: str
    edits: tuple[Edit, ...]
    control_edits: tuple[Edit, ...]


def measure_cues(
    classifier: Classifier,
    cues: Sequence[Cue],
    seeds: Sequence[Seed],
    *,
    most_rows: int = 100,
    run_seed: int = 0,
    language: str = "en",
) -> list[tuple[Effect, Effect]]:
    """The insertion and the removal test of each cue, each on the first `most_rows` seeds that suit it.

    A test with no row to run on has `rows` 0 and confirms nothing. Intervals are corrected for all the tests.
    """
    prober = Prober(classifier, run_seed, language)
    answers = prober.ask([seed.model_input() for seed in seeds], exact=True)
    visible = classifier.visible_lengths(seeds)
    rows = [Probed(seed, answer, n) for seed, answer, n in zip(seeds, answers, visible, strict=True) if answer]
    return [prober.measure(cue, rows, (most_rows, most_rows), tests=2 * len(cues)) for cue in cues]


class Prober:
    """Counts its `queries`. Its edits depend on the run seed, the row, the cue and the run's `cases`."""

    def __init__(self, classifier: Classifier, run_seed: int, language: str, cases: Sequence[Case] = ()) -> None:
        self._classifier, self._run_seed, self.language = classifier, run_seed, language
        self._unedited: dict[tuple[int, str], Answer | None] = {}
        self._cases, self._words_in = cases, cache(partial(words_in, cases))
        self.queries = 0

    def labels_in(self, decision: str) -> list[str]:
        if not self._classifier.multi_label:
            return [decision]
        return [label for label in decision.split(LABEL_JOINER) if label != NO_LABELS]

    def pulls(self, cues: Sequence[Cue], rows: Sequence[Probed], count: int) -> list[list[float]]:
        """How far each cue raises its label's margin in `count` rows: a cheap look, with no control."""
        by_cue = [self._insertions(cue, rows, count) for cue in cues]
        pairs = [pair for own in by_cue for pair in own]
        new = {key: pair for pair in pairs if (key := (pair.row.seed.row, pair.expected)) not in self._unedited}
        answers = iter(self._answers([(pair, ()) for pair in new.values()] + [(pair, pair.edits) for pair in pairs]))
        self._unedited |= {key: next(answers) for key in new}
        both = [[(self._unedited[pair.row.seed.row, pair.expected], next(answers)) for pair in own] for own in by_cue]
        return [[after.margin - before.margin for before, after in own if before and after] for own in both]

    def measure(
        self, cue: Cue, rows: Sequence[Probed], counts: tuple[int, int], *, tests: int
    ) -> tuple[Effect, Effect]:
        """`counts` are the most rows for insertion and for removal; `tests` is how many are made in all."""
        removals = self._removals(cue, rows, counts[1])
        insertions = self._insertions(cue, rows, counts[0])
        return self._effect("insertion", cue, insertions, tests), self._effect("removal", cue, removals, tests)

    def ask(
        self, inputs: Sequence[ModelInput], expected: Sequence[str] | None = None, *, exact: bool = False
    ) -> list[Answer | None]:
        """None for a text that the model can't answer."""
        self.queries += len(inputs)
        return [None if answer.error else answer for answer in ask(self._classifier, inputs, expected, exact=exact)]

    def _insertions(self, cue: Cue, rows: Sequence[Probed], count: int) -> list[Pair]:
        pairs: list[Pair] = []
        language = self._language_of(cue)
        own_words = () if language == "en" else self._words_in(language)
        for row in rows:
            if len(pairs) >= count:
                break
            text, given = row.seed.text, self.labels_in(row.answer.label)
            if cue.label in given or find_cue(text[: row.visible], cue):
                continue
            random = stable_random(self._run_seed, row.seed.row, cue.text)
            edit = insert_cue(text, cue, random, row.visible)
            stand_in = edit.replacement.replace(cue.text, control_cue(cue, random, language, own_words).text, 1)
            expected = LABEL_JOINER.join([*given, cue.label]) if self._classifier.multi_label else cue.label
            pairs.append(Pair(row, expected, (edit,), (replace(edit, replacement=stand_in),)))
        return pairs

    def _language_of(self, cue: Cue) -> str:
        """A control in another language than the cue's would stand out more than the cue does."""
        seen = Counter(case.language for case in self._cases if cue.text in case.seed.text[: case.visible])
        return max(seen, key=seen.__getitem__, default=self.language)

    def _removals(self, cue: Cue, rows: Sequence[Probed], count: int) -> list[Pair]:
        pairs: list[Pair] = []
        for row in rows:
            if len(pairs) >= count:
                break
            text = row.seed.text
            spans = removable(text[: row.visible], cue) if cue.label in self.labels_in(row.answer.label) else []
            if not 0 < len(spans) <= _MOST_OCCURRENCES:
                continue
            others = control_spans(text, spans, stable_random(self._run_seed, row.seed.row, cue.text), row.visible)
            edits = remove_spans(text, spans), remove_spans(text, others)
            if len(others) == len(spans) and all(has_words(apply_edits(text, part)) for part in edits):
                pairs.append(Pair(row, row.answer.label, *edits))
        return pairs

    def _answers(self, jobs: Sequence[tuple[Pair, tuple[Edit, ...]]], *, exact: bool = False) -> list[Answer | None]:
        inputs = [pair.row.seed.model_input(apply_edits(pair.row.seed.text, edits)) for pair, edits in jobs]
        return self.ask(inputs, [pair.expected for pair, _ in jobs], exact=exact)

    def _effect(self, test: Test, cue: Cue, pairs: Sequence[Pair], tests: int) -> Effect:
        def moved(answer: Answer | None) -> bool:
            return answer is not None and (cue.label in self.labels_in(answer.label)) == (test == "insertion")

        jobs = [(pair, edits) for pair in pairs for edits in (pair.edits, pair.control_edits)]
        fast = self._answers(jobs)
        # Margins are compared at one precision, but an answer counts as moved only if it is the model's own.
        doubted = [i for i, answer in enumerate(fast) if self._classifier.approximate and moved(answer)]
        own = dict(enumerate(fast)) | dict(
            zip(doubted, self._answers([jobs[i] for i in doubted], exact=True), strict=True)
        )
        leads, hits, control_hits, examples = [], 0, 0, []
        for i, pair in enumerate(pairs):
            first, second, answer, control = fast[2 * i], fast[2 * i + 1], own[2 * i], own[2 * i + 1]
            if first and second and answer and control:
                leads.append((first.margin - second.margin) * (1 if test == "insertion" else -1))
                hits, control_hits = hits + moved(answer), control_hits + moved(control)
                if moved(answer) and not moved(control):
                    examples.append(_example(test, pair, answer))
        examples.sort(
            key=lambda e: (len(e.original) // 200, -round(min(e.confidence or 1, e.variant_confidence or 1), 2))
        )
        return replace(judge(test, leads, hits, control_hits, tests), examples=tuple(examples[:_EXAMPLES]))


def judge(test: Test, leads: Sequence[float], hits: int, control_hits: int, tests: int) -> Effect:
    """`leads` say, row by row, how much harder the cue pulled than its control; `hits` count moved answers.

    An exact sign test and a Clopper-Pearson interval, both with Bonferroni's correction for `tests`.
    """
    with loading():
        from scipy.special import bdtr, betaincinv

    rows, tail = len(leads), ALPHA / tests / 2
    if not rows:
        return Effect(test, 0, 0.0, 0.0, (0.0, 1.0), 1.0, confirmed=False)
    wins, losses = sum(lead > 1e-6 for lead in leads), sum(lead < -1e-6 for lead in leads)
    p = min(1.0, tests * float(bdtr(losses, wins + losses, 0.5))) if wins else 1.0
    low = float(betaincinv(hits, rows - hits + 1, tail)) if hits else 0.0
    high = float(betaincinv(hits + 1, rows - hits, 1 - tail)) if hits < rows else 1.0
    effect, control = hits / rows, control_hits / rows
    confirmed = p < ALPHA and low > control and (hits - control_hits) / rows >= SMALLEST_GAIN
    return Effect(test, rows, effect, control, (low, high), float(f"{p:.2g}"), confirmed)


def _example(test: Test, pair: Pair, after: Answer) -> Example:
    seed, before = pair.row.seed, pair.row.answer
    confidences = [answer.confidence and round(answer.confidence, 4) for answer in (before, after)]
    return Example(test, seed.row, seed.text, pair.edits, before.label, after.label, confidences[0], confidences[1])
