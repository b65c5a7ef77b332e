"""Scans a model, follows the first advice of its report, and scans again. It resumes where it stopped."""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import joblib
from bias import finished
from planted import read_spam
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from spam import HELD_OUT
from tasks import ROWS, TASKS, read_rows

import tipover
from tipover.core.edits import apply_edits
from tipover.core.relation import BY_CHARACTERS
from tipover.engine.store import open_store
from tipover.features.scan.advice import BY_SPREADING, Advice
from tipover.features.scan.findings import Finding, read_findings
from tipover.features.scan.remedies import read_remedies
from tipover.features.shortcuts.cues import insert_cue
from tipover.features.shortcuts.markup import find_markup
from tipover.lang.tags import find_tags
from tipover.report.figures import percent

Rows = Sequence[tuple[str, str]]
Step = Callable[[str], str]

_SCANNED, _CHARACTERS = 200, 600
_MEASURED = ("tried", "benchmarked")
#: Of the harmless rows, those that get a padded copy too, so that length is no sign of spam.
_PADDED_SHARE = 0.3


@dataclass(frozen=True)
class Case:
    """`model` is None where it is TF-IDF of words, which is trained here."""

    training: Rows
    test: Rows
    scanned: Rows
    vectoriser: dict[str, Any] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)
    model: str | None = None


def case_of(name: str, data: Path, work: Path) -> Case:
    if name == "spam":
        rows = list(dict(read_spam(data)).items())
        random.Random(0).shuffle(rows)
        options = {"operator": "evasion", "from_label": "spam", "language": "en", "shortcuts": False}
        return Case(rows[HELD_OUT:], rows[:HELD_OUT], rows[:HELD_OUT], options=options)
    task = TASKS[name.removesuffix("-tfidf")]
    training, test = (read_rows(data / task.file.replace("test", part), task.columns) for part in ("train", "test"))
    test = [(text[:_CHARACTERS], label) for text, label in test]
    scanned = random.Random(0).sample(test, ROWS)[:_SCANNED]
    vectoriser = {"sublinear_tf": True, "min_df": 3 if task.name == "github" else 1}
    # The other operators break few issues, and take long over them.
    options = {"operator": ["typo", "format"]} if task.name == "github" else {}
    return Case(training, test, scanned, vectoriser, options, None if name.endswith("-tfidf") else task.model(work))


def fitted(file: Path, rows: Callable[[], Rows], **vectoriser: Any) -> Any:
    if not file.exists():
        model = make_pipeline(TfidfVectorizer(**vectoriser), LogisticRegression(C=10, max_iter=300))
        file.parent.mkdir(parents=True, exist_ok=True)
        joblib.dump(model.fit(*zip(*rows(), strict=True)), file)
    return joblib.load(file)


def word_model(case: Case, folder: Path) -> Any:
    return fitted(folder / "before.joblib", lambda: case.training, **case.vectoriser)


def behind(step: Step, model: Any) -> Callable[[list[str]], list[dict[str, float]]]:
    """As docs/report.md shows it."""
    model = tipover.load_model(model)

    def mended(texts: list[str]) -> list[dict[str, float]]:
        return [dict(zip(model.labels, row, strict=True)) for row in model.predict(list(map(step, texts)))]

    return mended


def padded(rows: Rows) -> Rows:
    draw, harmless = random.Random(0), [text for text, label in rows if label == "ham"]
    chosen = [(text, label) for text, label in rows if label != "ham" or draw.random() < _PADDED_SHARE]
    return [*rows, *((" ".join([text, *draw.sample(harmless, draw.randint(1, 3))]), label) for text, label in chosen)]


def with_other_templates(rows: Rows) -> Rows:
    """Each row has the tags and headings of a random one in place of its own."""

    def template(text: str) -> list[str]:
        headings = (span for kind, span in find_markup(text) if kind == "heading")
        return [text[start:end] for start, end in (*find_tags(text), *headings)]

    others = random.Random(0).sample(rows, len(rows))
    return [
        ("\n".join([*template(other), tipover.normalise(text, "tags", "headings")]), label)
        for (text, label), (other, _) in zip(rows, others, strict=True)
    ]


