"""Remedies that need no training, tried on a scan's failures and on its unedited rows."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from tipover.core.answers import ask
from tipover.core.classifier import Classifier
from tipover.core.events import Progress
from tipover.core.meter import OutOfQueries
from tipover.core.records import SAME, Failure, ModelInput, Seed
from tipover.engine.failures import as_failure
from tipover.engine.results import Case, Spent
from tipover.engine.store import Reader, Rows, Store
from tipover.engine.verdicts import read_verdicts
from tipover.features.scan.normalising import normalise
from tipover.features.shortcuts.cues import find_cue
from tipover.features.shortcuts.records import Cue, Shortcut
from tipover.features.shortcuts.stored import read_shortcuts
from tipover.lang.spelling import word_list
from tipover.relations.registry import RELATIONS
from tipover.runtime.clock import Stopwatch

STEP = "(remedies)"

#: A remedy is worth its queries if it concerns this many seeds, or this share of those that break.
_FEWEST_SEEDS, _LEAST_SHARE = 3, 0.2
_MOST_CUES = 3
#: Nobody would strip a word that this share of their rows hold.
_COMMON_WORD = 0.1
#: Its cost is measured on one unedited row for so many of the search's queries, within these bounds.
_QUERIES_A_ROW, _FEWEST_ROWS, _MOST_ROWS = 40, 300, 2000
#: Words of a language that fewer of the rows are in are not corrected.
_SHARE_OF_A_LANGUAGE = 0.03
_NEAR_A_TIE, _BATCH = 1.0, 256


@dataclass(frozen=True, slots=True)
class Remedy:
    """The arguments of `normalise`."""

    steps: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()
    language: tuple[str, ...] = ()

    def __call__(self, text: str) -> str:
        return normalise(text, *self.steps, remove=self.remove, language=self.language)

    @property
    def code(self) -> str:
        named = {name: own for name in ("remove", "language") if (own := getattr(self, name))}
        keywords = (f"{name}={_literal(own[0] if len(own) == 1 else own)}" for name, own in named.items())
        return f"tipover.normalise({', '.join(['text', *map(_literal, self.steps), *keywords])})"

    def undoes(self, failure: Failure) -> bool:
        return self(failure.variant) == self(failure.original)


@dataclass(frozen=True, slots=True)
class Result:
    """A failure is `mended` if its seed and its variant then both get the seed's answer. Both hold ids.

    Of the unedited `rows`, `lost` become wrong and `gained` become right. Unless they are `labelled`, the model's own
    answer is taken as right.
    """

    remedy: Remedy
    tried: Sequence[str]
    mended: Sequence[str]
    rows: int
    lost: int
    gained: int
    labelled: bool


def try_remedies(store: Store, classifier: Classifier, progress: Progress) -> None:
    """It depends on what is stored alone. A remedy that --max-queries has no room for waits for a higher cap."""
    if store.get("remedies", {}).get("basis") == (basis := _basis(store)):
        return
    watch = Stopwatch()
    flips = (as_failure(case, trial) for case, trial in store.reported() if trial.keeps_label)
    most = min(_MOST_ROWS, max(_FEWEST_ROWS, store.search_queries() // _QUERIES_A_ROW))
    cases, labels = list(store.cases(Rows.ANSWERED, limit=most)), store.get("labels", {})
    due = _worth_trying(list(flips), suspect_cues(store), _languages(cases))
    labelled = [(case, labels[case.seed.label]) for case in cases if case.seed.label in labels]
    rows, results = labelled or [(case, case.prediction.label) for case in cases], []
    with progress("remedies", len(due)) as advance:
        for remedy, failures in due.items():
            with suppress(OutOfQueries):
                results.append(_try(remedy, failures, rows, classifier))
            advance(1, "")
    done = {"basis": basis if len(results) == len(due) else None, "searched": basis[0]}
    spent = Spent(STEP, watch.seconds, watch.cpu_seconds)
    store.replace_step(spent, remedies=done | {"results": list(map(asdict, results))})


def read_remedies(store: Reader) -> list[Result]:
    """None of a search that has since gone on. Failures that a person has rejected are left out."""
    stored, verdicts = store.get("remedies", {}), read_verdicts(store)
    results = []
    for own in stored["results"] if stored.get("searched") == store.search_queries() else ():
        standing = {name: [key for key in own[name] if verdicts.get(key) != "rejected"] for name in ("tried", "mended")}
        remedy = Remedy(**{name: tuple(value) for name, value in own["remedy"].items()})
        results.append(Result(**own | standing | {"remedy": remedy}))
    return results


def summarise_remedies(store: Reader) -> dict[str, dict[str, Any]]:
    return {
        " ".join([*own.remedy.steps, *(f"remove {cue}" for cue in own.remedy.remove[:1])]): {
            "code": own.remedy.code,
            "failures": len(own.tried),
            "mended": len(own.mended),
            **{name: getattr(own, name) for name in ("rows", "lost", "gained")},
            "accuracy_change": (own.gained - own.lost) / own.rows if own.labelled else None,
        }
        for own in read_remedies(store)
    }


def by_habit(failures: Iterable[Failure], remedies: Sequence[tuple[str, str]]) -> dict[str, list[Failure]]:
    """A relation's failures under the first of its titled `remedies` that undoes them."""
    found: dict[str, list[Failure]] = {step: [] for step, title in remedies if title}
    for failure in failures:
        if step := next((step for step in found if Remedy((step,)).undoes(failure)), None):
            found[step].append(failure)
    return found


