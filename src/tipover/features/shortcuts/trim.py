"""Cutting a phrase down to the words that do the work, so that a neighbour is not blamed along with them."""

from collections.abc import Sequence
from dataclasses import replace

from tipover.core.words import Word, split_words
from tipover.features.shortcuts.probe import Probed, Prober
from tipover.features.shortcuts.propose import Candidate, Sighting
from tipover.features.shortcuts.records import Cue, CueKind

_HOSTS = 4
#: The share of the phrase's pull that what is left must keep.
_KEPT = 0.95


def trim(candidate: Candidate, rows: Sequence[Probed], prober: Prober) -> Candidate:
    """Drops words from either end while the pull stays. Gives the candidate itself if none can go."""
    words = split_words(candidate.cue.text)
    if candidate.cue.kind != "phrase" or (whole := sum(prober.pulls([candidate.cue], rows, _HOSTS)[0])) <= 0:
        return candidate
    best = candidate
    for rest in (slice(None, -1), slice(1, None)):
        while len(words) > 1:
            part = _part(candidate, words[rest])
            if sum(prober.pulls([part.cue], rows, _HOSTS)[0]) < _KEPT * whole:
                break
            best, words = part, words[rest]
    return best


def _part(whole: Candidate, words: Sequence[Word]) -> Candidate:
    cue, start, end = whole.cue, words[0].start, words[-1].end
    anchored = {"start": start == 0, "end": end == len(cue.text)}.get(cue.place)
    kind: CueKind = "phrase" if len(words) > 1 else "word"
    place = cue.place if anchored else "inside"
    sightings = [Sighting(one.case, one.start + start, one.start + end) for one in whole.sightings]
    return replace(whole, cue=Cue(cue.text[start:end], cue.label, kind, place), sightings=sightings)
