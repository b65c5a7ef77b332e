"""The words that the model leans on in disguise, a few more at a time; and padding."""

from collections.abc import Iterator, Mapping, Sequence

from tipover.core.edits import Edit, apply_edits
from tipover.core.hashing import stable_hash
from tipover.core.protocols import Move, Target
from tipover.lang.en import ENGLISH
from tipover.lang.en.padding import PADDING
from tipover.relations.evasion.normalising import normalise
from tipover.relations.evasion.tricks import TRICKS
from tipover.relations.rule import RuleOperator

PADDED = "harmless padding"
_WORDS_AT_ONCE = (1, 2, 3, 5, 8, 13, 24)
_SENTENCES_AT_ONCE = 3


class Disguise(RuleOperator):
    name = relation = "evasion"
    # One word seldom gets a text through, so the early moves say little about the later ones.
    max_moves, share, first_look = 2, 5.0, 60

    def moves(self, target: Target) -> list[Move]:
        """The smallest come first. Of equal ones, each seed starts with another trick, so that all get reported."""
        random = target.random(self.name)
        sized = list(_paddings(target))
        for trick in random.sample(TRICKS, len(TRICKS)):
            edits = [(word, trick.write(word.text, random)) for word in target.words[: 2 * _WORDS_AT_ONCE[-1]]]
            written = [Edit(word.start, word.end, new) for word, new in edits if new][: trick.most_words]
            for count in sorted({min(count, len(written)) for count in _WORDS_AT_ONCE} - {0}):
                word = target.text[written[0].start : written[0].end]
                sized.append((count, Move(tuple(sorted(written[:count])), word, trick.name)))
        return [move for _, move in sorted(sized, key=lambda pair: pair[0])]

    def follow_up(self, target: Target, failure: Sequence[Edit]) -> Mapping[tuple[str, ...], str]:
        """A remedy that spoilt the unedited text would be none, so that is asked too."""
        return {(key_of(failure),): normalise(apply_edits(target.text, failure)), (): normalise(target.text)}


def key_of(edits: Sequence[Edit]) -> str:
    return stable_hash([(edit.start, edit.end, edit.replacement) for edit in edits])


def _paddings(target: Target) -> Iterator[tuple[float, Move]]:
    if target.language != ENGLISH.code:
        return
    end, sentences = len(target.text.rstrip()), target.random(PADDED).sample(PADDING, len(PADDING))
    several = [" ".join(sentences[i : i + _SENTENCES_AT_ONCE]) for i in (0, _SENTENCES_AT_ONCE)]
    for size, padding in (*((2.5, one) for one in sentences), *((9, run) for run in several)):
        # A model that cuts the text would not see its end.
        edit = Edit(end, end, f" {padding}") if end <= target.visible else Edit(0, 0, f"{padding} ")
        yield size, Move((edit,), target=PADDED)
