"""Which words fit a gap."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import torch

from tipover.core.errors import ModelError
from tipover.core.words import Span, sentence_around
from tipover.helpers.base import HelperModel
from tipover.lang.tidy import as_sentence, tidy
from tipover.runtime.encoding import Batch

_REACH = 110
#: Gaps this many words apart say little about each other, so they share a pass.
_WORDS_BETWEEN = 4
_MOST_GAPS_A_PASS = 3
_LIKELIEST = 24

#: The gaps of the batch that this thread is running, as rows and positions.
_asked = threading.local()


@dataclass(frozen=True, slots=True)
class Gap:
    """A place between two stretches of text, and the words to be tried in it."""

    before: str
    after: str
    words: tuple[str, ...] = ()

    @classmethod
    def at(cls, text: str, start: int, end: int, words: Sequence[str] = ()) -> "Gap":
        left, right = sentence_around(text, start, end, _REACH)
        return cls(text[left:start], text[end:right], tuple(words))


#: The log probability of each of a gap's words that is one token.
Fit = dict[str, float]
#: Gaps that are read in one pass. The text between two of them is the second one's `before`.
Passage = tuple[Gap, ...]


class MaskedWords(HelperModel):
    auto_class = "AutoModelForMaskedLM"

    def fit(self, gaps: Sequence[Gap]) -> list[Fit]:
        return [fit for [fit] in self._fit_passages([(gap,) for gap in gaps], likeliest=0)]

    def fit_spans(self, texts: Sequence[tuple[str, Mapping[Span, Sequence[str]]]]) -> list[dict[Span, Fit]]:
        """For each text, how well words fit in place of some of its spans. The likeliest words there are told too."""
        groups = [(i, group) for i, (text, asked) in enumerate(texts) for group in sharing_passes(text, sorted(asked))]
        passages = [_passage(*texts[i], group) for i, group in groups]
        fits = chain.from_iterable(self._recall(passages, lambda new: self._fit_passages(new, _LIKELIEST)))
        found: list[dict[Span, Fit]] = [{} for _ in texts]
        for i, group in groups:
            found[i].update((span, next(fits)) for span in group)
        return found

    def _fit_passages(self, passages: Sequence[Passage], likeliest: int) -> list[list[Fit]]:
        if self.tokenizer.mask_token_id is None:
            raise ModelError(f"{self.name} has no mask token. Give --mask-model a masked language model.")
        rows, places = zip(*map(self._encode, passages), strict=True) if passages else ((), ())
        choices = [list(map(self._choices, passage)) for passage in passages]

        def step(batch: Batch, indices: list[int]) -> list[list[Fit]]:
            _asked.gaps = [(row, place) for row, i in enumerate(indices) for place in places[i]]
            scores = iter(self.model(**batch).logits.float().log_softmax(-1).cpu())
            return [[self._read(own, next(scores), likeliest) for own in choices[i]] for i in indices]

        # Scoring the whole vocabulary at every position would cost a third more.
        with self.model.get_output_embeddings().register_forward_pre_hook(_only_the_gaps):
            return self.run(step, [{"input_ids": row} for row in rows])

    def _read(self, choices: dict[str, list[int]], scores: torch.Tensor, likeliest: int) -> Fit:
        fit = {word: max(float(scores[token]) for token in tokens) for word, tokens in choices.items() if tokens}
        for token in scores.topk(likeliest).indices.tolist():
            fit.setdefault(self.tokenizer.decode([token]).strip().lower(), float(scores[token]))
        return fit

    def _encode(self, passage: Passage) -> tuple[list[int], list[int]]:
        """Masks are put in by their id, so that one typed in the text is not taken for one."""
        most = self.max_tokens // (len(passage) + 1) - 4
        frame, opening = self.tokenizer(self.tokenizer.mask_token)["input_ids"], passage[0].before
        mask = frame.index(self.tokenizer.mask_token_id)
        stretches = [" " + as_sentence(opening) if opening.strip() else "", *(_going_on(g.before) for g in passage[1:])]
        row, places = frame[:mask], []
        for stretch in stretches:
            row += [*self._ids(stretch.rstrip())[-most:], frame[mask]]
            places.append(len(row) - 1)
        return [*row, *self._ids(_going_on(passage[-1].after))[:most], *frame[mask + 1 :]], places

    def _choices(self, gap: Gap) -> dict[str, list[int]]:
        """The tokens that each word may be."""
        opening = not gap.before.strip()
        forms = {word: (word, word.capitalize()) if opening else (word,) for word in gap.words}
        tokens = {word: [self._ids(" " + form) for form in own] for word, own in forms.items()}
        return {word: [ids[0] for ids in own if len(ids) == 1] for word, own in tokens.items()}

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])


def sharing_passes(text: str, spans: Sequence[Span]) -> list[list[Span]]:
    """The sorted `spans` in groups, each of one sentence and with words between them."""
    groups: list[list[Span]] = []
    for start, end in spans:
        left = sentence_around(text, start, end, _REACH)[0]
        near = (group for group in groups if len(group) < _MOST_GAPS_A_PASS and group[-1][0] >= left)
        if group := next((g for g in near if len(text[g[-1][1] : start].split()) >= _WORDS_BETWEEN), None):
            group.append((start, end))
        else:
            groups.append([(start, end)])
    return groups


def _passage(text: str, asked: Mapping[Span, Sequence[str]], spans: list[Span]) -> Passage:
    alone = [Gap.at(text, *span, asked[span]) for span in spans]
    between = (text[first[1] : second[0]] for first, second in pairwise(spans))
    return alone[0], *(Gap(before, gap.after, gap.words) for before, gap in zip(between, alone[1:], strict=True))


def _going_on(text: str) -> str:
    return tidy("x" + text)[1:]


def _only_the_gaps(_: Any, arguments: tuple[torch.Tensor]) -> torch.Tensor:
    rows, places = zip(*_asked.gaps, strict=True)
    return arguments[0][list(rows), list(places)]