def follow(advice: Advice, run: tipover.Run, case: Case, model: Any, file: Path) -> Any:
    """The model that a reader would have after doing as the advice says."""
    characters = case.vectoriser | {"analyzer": "char_wb", "ngram_range": (2, 5)}
    with open_store(run.folder) as store:
        remedies = {result.remedy.code: result.remedy for result in read_remedies(store)}
    if advice.basis == "tried":
        return behind(remedies[advice.code], model)
    if advice.text == BY_SPREADING and not case.model:
        return fitted(file, lambda: with_other_templates(case.training), **case.vectoriser)
    if advice.text == BY_CHARACTERS:
        return fitted(file, lambda: case.training, **characters)
    if "padded" in advice.text:
        rows = [(tipover.normalise(text), label) for text, label in case.training]
        return behind(tipover.normalise, fitted(file, lambda: padded(rows), **characters))
    raise SystemExit(f"This script can't follow: {advice}")


def describe(name: str, run: tipover.Run, model: Any, case: Case, finding: Finding) -> str:
    summary, classifier = run.summary, tipover.load_model(model)
    answers = classifier.predict([text for text, _ in case.test]).argmax(1)
    right = sum(classifier.labels[answer] == label for answer, (_, label) in zip(answers, case.test, strict=True))
    relations = ", ".join(
        f"{relation} {own['seeds_failed']} ({percent(own['everyday']['rate'], 1)})"
        for relation, own in summary["relations"].items()
        if own["seeds_failed"]
    )
    cue = ""
    if shortcut := finding.shortcut:
        given = zip(case.test, answers, strict=True)
        others = [text for (text, _), own in given if classifier.labels[own] != shortcut.label][:ROWS]
        cued = [apply_edits(text, [insert_cue(text, shortcut.as_cue(), random.Random(0))]) for text in others]
        moved = classifier.predict(cued).argmax(1)
        cue = percent(sum(classifier.labels[own] == shortcut.label for own in moved) / len(moved))
        suspects = sum(own.confirmed and own.suspect and own.kind in ("tag", "heading") for own in run.shortcuts)
        cue += f"; {suspects} suspect tags and headings"
    broken = f"{summary['seeds_failed']} of {summary['seeds']} ({percent(summary['failure_rate']['rate'])})"
    return f"| {name} | {broken} | {relations} | {cue} | {right / len(case.test):.1%} of {len(case.test):,} |"


def measure(name: str, data: Path, work: Path, turns: int) -> None:
    case, folder = case_of(name, data, work), work / "advice" / name

    def scanned(model: Any, out: str) -> tipover.Run:
        return finished(
            folder / out, lambda out: tipover.scan(model, case.scanned, out, progress=False, **case.options)
        )

    model = case.model or word_model(case, folder)
    before = scanned(model, "before")
    with open_store(before.folder) as store:
        finding = read_findings(store, before.failures)[0]
    print(f"\n{name}: {finding.title}\n{describe('As it was', before, model, case, finding)}", flush=True)
    first, *others = finding.advice
    for number, advice in enumerate([first, *(own for own in others if own.basis in _MEASURED)][:turns], 1):
        mended = follow(advice, before, case, model, folder / f"advice-{number}.joblib")
        print(describe(str(advice), scanned(mended, f"advice-{number}"), mended, case, finding), flush=True)


def main() -> None:
    names = ("banking77-tfidf", "spam", "github-tfidf", "banking77", "github")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="the folder of benchmarks/run.py, which has the transformers")
    parser.add_argument("--task", action="append", choices=names)
    parser.add_argument("--turns", type=int, default=1, help="2 also follows the first finding's second advice")
    args = parser.parse_args()
    print("| Model | Seeds that break | By relation (everyday) | The cue moves | Accuracy |\n|---|---|---|---|---|")
    for name in args.task or names[:3]:
        measure(name, args.data, args.work, args.turns)


if __name__ == "__main__":
    main()