def suspect_cues(store: Reader) -> dict[Remedy, list[Shortcut]]:
    """By the remedy that takes them out, the strongest first. Tags and headings are one cause: a text's template."""
    cues = sorted(
        (own for own in read_shortcuts(store) if own.confirmed and own.suspect), key=surely_moved, reverse=True
    )
    template = [cue for cue in cues if cue.kind in ("tag", "heading")]
    # Where one tag or heading steers a model, so do others like it, and a new search would find those.
    by_step = {
        step: [cue for cue in template if normalise(cue.cue + sample, step).strip() == "text"]
        for step, sample in (("tags", " text"), ("headings", "\ntext"))
    }
    others = tuple(cue.cue for cue in template if not any(cue in own for own in by_step.values()))
    whole, found = Remedy(tuple(step for step, own in by_step.items() if own), others), defaultdict(list)
    for cue in cues:
        found[whole if cue in template else Remedy(remove=(cue.cue,))].append(cue)
    return found


def surely_moved(cue: Shortcut) -> float:
    """The answers that it moved in its test beyond control words, by the low end of the interval."""
    return max(0.0, cue.ci[0] - cue.control) * cue.rows


def _basis(store: Reader) -> list[Any]:
    return [store.search_queries(), [own.cue for own in read_shortcuts(store) if own.confirmed]]


def _languages(cases: Sequence[Case]) -> tuple[str, ...]:
    counts = Counter(case.language for case in cases).most_common()
    return tuple(code for code, count in counts if count >= _SHARE_OF_A_LANGUAGE * len(cases) and word_list(code))


def _worth_trying(
    failures: list[Failure], suspects: Mapping[Remedy, list[Shortcut]], languages: tuple[str, ...]
) -> dict[Remedy, list[Failure]]:
    """Those that concern the most failures come first."""
    due: dict[Remedy, list[Failure]] = {}
    fewest = min(_FEWEST_SEEDS, max(1, _LEAST_SHARE * len({failure.row for failure in failures})))
    for remedy, own in _of_relations(failures, languages):
        if len({failure.row for failure in own}) >= fewest:
            due.setdefault(remedy, []).extend(own)
    for remedy, shortcuts in list(suspects.items())[:_MOST_CUES]:
        if shortcuts[0].kind != "word" or shortcuts[0].prevalence < _COMMON_WORD:
            cues = [shortcut.as_cue() for shortcut in shortcuts]
            due.setdefault(remedy, []).extend(failure for failure in failures if _moves_any(failure, cues))
    distinct = {remedy: list({failure.id: failure for failure in own}.values()) for remedy, own in due.items()}
    return dict(sorted(distinct.items(), key=lambda item: -len(item[1])))


def _moves_any(failure: Failure, cues: Sequence[Cue]) -> bool:
    return any(len(find_cue(failure.variant, cue)) != len(find_cue(failure.original, cue)) for cue in cues)


def _of_relations(failures: list[Failure], languages: tuple[str, ...]) -> Iterator[tuple[Remedy, list[Failure]]]:
    for name, relation in RELATIONS.items():
        own = [failure for failure in failures if failure.relation == name and failure.expect == SAME]
        habits = by_habit(own, relation.remedies)
        for step, _ in relation.remedies:
            if step != "spelling" or languages:
                remedy, members = Remedy((step,), language=languages * (step == "spelling")), habits.get(step, own)
                # One that undoes no edit could only mend by chance.
                if any(map(remedy.undoes, members)):
                    yield remedy, members


def _try(remedy: Remedy, failures: list[Failure], rows: list[tuple[Case, str]], classifier: Classifier) -> Result:
    def given(seed: Seed, text: str | None = None) -> ModelInput:
        return seed.model_input(remedy(seed.text if text is None else text))

    answers = {case.seed.model_input(): case.prediction.label for case, _ in rows}
    unedited = [given(case.seed) for case, _ in rows]
    due = {text: case.prediction.label for text, (case, _) in zip(unedited, rows, strict=True)}
    pairs = []
    for failure in failures:
        seed = Seed(failure.row, failure.original, None, failure.partner, failure.partner_first)
        answers[seed.model_input()] = failure.prediction
        answers[seed.model_input(failure.variant)] = failure.variant_prediction
        pairs.append((given(seed), given(seed, failure.variant)))
        due |= dict.fromkeys(pairs[-1], failure.prediction)
    due = {text: label for text, label in due.items() if text not in answers}
    answers |= _answers(classifier, due)
    mended = [f.id for f, pair in zip(failures, pairs, strict=True) if {answers[x] for x in pair} == {f.prediction}]
    changes = Counter(
        (answers[text] == right) - (case.prediction.label == right)
        for text, (case, right) in zip(unedited, rows, strict=True)
    )
    labelled = rows[0][0].seed.label is not None
    return Result(remedy, [failure.id for failure in failures], mended, len(rows), changes[-1], changes[1], labelled)


def _answers(classifier: Classifier, usual: Mapping[ModelInput, str]) -> Iterator[tuple[ModelInput, str]]:
    """Reduced precision is believed only where it gives the `usual` answer by a clear lead."""
    texts = list(usual)
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        found = dict(zip(batch, ask(classifier, batch), strict=True))
        if classifier.approximate:
            doubted = [text for text, own in found.items() if own.label != usual[text] or own.margin < _NEAR_A_TIE]
            found |= zip(doubted, ask(classifier, doubted, exact=True), strict=True)
        yield from ((text, answer.label) for text, answer in found.items())


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
