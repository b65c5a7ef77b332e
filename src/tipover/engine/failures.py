"""A run's failures, read from its store."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import starmap

from tipover.core.edits import apply_edits
from tipover.core.records import SAME, Failure, Trial
from tipover.engine.ranking import severity
from tipover.engine.results import Case
from tipover.engine.store import Reader
from tipover.engine.verdicts import failure_id, read_verdicts


def read_failures(store: Reader) -> Iterator[Failure]:
    """The most convincing first. Those that a person has rejected are left out."""
    verdicts = read_verdicts(store)
    return (failure for failure in starmap(as_failure, store.reported()) if verdicts.get(failure.id) != "rejected")


def as_failure(case: Case, trial: Trial) -> Failure:
    seed, before, after = case.seed, case.prediction, trial.answer
    variant = apply_edits(seed.text, trial.edits)
    measures = {
        "credibility": trial.judgement.credibility,
        "severity": severity(before, after),
        "confidence": before.confidence,
        "variant_confidence": after.confidence,
    }
    return Failure(
        id=failure_id(seed, variant),
        row=seed.row,
        original=seed.text,
        variant=variant,
        label=case.expected or before.label,
        prediction=before.label,
        variant_prediction=after.label,
        operator=trial.operator,
        relation=trial.relation,
        edits=trial.edits,
        words=trial.words,
        scores=trial.judgement.scores
        | {name: round(value, 4) for name, value in measures.items() if value is not None},
        partner=seed.partner,
        partner_first=seed.partner_first,
        error=after.error,
        expect=trial.expect,
        trusted=trial.judgement.trusted,
        language=case.language,
    )


def failure_line(failure: Failure) -> str:
    record = asdict(failure)
    if failure.partner is None:
        del record["partner"], record["partner_first"]
    for name, usual in (("error", ""), ("expect", SAME), ("trusted", False)):
        if record[name] == usual:
            del record[name]
    return json_line(record)


def json_line(record: object) -> str:
    """Readable in any script, but with nothing that some reader takes for the end of a line."""
    line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    return line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}) + "\n"


def terms_of(failure: Failure) -> list[str]:
    """What a reader must know beside the two answers, where it is not the usual."""
    expected = [f"expected {failure.expect}"] * (failure.expect != SAME)
    return [*expected, *["trusted, not verified"] * failure.trusted, *filter(None, [failure.error])]
