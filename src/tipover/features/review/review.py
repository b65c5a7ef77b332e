"""People's judgement: verdicts on a run's failures, and blind surveys of the gate."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from tipover.core.errors import DataError, OptionError, RunError
from tipover.core.events import log
from tipover.engine.store import FILE_NAME, Reader, open_store
from tipover.engine.verdicts import Verdict, count_verdicts, read_verdicts, record_verdicts, trial_id
from tipover.features.review.agreement import measure_agreement
from tipover.features.review.sampling import Flip, read_flips, stratified_sample
from tipover.features.review.survey import votes
from tipover.features.review.survey.ballot_box import BallotBox
from tipover.features.review.survey.ballots import AnswerFile, Count, count_votes
from tipover.features.review.survey.design import Survey, design_survey
from tipover.features.review.survey.forms import write_forms
from tipover.features.review.survey.reading import read_answers, read_votes
from tipover.features.scan.run import Run, load_run, write_outputs
from tipover.report.saved_files import VerdictFile, in_saved_order
from tipover.writing.documents import read_json
from tipover.writing.spreadsheet import csv_lines
from tipover.writing.whole import locked, write_whole

Place = str | PathLike[str]

_KEY, _ANSWERS = "key.json", "answers.json"


@dataclass(frozen=True, slots=True)
class Imported:
    """A folder's totals after an import. A survey also has its `count`, and the items `replaced` for each rater."""

    totals: dict[str, int]
    count: Count | None = None
    replaced: Counter[str] = field(default_factory=Counter)


def export_review(
    *runs: Run | Place, out: Place, task: str | None = None, size: int = 200, batch_size: int = 10, seed: int = 0
) -> dict[str, int]:
    """Writes a blind survey of the runs' accepted and refused variants into the folder `out`, and counts its parts.

    A folder of runs, such as a study's, stands for all of them. `task` tells raters what the labels mean.
    """
    if min(size, batch_size) < 1:
        raise OptionError("--size and --batch-size must be at least 1.")
    folders = [folder for run in runs for folder in _run_folders(_folder(run))]
    sample = stratified_sample((flip for folder in folders for flip in _flips(folder)), size, seed)
    if not sample:
        raise RunError("No variant changed the model's answer, so there is nothing to rate. Scan more rows.")
    labels = sorted({flip.label for flip in sample})
    task = task or "Each text was sorted into a class" + (f", such as {', '.join(labels[:12])}." if labels[1:] else ".")
    survey, folder = design_survey(sample, task, batch_size, seed), _folder(out)
    if (folder / FILE_NAME).exists():
        raise OptionError(f"{folder} holds a run. Give the survey a folder of its own, such as {folder / 'survey'}.")
    with locked(folder):
        # Forms that are out with raters can be read only with their key.
        if (folder / _KEY).exists() and Survey.load(folder / _KEY).id != survey.id:
            raise RunError(f"{folder} holds another survey. Choose another --out, or delete that folder.")
        survey.save(folder / _KEY)
        write_forms(survey, folder)
    accepted = sum(flip.passed for flip in sample)
    return {"accepted": accepted, "refused": len(sample) - accepted, "batches": len(survey.batches)}


def import_review(folder: Run | Place, *files: Place) -> dict[str, int]:
    """Reads verdicts into a run's folder, or raters' answers into a survey's. Where files differ, the last wins.

    A folder of runs, such as a study's, stands for all of them, and each takes the verdicts on its own failures.
    Returns the folder's totals: failures `confirmed` and `rejected`, or batches `passed`, `failed` and `unchecked`.
    If any file is unfit, nothing is stored.
    """
    return import_files(folder, files).totals


def import_files(folder: Run | Place, files: Sequence[Place]) -> Imported:
    path, paths = _folder(folder), [Path(file).expanduser() for file in files]
    if not paths:
        raise OptionError("Name at least one file to import.")
    if (path / _KEY).is_file():
        return _import_answers(path, paths)
    totals = _import_verdicts(path, paths)
    if isinstance(folder, Run):
        for cached in ("summary", "failures"):
            vars(folder).pop(cached, None)
    return Imported(totals)


def review_agreement(source: Place) -> dict[str, Any]:
    """Fleiss' kappa, the gate's confusion tables and validity per operator, from a survey's folder or a table."""
    path = _folder(source)
    if path.is_dir():
        if not (path / _KEY).is_file():
            raise RunError(f"{path} holds no survey ({_KEY} is missing). Name the folder given to export's --out.")
        count = count_votes(Survey.load(path / _KEY), _ballot_box(path).ballots)
        items, extra = [rated for _, rated in count.rated], {"submissions": count.totals, "unrated": len(count.unrated)}
    else:
        items, extra = read_votes(path), {}
    if not items:
        raise DataError(f"{path} has no votes that count. Import a batch that passes its attention check.")
    return measure_agreement(items) | extra


