"""Whether a model knows words only whole, as word-level TF-IDF does. Rows with typos teach such a model nothing."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from tipover.core.answers import ask
from tipover.core.edits import Edit, apply_edits
from tipover.core.hashing import stable_random
from tipover.core.language import UNDETERMINED
from tipover.core.meter import metering
from tipover.core.records import ModelInput, Seed
from tipover.engine.plan import Plan
from tipover.lang.spelling import typos

ADVICE = (
    "To this model every typo is the same unknown word, so rows with typos can't help it, and none are exported. "
    'Let it read parts of words, as TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5)) does, and run repair on '
    "that model. Or correct the spelling before the model."
)
_ROWS, _FEWEST_MOVED, _SHARE_ALIKE = 60, 10, 0.9


def reads_whole_words(plan: Plan, seeds: Sequence[Seed]) -> bool:
    """It does if, wherever a typo moves its scores, other typos of that word move them by exactly as much."""
    asked = [texts for seed in seeds[:_ROWS] if len(texts := _with_typos(plan, seed)) == 4]
    if not asked or plan.classifier.describe().get("labels_only"):
        return False
    # Under one meter, the scores are those of the answers, and no text is sent again.
    with metering():
        answered = [texts for texts in asked if not any(own.error for own in ask(plan.classifier, texts))]
        if not answered:
            return False
        scores = plan.classifier.predict([text for texts in answered for text in texts]).reshape(len(answered), 4, -1)
    moved = scores[(scores[:, 0] != scores[:, 1]).any(1)]
    alike = np.isclose(moved[:, 2:], moved[:, 1:2], rtol=1e-7, atol=0).all((1, 2))
    return len(moved) >= _FEWEST_MOVED and bool(alike.mean() >= _SHARE_ALIKE)


def _with_typos(plan: Plan, seed: Seed) -> list[ModelInput]:
    """The row itself, and then with up to three typos of its longest word, one at a time."""
    language = plan.language_pack(plan.detect_language(seed.text, UNDETERMINED))
    words = (word for word in language.words(seed.text) if word.text.isalpha())
    if not (word := max(words, key=lambda word: len(word.text), default=None)):
        return []
    others = islice(typos(word.text, seed.text, language, stable_random(seed.row)), 3)
    return [seed.model_input(apply_edits(seed.text, [Edit(word.start, word.end, new)])) for new in (word.text, *others)]
