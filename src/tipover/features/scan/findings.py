"""What a run found: its failures by cause, in one list, the gravest first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tipover.core.intervals import share
from tipover.core.records import LABEL_JOINER, SAME, Failure
from tipover.core.relation import Relation
from tipover.data.source import counted
from tipover.engine.store import Reader
from tipover.features.scan.advice import Advice, Adviser
from tipover.features.scan.census import take_census
from tipover.features.scan.options import LABEL, LANGUAGE
from tipover.features.scan.remedies import by_habit, read_remedies, surely_moved, suspect_cues
from tipover.features.scan.slices import cut_slices
from tipover.features.scan.stored_relations import stored_relations
from tipover.features.scan.summary import summarise
from tipover.features.shortcuts.cues import find_cue
from tipover.features.shortcuts.records import Cue, Shortcut
from tipover.lang.registry import HELPERS_LANGUAGE
from tipover.report.figures import percent, with_interval

Kind = Literal["relation", "habit", "no_answer", "shortcut", "group", "slice", "word", "pair"]

_FEWEST_SEEDS = 3
#: A seed whose answer was a close call anyway weighs this much, beside one that the model was sure of.
_CLOSE_CALL = 0.5
#: A word is a cause if, by the low end of the interval, its edit breaks this share of the seeds that hold it.
_LEAST_SHARE_FOR_A_WORD = 0.3
#: A label hangs on a word if that breaks this share of all its seeds.
_SHARE_OF_A_LABEL = 1 / 3
#: An edit this short beside a word only mends its article.
_ARTICLE = 3
#: A relation's finding names the words that this share of its seeds have in common.
_NOTABLE = 0.1
_MOST_WORDS, _WORDS_NAMED, _ALPHA = 200, 3, 0.05
_ON_CRASHES = "Mend the code that serves it. Each failure's `error` in failures.jsonl says what was raised."


@dataclass(frozen=True, slots=True)
class Finding:
    """Failures that share a cause. `failures` holds their ids, in the order given; `seeds` counts their rows.

    `sure` counts those that the model was sure of, if that is known. `weight` is the seeds that it explains, each by
    how bad its failure is. A shortcut or a group may have no failures, and weighs what its own test moved.
    """

    kind: Kind
    title: str
    detail: str
    advice: tuple[Advice, ...]
    weight: float
    failures: tuple[str, ...] = ()
    seeds: int = 0
    sure: int | None = None
    shortcut: Shortcut | None = None

    @property
    def reach(self) -> str:
        """How much it explains, in a few words."""
        if self.weight > self.seeds or not self.seeds:
            moved = f"{'at least ' * bool(self.shortcut)}{counted(round(self.weight), 'answer')} moved"
            return moved if self.weight >= 1 else "few answers moved"
        return counted(self.seeds, "seed") + ("" if self.sure is None else f", {self.sure:,} of them sure")


def read_findings(store: Reader, failures: Iterable[Failure]) -> list[Finding]:
    """Those of relations and habits share out all failures. The others each explain some of these again."""
    causes = _Causes(store, list({failure.id: failure for failure in failures}.values()))
    general = [*causes.relations(), *causes.crashes(), *causes.groups(), *causes.slices()]
    return sorted([*causes.shortcuts(), *general, *causes.words(), *causes.pairs()], key=lambda own: -own.weight)


class _Causes:
    def __init__(self, store: Reader, failures: list[Failure]) -> None:
        self._store, self._failures, self._census = store, failures, take_census(store)
        self._flips = [failure for failure in failures if not failure.error and failure.expect == SAME]
        self._summary, self._relations = summarise(store, self._census), stored_relations(store)
        model = (self._summary["models"] or {}).get("classifier", {})
        self._adviser = Adviser(model, self._relations, read_remedies(store))
        self._seeds_of: dict[str, list[int]] = defaultdict(list)
        for number, row in self._census.rows.items():
            self._seeds_of[str(row.prediction)] += [number] * row.is_seed
        #: The rows that a cue or a word has explained, so that one cause is not told under two names.
        self._explained: set[int] = set()

    def relations(self) -> Iterator[Finding]:
        """Each habit of a relation is a finding, and what no habit explains is one more."""
        for name in dict.fromkeys(failure.relation for failure in self._failures if not failure.error):
            relation, members = self._relations[name], [f for f in self._failures if f.relation == name]
            title, advice = _about_relation(relation, members)
            everyday, named = self._everyday(name), set[str]()
            for step, own in by_habit((f for f in self._flips if f.relation == name), relation.remedies).items():
                if len(_rows(own)) >= min(_FEWEST_SEEDS, len(_rows(members))):
                    named.update(failure.id for failure in own)
                    title, everyday = f"Other edits of “{name}” change the answer", ""
                    yield self._finding("habit", dict(relation.remedies)[step], self._of_all(own), own, advice)
            if rest := [failure for failure in members if failure.id not in named]:
                detail = " ".join(filter(None, (self._of_all(rest), everyday, _commonest_words(rest))))
                yield self._finding("relation", title, detail, rest, advice)

    def crashes(self) -> Iterator[Finding]:
        if own := [failure for failure in self._failures if failure.error]:
            title, ids = "The model crashes or gives NaN on edited texts", tuple(failure.id for failure in own)
            seeds = len(_rows(own))
            yield Finding("no_answer", title, self._of_all(own), (Advice(_ON_CRASHES),), seeds, ids, seeds)

    def groups(self) -> Iterator[Finding]:
        for relation in self._relations.values():
            for cause in relation.causes(self._summary):
                advice = self._adviser.untested(relation.advice)
                yield Finding("group", cause.title, cause.detail, (advice,), cause.rows)

    def shortcuts(self) -> Iterator[Finding]:
        for remedy, cues in suspect_cues(self._store).items():
            first, *others = cues
            own = [failure for failure in self._flips if any(explains(cue, failure) for cue in cues)]
            self._explained |= _rows(own)
            what = "" if first.kind == "format" else f"the {first.kind} "
            title = f"The model takes {what}“{first.cue}” as a sign of “{first.label}”"
            more = ", ".join(f"“{cue.cue}” for “{cue.label}” ({cue.effect:.0%})" for cue in others[:_WORDS_NAMED])
            detail = first.sentence + f" It also takes {more}." * bool(others)
            found = self._counted("shortcut", title, detail, own, self._adviser.on_cue(remedy))
            yield replace(found, weight=max(found.weight, surely_moved(first)), shortcut=first)

    def slices(self) -> Iterator[Finding]:
        """A slice explains only the seeds that break in it beyond the rate of the rest."""
        summary, slices = self._summary, cut_slices(self._store, self._census)
        for column, parts in summary["slices"].items():
            for name, part in parts.items():
                # That language gets more kinds of edits than the others, so it breaks more whatever the model.
                if not part["stands_out"] or (column, name) == (LANGUAGE, HELPERS_LANGUAGE):
                    continue
                if own := [failure for failure in self._failures if failure.row in slices[column][name]]:
                    rate = part["failure_rate"]["rate"]
                    rest = (summary["seeds_failed"] - part["seeds_failed"]) / (summary["seeds"] - part["seeds"])
                    title = f"Texts of “{name}”" if column == LABEL else f"Texts whose {column} is “{name}”"
                    detail = (
                        f"{part['seeds_failed']:,} of their {part['seeds']:,} seeds break ({percent(rate)}), "
                        f"against {percent(rest)} of the others."
                    )
                    advice = "Add training rows of this kind, and check how the present ones are labelled."
                    found = self._finding("slice", f"{title} break more often than the rest", detail, own, advice)
                    yield replace(found, weight=found.weight * (1 - rest / rate))

    def words(self) -> Iterator[Finding]:
        groups = defaultdict(list)
        for failure in self._flips:
            if not self._relations[failure.relation].adds_words and (word := _only_word(failure)):
                groups[word, failure.prediction].append(failure)
        texts: dict[str, list[str]] = {}
        largest = sorted(groups.items(), key=lambda item: (-len(_rows(item[1])), item[0]))
        for (word, label), own in largest[:_MOST_WORDS]:
            if len(_rows(own) - self._explained) < _FEWEST_SEEDS:
                continue
            if label not in texts:
                texts[label] = [self._store.case(row).seed.text for row in self._seeds_of[label]]
            broken, seeds = len(_rows(own)), len(texts[label])
            holding = max(broken, sum(bool(_places(text, word)) for text in texts[label]))
            if share(broken, holding)["ci"][0] >= _LEAST_SHARE_FOR_A_WORD:
                self._explained |= _rows(own)
                whole = broken >= _SHARE_OF_A_LABEL * seeds
                title = f"“{label}” hangs on “{word}”" if whole else f"Texts of “{label}” that say “{word}” hang on it"
                of = f"its {seeds:,} seeds" if holding == seeds else f"the {holding:,} that hold it"
                held = "" if holding == seeds else f" The label has {seeds:,} seeds."
                detail = f"An edit of that word alone breaks {broken:,} of {of}, and {_destination(own)}.{held}"
                yield self._finding("word", title, detail, own, "Add training rows of this label that do without it.")

    def pairs(self) -> Iterator[Finding]:
        """Where a label's seeds go to one other more than chance, and more than the other labels' seeds do."""
        from scipy.stats import binom

        groups = defaultdict(list)
        for failure in self._flips:
            groups[failure.prediction, failure.variant_prediction].append(failure)
        rivals = max(self._census.model_labels, len({label for pair in groups for label in pair})) - 1
        rivals = len(self._summary["direction"]["targets"]) or rivals
        leaving, arriving = Counter[str](), Counter[str]()
        for (before, after), own in groups.items():
            leaving[before] += len(_rows(own))
            arriving[after] += len(_rows(own))
        for (before, after), own in sorted(groups.items()):
            count, others = len(_rows(own)), leaving.total() - leaving[before] - leaving[after]
            if len(_rows(own) - self._explained) < _FEWEST_SEEDS:
                continue
            chance = max(1 / rivals, (arriving[after] - count) / max(1, others))
            if binom.sf(count - 1, leaving[before], chance) * len(leaving) * rivals < _ALPHA:
                back = len(_rows(groups.get((after, before), ())))
                detail = f"{count:,} of its {len(self._seeds_of[before]):,} seeds can be tipped there"
                detail += f", and {counted(back, 'seed')} the other way." if back else "."
                advice = "See that the training rows keep these two labels apart, or merge them."
                title = f"“{before}” is confused with “{after}”"
                yield self._counted("pair", title, detail, own, (self._adviser.untested(advice),))

    def _finding(self, kind: Kind, title: str, detail: str, failures: list[Failure], advice: str) -> Finding:
        return self._counted(kind, title, detail, failures, self._adviser.on_failures(failures, advice))

    def _counted(self, kind: Kind, title: str, detail: str, own: list[Failure], advice: tuple[Advice, ...]) -> Finding:
        rows, certainty = _rows(own), self._summary["certainty"]
        seeds = len({(failure.original, failure.partner) for failure in own})
        sure = certainty and min(seeds, sum(self._census.rows[row].margin >= certainty["margin"] for row in rows))
        weight = seeds if sure is None else sure + _CLOSE_CALL * (seeds - sure)
        return Finding(kind, title, detail, advice, weight, tuple(failure.id for failure in own), seeds, sure)

    def _of_all(self, failures: list[Failure]) -> str:
        seeds = len({(failure.original, failure.partner) for failure in failures})
        return f"The search breaks {seeds:,} of {counted(self._summary['seeds'], 'seed')} this way."

    def _everyday(self, relation: str) -> str:
        rate = self._summary["relations"][relation]["everyday"]
        if rate["changed"]:
            return f"One such edit at random breaks {with_interval(rate)}."
        return f"Of {counted(rate['variants'], 'such edit')} at random, none did." if rate["seeds"] else ""


def _rows(failures: Iterable[Failure]) -> set[int]:
    return {failure.row for failure in failures}


def _places(text: str, word: str) -> list[tuple[int, int]]:
    return find_cue(text, Cue(word, ""))


def _only_word(failure: Failure) -> str:
    """The word that it changes, if it changes no other. Of a failure with several, none is known to be the cause."""
    if len(words := {word.strip() for word in failure.words} - {""}) != 1:
        return ""
    word = words.pop()
    places = _places(failure.original, word)
    others = (e for e in failure.edits if not any(e.start <= end and start <= e.end for start, end in places))
    alone = all(e.end - e.start <= _ARTICLE and any(0 <= start - e.end <= 1 for start, _ in places) for e in others)
    # Lower case may be another word, as that of the Turkish İ is.
    plain = word.lower() if _places(word, word.lower()) else word
    return plain if alone and len(_places(failure.variant, word)) < len(places) else ""


def _destination(failures: Sequence[Failure]) -> str:
    seeds = len(_rows(failures))
    counts = Counter(label for _, label in {(failure.row, failure.variant_prediction) for failure in failures})
    label = min(counts, key=lambda label: (-counts[label], label))
    if 2 * counts[label] < seeds or counts[label] == 1:
        return f"they go to {len(counts)} different labels"
    return f"they go to “{label}”" if len(counts) == 1 else f"{counts[label]:,} go to “{label}”"


def _commonest_words(failures: Sequence[Failure]) -> str:
    uses = {(word.strip().lower(), failure.row) for failure in failures for word in failure.words if word.strip()}
    counts, fewest = Counter(word for word, _ in sorted(uses)), max(_FEWEST_SEEDS, _NOTABLE * len(_rows(failures)))
    named = [f"“{word}” ({count:,} seeds)" for word, count in counts.most_common(_WORDS_NAMED) if count >= fewest]
    return f"Commonest {'words' if named[1:] else 'word'} in the edits: {', '.join(named)}." if named else ""


def explains(shortcut: Shortcut, failure: Failure) -> bool:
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
