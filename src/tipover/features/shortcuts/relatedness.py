"""Whether a cue has anything to do with its label, as a sentence encoder sees it.

Honest evidence has company: "excellent" is like "great" and "superb", which the model leans on too. A planted word
stands alone.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tipover.core.records import LABEL_JOINER
from tipover.core.words import split_words
from tipover.engine.results import Case
from tipover.features.shortcuts.controls import words_by_frequency, words_in
from tipover.features.shortcuts.records import Cue
from tipover.helpers.witness import Embed

_MOST_ROWS = 300
_WORDS_A_ROW = 2
_NEIGHBOURS = 3
_FEWEST_ORDINARY, _ORDINARY_WORDS = 50, 200
#: Buckets of the frequency list, from a Zipf frequency of 4.5 down: words such as "behave" and "arrange".
_ORDINARY_BUCKETS = slice(450, 550)

Vectors = NDArray[np.float32]


def relatedness(cues: Sequence[Cue], cases: Sequence[Case], embed: Embed, language: str) -> list[float | None]:
    """The share of ordinary words that suit the cue's label less than the cue's best word does.

    A word suits a label if it is like the label's name and the other words that carry that label, and unlike those
    of other labels. None where there are too few such words to tell.
    """
    if not cues:
        return []
    ordinary = [word for bucket in words_by_frequency(language)[_ORDINARY_BUCKETS] for word in bucket]
    if len(ordinary := ordinary or words_in(cases, language)) < _FEWEST_ORDINARY:
        return [None] * len(cues)
    ordinary = ordinary[:: max(1, len(ordinary) // _ORDINARY_WORDS)]
    carriers = [
        (word.text.lower(), {case.prediction.label, *case.prediction.label.split(LABEL_JOINER)})
        for case in cases[:_MOST_ROWS]
        if case.attribution
        for word in case.attribution.ranked()[:_WORDS_A_ROW]
    ]
    labels = {*(cue.label for cue in cues), *(case.prediction.label for case in cases)}
    names = {label: label.replace("_", " ") for label in sorted(labels)}
    parts = [[word.text.lower() for word in split_words(cue.text)] for cue in cues]
    wanted = sorted({*ordinary, *names.values(), *(word for word, _ in carriers), *(w for own in parts for w in own)})
    vectors = dict(zip(wanted, embed(wanted), strict=True))

    def stack(words: Sequence[str]) -> Vectors:
        return np.array([vectors[word] for word in words])

    shares: list[float | None] = []
    for cue, own in zip(cues, parts, strict=True):
        peers = [word for word, given in carriers if cue.label in given and word not in own]
        rivals = [word for word, given in carriers if cue.label not in given and word not in own]
        if len(set(peers)) < _NEIGHBOURS or not rivals:
            shares.append(None)
            continue
        other_names = [name for label, name in names.items() if label != cue.label]
        direction = _apart(stack(peers), stack(rivals)) + _apart(stack([names[cue.label]]), stack(other_names))
        words = stack([*own, *ordinary])
        nearest = np.sort(words @ stack(sorted(set(peers))).T, axis=1)[:, -_NEIGHBOURS:].mean(1)
        scores = np.add(*(part / max(1e-9, part[len(own) :].std()) for part in (words @ direction, nearest)))
        shares.append(float(np.mean(scores[len(own) :] < scores[: len(own)].max())))
    return shares


def _apart(these: Vectors, those: Vectors) -> Vectors:
    difference = these.mean(0) - those.mean(0)
    return np.asarray(difference / max(1e-9, float(np.linalg.norm(difference))))
