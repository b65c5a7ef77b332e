"""Which cues deserve a test: those that attributions, failures and the model's answers point to. It asks no model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from tipover.core.words import Span, Word, split_words
from tipover.engine.results import Case
from tipover.features.shortcuts.markup import find_markup
from tipover.features.shortcuts.records import Cue, CueKind, Place

_HEAD, _TAIL = 1500, 300
_LONGEST_PHRASE = 6
_MOST_CONSIDERED = 3000
_FEWEST_ROWS, _FEWEST_ROWS_FOR_A_PHRASE = 2, 3
#: A word or phrase that is nearly always part of something longer is tested as that.
_NEARLY_ALWAYS = 0.8
_TOGETHER = 0.7
_MOST_FROM_THE_SAME_ROWS = 3
#: What a row counts for by holding the cue, and by a failure that edits it. Its attribution adds up to 1.
_PRESENCE, _FAILURE = 0.3, 0.5


@dataclass(frozen=True, slots=True)
class Sighting:
    case: Case
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.case.seed.text[self.start : self.end]


@dataclass
class Candidate:
    """`sightings` has the first in each row that holds it."""

    cue: Cue
    sightings: list[Sighting] = field(default_factory=list)
    score: float = 0.0

    @property
    def words(self) -> frozenset[str]:
        return frozenset(word.text.lower().removesuffix("'s") for word in split_words(self.cue.text))

    @cached_property
    def rows(self) -> frozenset[int]:
        return frozenset(one.case.seed.row for one in self.sightings)

    def goes_with(self, other: "Candidate") -> bool:
        """Whether the two are in nearly the same rows, as the lines of one template are."""
        return len(self.rows & other.rows) > _TOGETHER * len(self.rows | other.rows)


def propose_cues(cases: Sequence[Case], labels_in: Callable[[str], list[str]], count: int) -> list[Candidate]:
    """The most promising first. `labels_in` gives the labels of a decision.

    A cue may go with the model's answers or with the data's labels: one that is too weak to decide an answer often
    still shows in the labels that taught it.
    """
    answered = {case.seed.row: labels_in(case.prediction.label) for case in cases}
    labelled = {case.seed.row: labels_in(case.expected or case.prediction.label) for case in cases}
    views = [(view, Counter(chain.from_iterable(view.values()))) for view in (answered, labelled)]
    sightings = _sightings(cases)
    candidates = []
    for (kind, key), seen in sightings.items():
        if len(seen) < _FEWEST_ROWS or (kind == "phrase" and not _is_set_phrase(key, sightings)):
            continue
        score, label = 0.0, ""
        for view, overall in views:
            for name, rows in Counter(name for one in seen for name in view[one.case.seed.row]).items():
                usual = overall[name] / (len(cases) + 1)
                # The extra row of the usual mix keeps two rows that agree by chance from looking like a rule.
                lift = ((rows + usual) / (len(seen) + 1) - usual) / (1 - usual)
                if lift > 0:
                    weight = sum(_weight(one) for one in seen if name in view[one.case.seed.row])
                    score, label = max((score, label), (lift * weight, name))
        if score:
            text = Counter(one.text for one in seen).most_common(1)[0][0]
            candidates.append(Candidate(Cue(text, label, kind, _place(seen)), seen, score))
    candidates.sort(key=lambda candidate: (-round(candidate.score, 2), candidate.cue.text))
    chosen: list[Candidate] = []
    for candidate in _wholes(candidates[:_MOST_CONSIDERED]):
        if len(chosen) == count:
            break
        # One long template has enough phrases to fill the list.
        if sum(map(candidate.goes_with, chosen)) < _MOST_FROM_THE_SAME_ROWS:
            chosen.append(candidate)
    return [*_label_tags(sorted({c.cue.label for c in chosen}), sightings, chosen), *chosen][:count]


def _sightings(cases: Sequence[Case]) -> dict[tuple[CueKind, str], list[Sighting]]:
    found: dict[tuple[CueKind, str], list[Sighting]] = defaultdict(list)
    for case in cases:
        text = case.seed.text[: case.visible]
        firsts: dict[tuple[CueKind, str], Span] = {}
        for kind, (start, end) in [*find_markup(text), *_words_and_phrases(text)]:
            firsts.setdefault((kind, text[start:end].lower()), (start, end))
        for key, span in firsts.items():
            found[key].append(Sighting(case, *span))
    return found


def _words_and_phrases(text: str) -> Iterator[tuple[CueKind, Span]]:
    run: list[Word] = []
    for word in split_words(text):
        if word.start < _HEAD or word.end > len(text) - _TAIL:
            run = run[1 - _LONGEST_PHRASE :] if run and text[run[-1].end : word.start] in ("", " ") else []
            yield "word", (word.start, word.end)
            yield from (("phrase", (first.start, word.end)) for first in run)
            run.append(word)


def _is_set_phrase(key: str, sightings: dict[tuple[CueKind, str], list[Sighting]]) -> bool:
    """Its words meet more than by chance: "a bad" is only "bad", and "by the way" is more than "way"."""
    rows, words = len(sightings["phrase", key]), [word.text for word in split_words(key)]
    rarest = min((len(sightings.get(("word", word), ())) for word in words), default=0)
    return rows >= _FEWEST_ROWS_FOR_A_PHRASE and (len(words) > 2 or rows >= rarest / 2)


def _weight(sighting: Sighting) -> float:
    case, span = sighting.case, (sighting.start, sighting.end)
    edited = any(edit.touches(span) for flip in case.flips if flip.failed for edit in flip.edits)
    leaned = 0.0
    if case.attribution and (top := max(case.attribution.scores, default=0)) > 0:
        scored = zip(case.attribution.words, case.attribution.scores, strict=True)
        leaned = sum(score for word, score in scored if span[0] <= word.start < span[1]) / top
    return _PRESENCE + _FAILURE * edited + min(1, max(0, leaned))


def _place(seen: Sequence[Sighting]) -> Place:
    places: Counter[Place] = Counter()
    for one in seen:
        before, after = one.case.seed.text[: one.start], one.case.seed.text[one.end :]
        if not before.strip():
            places["start"] += 1
        elif not after.strip(" \t\r\n.!。！।"):
            places["end"] += 1
        elif before.endswith("\n") and after.lstrip(" ")[0] in "\r\n":
            places["line"] += 1
        else:
            places["inside"] += 1
    place, rows = places.most_common(1)[0]
    return place if rows > len(seen) / 2 else "inside"


def _wholes(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Of cues that nearly always come together, the longest stands for all, at the best of their ranks."""
    spans = [{one.case.seed.row: (one.start, one.end) for one in candidate.sightings} for candidate in candidates]
    keys = [candidate.cue.text.lower() for candidate in candidates]
    given = set()
    for i, own in enumerate(spans):
        wholes = [j for j, key in enumerate(keys) if keys[i] in key and _holds(spans[j], own)]
        longest = max(wholes, key=lambda j: len(keys[j]))
        if longest not in given:
            given.add(longest)
            yield candidates[longest]


def _holds(whole: dict[int, Span], part: dict[int, Span]) -> bool:
    inside = sum(row in whole and whole[row][0] <= start and end <= whole[row][1] for row, (start, end) in part.items())
    return inside >= _NEARLY_ALWAYS * len(part)


def _label_tags(
    labels: Sequence[str], sightings: dict[tuple[CueKind, str], list[Sighting]], chosen: Sequence[Candidate]
) -> list[Candidate]:
    """Where a label's own name pulls towards it, so may a tag of that name, which a small sample can lack."""
    tags = []
    for label in labels:
        own = [c.cue for c in chosen if c.cue.label == label and label.lower() in c.words]
        tag = f"{label[:1].upper()}{label[1:]}:"
        if own and not any(cue.text.lower() == tag.lower() for cue in own):
            tags.append(Candidate(Cue(tag, label, "tag", "start"), sightings.get(("tag", tag.lower()), [])))
    return tags[: len(chosen) // 5]
