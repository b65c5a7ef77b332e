"""The search among whole rewrites, which can't be combined but can be cut down.

It asks the gate once, and the operator at most once more, so that an LLM behind either is needed in few rounds.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

from tipover.core.edits import Edit
from tipover.core.protocols import WAITING, Move
from tipover.engine.search.lockstep import Ask, Refine, Steps, Verify
from tipover.engine.search.search import CRASH, Choice, Search, usable_moves

_FLIPS_TO_JUDGE = 3
_MOVES_TO_BUILD_ON = 2
_QUERIES_TO_SHRINK = 6


class RewritingSearch(Search):
    def steps(self) -> Steps:
        yield from self._ask_original()
        flips = yield from self._try(range(len(self.moves)))
        if not flips and self.answers and not self.out_of_queries:
            closest = [self.moves[i] for (i,) in self._standing()[:_MOVES_TO_BUILD_ON]]
            [proposal] = yield Refine(self.operator, self.target, closest)
            self.problems += proposal.problems
            known = len(self.moves)
            self.moves = usable_moves(self.target, [*self.moves, *proposal.moves])
            flips = yield from self._try(range(known, len(self.moves)))
        forms = []
        for flip in flips:
            part = yield from self._shrink(flip)
            forms.append([part, flip] if part else [flip])
        yield from self._judge(forms)

    def _try(self, moves: range) -> Generator[Ask, list[Any], list[Choice]]:
        """The real flips among them. Those that change the least come first, as they are the easiest to believe."""
        yield from self._screen([(i,) for i in moves])
        flipped = sorted(((i,) for i in moves if self.is_flip((i,))), key=lambda choice: _size(self._edits(choice)))
        real: list[Choice] = []
        for choice in flipped:
            if len(real) < _FLIPS_TO_JUDGE and (yield from self._is_real(choice)):
                real.append(choice)
        return real

    def _shrink(self, flip: Choice) -> Generator[Ask, list[Any], Choice | None]:
        """One of its edits that flips alone, or else what is left when those that aren't needed are undone."""
        whole = self.moves[flip[0]]
        if len(whole.edits) < 2 or self.answers[flip].error:
            return None
        ranks = {edit: self._rank(edit) for edit in whole.edits}
        strongest = sorted(whole.edits, key=ranks.__getitem__)
        alone = [self._part(whole, (edit,)) for edit in strongest[:2] if self._stands_alone(whole, (edit,))]
        yield from self._screen(alone)
        smallest = next(filter(self.is_flip, alone), None)
        if smallest is None:
            kept = whole.edits
            for edit in strongest[::-1][: _QUERIES_TO_SHRINK - len(alone)]:
                rest = tuple(other for other in kept if other != edit)
                if rest and self._stands_alone(whole, rest):
                    fewer = self._part(whole, rest)
                    yield from self._screen([fewer])
                    if self.is_flip(fewer):
                        smallest, kept = fewer, self._edits(fewer)
        return smallest if smallest and (yield from self._is_real(smallest)) else None

    def _stands_alone(self, whole: Move, part: tuple[Edit, ...]) -> bool:
        """Not where it only takes out what the rest says again elsewhere. That would flip by saying less."""
        rest = [edit for edit in whole.edits if edit not in part]
        (taken, given), (taken_by_rest, given_by_rest) = self._content(part), self._content(rest)
        moved = taken & given_by_rest or given & taken_by_rest
        only_taken = any(old and not new for old, new in (self._content([edit]) for edit in part))
        only_given = any(new and not old for old, new in (self._content([edit]) for edit in rest))
        return not (moved or only_taken or only_given)

    def _content(self, edits: Sequence[Edit]) -> tuple[set[str], set[str]]:
        """The telling words that the edits take out, and those that they put in."""
        language, text = self.target.pack, self.target.text
        sides = (" ".join(text[edit.start : edit.end] for edit in edits), " ".join(edit.replacement for edit in edits))
        old, new = ({word.text.lower() for word in language.words(side)} - language.function_words for side in sides)
        return old, new

    def _rank(self, edit: Edit) -> int:
        touched = (i for i, word in enumerate(self.target.words) if word.touches((edit.start, edit.end)))
        return next(touched, len(self.target.words))

    def _part(self, whole: Move, edits: tuple[Edit, ...]) -> Choice:
        if not any(move.edits == edits for move in self.moves):
            self.moves.append(replace(whole, edits=edits, word=self.target.strongest_word_lost(edits)))
        return (next(i for i, move in enumerate(self.moves) if move.edits == edits),)

    def _judge(self, forms: list[list[Choice]]) -> Steps:
        """Of each flip's forms, the smallest that passes is recorded. If none does, the whole one is, as refused."""
        due = list(dict.fromkeys(choice for own in forms for choice in own if not self.answers[choice].error))
        judgements = (yield Verify(list(map(self._variant, due)))) if due else []
        if any(judgement.reason == WAITING for judgement in judgements):
            self.problems[WAITING] += 1
            return
        judged = dict(zip(due, judgements, strict=True))
        best = (next((c for c in own if judged.get(c, CRASH).passed), own[-1]) for own in forms)
        for choice in dict.fromkeys(best):
            self._record(choice, judged.get(choice, CRASH))


def _size(edits: tuple[Edit, ...]) -> int:
    return sum(edit.end - edit.start + len(edit.replacement) for edit in edits)
