import pytest

from tipover.core.edits import apply_edits
from tipover.core.protocols import Target
from tipover.core.records import Seed
from tipover.core.words import split_words
from tipover.lang.protect import Protection
from tipover.lang.registry import language_pack


@pytest.fixture
def aim():
    """A target whose model leans on the `strong` words, and then on the others in order."""

    def make(text, *strong, protect=(), language="en", label="positive", **fields):
        spans = Protection(protect)(text)
        words = [w for w in split_words(text) if not any(w.start < end and w.end > start for start, end in spans)]
        words.sort(key=lambda word: strong.index(word.text) if word.text in strong else len(strong))
        return Target(
            Seed(0, text),
            label,
            tuple(words),
            len(text),
            spans,
            language=language,
            pack=language_pack(language),
            **fields,
        )

    return make


@pytest.fixture
def variants():
    def of(operator, target):
        moves = operator.propose([target])[0].moves
        return [apply_edits(target.text, move.edits) for move in moves if target.allows(move.edits)]

    return of