def _folder(place: Run | Place) -> Path:
    return place.folder if isinstance(place, Run) else Path(place).expanduser()


def _run_folders(folder: Path) -> list[Path]:
    inside = [] if (folder / FILE_NAME).is_file() else sorted(path.parent for path in folder.rglob(FILE_NAME))
    return inside or [folder]


def _flips(folder: Path) -> Iterator[Flip]:
    with open_store(folder) as store:
        yield from read_flips(store)


def _import_verdicts(folder: Path, paths: Sequence[Path]) -> dict[str, int]:
    files = in_saved_order([(path, _read_verdict_file(path)) for path in paths])
    verdicts = {key: verdict for _, file in files for key, verdict in file.verdicts.items()}
    runs = [load_run(run).folder for run in _run_folders(folder)]
    with ExitStack() as held:
        # All are held before any is changed, so that a run that is in use leaves the others as they were.
        for run in runs:
            held.enter_context(locked(run))
        stores = {run: held.enter_context(open_store(run)) for run in runs}
        known = {run: verdicts.keys() & _failure_ids(store) for run, store in stores.items()}
        matched = len(set().union(*known.values()))
        if verdicts and not matched:
            raise DataError(f"No verdict is about a failure of {folder}. Name the run whose report was reviewed.")
        if matched < len(verdicts):
            log.warning("Verdicts on no failure of %s, left out: %d.", folder, len(verdicts) - matched)
        _tell_changed_verdicts({k: v for store in stores.values() for k, v in read_verdicts(store).items()}, files)
        totals: Counter[str] = Counter()
        for run, store in stores.items():
            if known[run]:
                record_verdicts(store, verdicts)
                write_outputs(store, run)
            totals.update(count_verdicts(store))
        return dict(totals)


def _failure_ids(store: Reader) -> set[str]:
    return {trial_id(case, trial) for case, trial in store.reported()}


def _read_verdict_file(path: Path) -> VerdictFile:
    if not VerdictFile.recognises(content := read_json(path)):
        raise DataError(
            f"{path} holds no verdicts. Name the file that the report saved; "
            "raters' answers are imported into the survey's folder."
        )
    return VerdictFile.parse(content, path)


def _tell_changed_verdicts(earlier: dict[str, Verdict], files: Sequence[tuple[Path, VerdictFile]]) -> None:
    held: dict[str, Verdict | None] = dict(earlier)
    for path, file in files:
        if changed := [verdict for key, verdict in file.verdicts.items() if held.get(key) not in (None, verdict)]:
            back = changed.count(None)
            log.warning("%s changes earlier verdicts. Reversed: %d. Taken back: %d.", path, len(changed) - back, back)
        held |= file.verdicts


def _import_answers(folder: Path, paths: Sequence[Path]) -> Imported:
    survey = Survey.load(folder / _KEY)
    files = [(path, _answers_to(survey, path, folder)) for path in paths]
    with locked(folder):
        box = _ballot_box(folder)
        earlier = count_votes(survey, box.ballots).verdicts
        replaced = box.take(files)
        count = count_votes(survey, box.ballots)
        box.decided = sorted({*box.decided, *earlier, *count.verdicts})
        box.save(folder / _ANSWERS)
        # The mark makes spreadsheets read it as UTF-8.
        write_whole(folder / "votes.csv", ["\ufeff", *csv_lines(votes.rows(count.rated))])
        # A lost majority is taken back. Where there never was one, the run keeps what its own reader said.
        VerdictFile(verdicts={**dict.fromkeys(box.decided), **count.verdicts}).save(folder / "verdicts.json")
    return Imported(count.totals, count, replaced)


def _answers_to(survey: Survey, path: Path, folder: Path) -> AnswerFile:
    file, items = read_answers(path), {item.id for batch in survey.batches for item in batch}
    if not (ours := [ballot for ballot in file.ballots if ballot.item in items]):
        raise DataError(f"{path} has no answers to the survey in {folder}. Check the file and the folder.")
    if len(ours) < len(file.ballots):
        log.warning("%s: answers to another survey, left out: %d.", path, len(file.ballots) - len(ours))
    return AnswerFile(ballots=ours, origin=file.origin)


def _ballot_box(folder: Path) -> BallotBox:
    return BallotBox.load(folder / _ANSWERS) if (folder / _ANSWERS).exists() else BallotBox(ballots=[])
