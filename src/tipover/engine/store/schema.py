"""The tables, and how records are written to them and read back."""

import json
import sqlite3
from collections import Counter
from dataclasses import asdict, astuple
from typing import Any

from tipover.core.edits import Edit
from tipover.core.records import SAME, Answer, Attribution, Judgement, Seed, Trial
from tipover.core.words import Word
from tipover.engine.ranking import rank
from tipover.engine.results import Case, Sample, Tally

FORMAT_VERSION = 2
APPLICATION_ID = 0x7469706F

#: A run gets this table with its first readings.
READINGS = "CREATE TABLE IF NOT EXISTS readings (row INTEGER, operator TEXT, readings TEXT, UNIQUE (operator, row))"
TABLES = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE rows (
    row INTEGER PRIMARY KEY, position TEXT, text TEXT NOT NULL, label TEXT, partner TEXT, partner_first INTEGER,
    prediction TEXT, confidence REAL, margin REAL, expected TEXT, visible INTEGER, language TEXT, skipped TEXT,
    attribution TEXT, queries INTEGER, passes INTEGER, stop TEXT, samples TEXT
);
CREATE INDEX in_order ON rows (position);
CREATE TABLE flips (
    row INTEGER, number INTEGER, operator TEXT, relation TEXT, edits TEXT, words TEXT, target TEXT,
    prediction TEXT, confidence REAL, margin REAL, passed INTEGER, scores TEXT, reason TEXT, credibility REAL,
    rank REAL, reported INTEGER, error TEXT, expect TEXT, trusted INTEGER, PRIMARY KEY (row, number)
);
CREATE TABLE tallies (
    row INTEGER, number INTEGER, operator TEXT, target TEXT, variants INTEGER, flips INTEGER, verified INTEGER,
    problems TEXT, PRIMARY KEY (row, number)
);
CREATE TABLE steps (step TEXT PRIMARY KEY, seconds REAL, cpu_seconds REAL, first_failure REAL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
#: What format 1 lacks. It is read as it is, and gets these when a scan goes on with it.
FROM_FORMAT_1 = (
    "ALTER TABLE rows ADD COLUMN samples TEXT",
    "ALTER TABLE flips ADD COLUMN error TEXT",
    "ALTER TABLE flips ADD COLUMN expect TEXT",
    "ALTER TABLE flips ADD COLUMN trusted INTEGER",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
#: The columns of `rows` that the search changes, in the order of `case_values`.
CASE_COLUMNS = (
    "prediction, confidence, margin, expected, visible, language, skipped, attribution, queries, passes, stop, samples"
)


def case_values(case: Case) -> tuple[object, ...]:
    answer = (None, None, None) if case.answer is None else _answer_values(case.answer)
    attribution = case.attribution and json.dumps(
        asdict(case.attribution) | {"words": [(word.start, word.end) for word in case.attribution.words]}
    )
    samples = json.dumps(list(map(astuple, case.samples))) if case.samples else None
    progress = (case.queries, case.passes, case.stop)
    return (*answer, case.expected, case.visible, case.language, case.skipped, attribution, *progress, samples)


def flip_values(case: Case, number: int) -> tuple[object, ...]:
    trial = case.flips[number]
    edits, verdict = json.dumps([astuple(edit) for edit in trial.edits]), trial.judgement
    made = (trial.operator, trial.relation, edits, json.dumps(trial.words), trial.target)
    judged = (verdict.passed, json.dumps(verdict.scores), verdict.reason, verdict.credibility)
    standing = (rank(case.prediction, trial), number in case.reported)
    terms = (trial.answer.error or None, trial.expect, verdict.trusted)
    return (case.seed.row, number, *made, *_answer_values(trial.answer), *judged, *standing, *terms)


def tally_values(case: Case, number: int) -> tuple[object, ...]:
    tally = case.tallies[number]
    counts = (tally.variants, tally.flips, tally.verified, json.dumps(tally.problems))
    return (case.seed.row, number, tally.operator, tally.target, *counts)


def read_case(row: sqlite3.Row) -> Case:
    """Without its flips and tallies."""
    return Case(
        Seed(row["row"], row["text"], row["label"], row["partner"], bool(row["partner_first"])),
        None if row["prediction"] is None else _answer(row),
        attribution=row["attribution"] and _attribution(row["text"], json.loads(row["attribution"])),
        samples=[_sample(*sample) for sample in json.loads(dict(row).get("samples") or "[]")],
        **{name: row[name] for name in ("expected", "visible", "language", "skipped", "queries", "passes", "stop")},
    )


def read_trial(flip: sqlite3.Row) -> Trial:
    edits, words = tuple(Edit(*edit) for edit in json.loads(flip["edits"])), tuple(json.loads(flip["words"]))
    expect, trusted = dict(flip).get("expect") or SAME, bool(dict(flip).get("trusted"))
    judgement = Judgement(
        bool(flip["passed"]), json.loads(flip["scores"]), flip["reason"], flip["credibility"], trusted
    )
    made = (flip["operator"], flip["relation"], edits, words, flip["target"])
    return Trial(flip["row"], *made, _answer(flip), judgement, expect)


def read_tally(tally: sqlite3.Row) -> Tally:
    counts = {name: tally[name] for name in ("operator", "target", "variants", "flips", "verified")}
    return Tally(**counts, problems=Counter(json.loads(tally["problems"])))


def _answer_values(answer: Answer) -> tuple[object, ...]:
    return answer.label, answer.confidence, answer.margin


def _answer(row: sqlite3.Row) -> Answer:
    return Answer(row["prediction"], row["confidence"], row["margin"], dict(row).get("error") or "")


def _sample(operator: str, edits: list[Any], margin: float, exact: bool) -> Sample:
    return Sample(operator, tuple(Edit(*edit) for edit in edits), margin, exact)


def _attribution(text: str, stored: dict[str, Any]) -> Attribution:
    words = tuple(Word(text[start:end], start, end) for start, end in stored["words"])
    return Attribution(words, tuple(stored["scores"]), stored["queries"], stored["diagnostics"])
