"""Running a suite. It needs the classifier and nothing else."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from tipover.core.answers import ask
from tipover.core.classifier import NO_LABELS, Classifier
from tipover.core.errors import DataError, ModelError, OptionError
from tipover.core.events import log, no_progress
from tipover.core.expectations import read_expectation
from tipover.core.options import build, refuse_unknown
from tipover.core.records import LABEL_JOINER, Answer, ModelInput, Seed
from tipover.core.words import split_words
from tipover.data.cells import label_key
from tipover.data.labels import match_labels
from tipover.data.options import DataOptions
from tipover.engine.voting import answer_all, settle
from tipover.features.guard.baseline import Baseline, read_baseline, write_baseline
from tipover.features.guard.junit import aborted_junit, junit_xml
from tipover.features.guard.markdown import replay_markdown
from tipover.features.guard.outcomes import Outcome, Replay, violates
from tipover.features.guard.suite import SuiteCase, read_suite
from tipover.features.scan.evidence import judge_replay, looks_constant
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions
from tipover.models.replies import SAMPLE_TEXTS
from tipover.report.aborting import aborted_markdown, no_verdict_on_error
from tipover.report.console import progress_bar
from tipover.runtime.clock import Stopwatch
from tipover.writing import kinds
from tipover.writing.outputs import PathName, check_outputs, named_file
from tipover.writing.whole import write_whole

_LONE_WORDS = 24


def replay(
    model: object,
    suite: PathName,
    *,
    baseline: PathName | None = None,
    update_baseline: bool = False,
    junit: PathName | None = None,
    markdown: PathName | None = None,
    label_map: dict[str, str] | str | None = None,
    progress: bool = True,
    **options: Any,
) -> Replay:
    """A case passes when the original gets its label, and the variant what is expected: by default the same.

    `options` are those of `load_model`.

    Failures that `baseline` lists are excused. `update_baseline` first records this model's failures there.
    """
    refuse_unknown(options, ModelOptions)
    loading = build(ModelOptions, options | {"precision": "exact"})
    renamed = build(DataOptions, {"label_map": label_map}).label_map or {}
    if update_baseline and baseline is None:
        raise OptionError("--update-baseline needs --baseline FILE, the file to write.")
    check_outputs(
        named_file("baseline", baseline if update_baseline else None, kinds.BASELINE),
        named_file("junit", junit, kinds.JUNIT),
        named_file("markdown", markdown, kinds.REPLAY_MARKDOWN),
        inputs=(model, suite, None if update_baseline else baseline),
    )
    with no_verdict_on_error(markdown, aborted_markdown("replay")), no_verdict_on_error(junit, aborted_junit):
        baseline_file = None if baseline is None else Path(baseline).expanduser()
        cases = read_cases(Path(suite).expanduser())
        # An update reads the old file too, so that it never writes over a newer format.
        fresh = update_baseline and not (baseline_file and baseline_file.exists() and baseline_file.stat().st_size)
        known = read_baseline(baseline_file) if baseline_file and not fresh else {}
        classifier, watch = load_classifier(model, loading), Stopwatch()
        outcomes, answers = _answer(classifier, cases, renamed, {} if update_baseline else known, progress)
        if update_baseline and baseline_file:
            known = {o.case.id: sides for o in outcomes if (sides := o.wrong + o.unsettled)}
            write_baseline(baseline_file, known)
            log.info("Known failures recorded in %s: %d.", baseline_file, len(known))
            outcomes = [replace(outcome, known=tuple(known.get(outcome.case.id, ()))) for outcome in outcomes]
        counts = Counter(outcome.status for outcome in outcomes)
        if not counts["failed"] and looks_constant(answers):
            answers += ask(classifier, _unlike(cases), exact=True)
    ruling = judge_replay(counts["failed"], counts["unsteady"], answers)
    result = Replay(classifier.name, Path(suite).stem, tuple(outcomes), watch.seconds, ruling)
    if junit:
        write_whole(junit, [junit_xml(result)])
    if markdown:
        write_whole(markdown, [replay_markdown(result)])
    return result


def read_cases(suite: Path) -> list[SuiteCase]:
    if not (cases := read_suite(suite)):
        raise DataError(f"{suite} has no cases, so it would test nothing. Add a run's failures with `tipover suite`.")
    return cases


def _answer(
    classifier: Classifier, cases: list[SuiteCase], renamed: dict[str, str], known: Baseline, progress: bool
) -> tuple[list[Outcome], list[Answer]]:
    inputs = [text for case in cases for text in case.inputs]
    first = answer_all(classifier, inputs, progress_bar if progress else no_progress)
    if all(answer.error for answer in first.values()):
        raise ModelError(f"The model answered no case ({first[inputs[0]].error}). Check that it takes a list of texts.")
    expectations = {case.expect: read_expectation(case.expect) for case in cases}
    named = [*(case.label for case in cases), *filter(None, (own.label for own in expectations.values()))]
    expected = _expected_labels(list(dict.fromkeys(named)), classifier, renamed)

    def outcome(case: SuiteCase, answers: Mapping[ModelInput, Answer | None]) -> Outcome:
        original, variant = (answers[text] for text in case.inputs)
        error = next((answer.error for answer in (original, variant) if answer and answer.error), "")
        labels = (original.label if original else None, variant.label if variant else None)
        violated = violates(expectations[case.expect], expected, expected[case.label], original, variant)
        return Outcome(case, expected[case.label], *labels, violated, tuple(known.get(case.id, ())), error)

    doubted = [text for case in cases if outcome(case, first).status == "failed" for text in case.inputs]
    answers = settle(classifier, first, doubted)
    outcomes = [outcome(case, answers) for case in cases]
    if sum("original" in outcome.wrong for outcome in outcomes) > len(outcomes) / 2:
        log.warning("The model gets most of the unedited texts wrong. Check that it is the right one, and --label-map.")
    return outcomes, [answer for answer in answers.values() if answer]


def _unlike(cases: list[SuiteCase]) -> list[ModelInput]:
    """Texts to which a model that reads them would hardly give the suite's one answer with the same confidence."""
    seed = Seed(0, "", partner=cases[0].partner, partner_first=cases[0].partner_first)
    words = dict.fromkeys(word.text for case in cases[:_LONE_WORDS] for word in split_words(case.original))
    return [seed.model_input(text) for text in (*SAMPLE_TEXTS, *islice(words, _LONE_WORDS))]


def _expected_labels(labels: list[str], classifier: Classifier, renamed: dict[str, str]) -> dict[str, str]:
    names = list(classifier.labels)
    if classifier.labels_only:
        # Such a model shows only the labels that it gives. One that it never gave is a miss, not a mismatch.
        wanted = [renamed.get(label, label) for label in labels]
        if classifier.multi_label:
            wanted = [part for label in wanted if label != NO_LABELS for part in label.split(LABEL_JOINER)]
        shown = set(map(label_key, names))
        names += dict.fromkeys(label for label in wanted if label_key(label) not in shown)
    try:
        mapping = match_labels(labels, names, renamed, multi_label=classifier.multi_label)
    except DataError as error:
        if renamed:
            raise
        raise DataError(
            f"The suite expects {', '.join(labels[:8])}, and the model's labels are {', '.join(names[:8])}. "
            "Pair them with --label-map SUITE=MODEL,…"
        ) from error
    if any(label_key(theirs) != label_key(ours) for theirs, ours in mapping.items()):
        log.info("Labels: %s", ", ".join(f"{theirs}={ours}" for theirs, ours in mapping.items()))
    return mapping
