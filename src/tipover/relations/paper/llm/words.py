"""Rewriting with a small chat model in this process.

Asked for a whole sentence, such a model copies it or tidies it and seldom makes the edit. So it only writes the new
words, and its own likelihoods choose among the ways to fit them in.
"""

import gzip
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from importlib import resources
from random import Random

import regex

from tipover.core.edits import Edit, apply_edits, deletion
from tipover.core.words import match_case, split_words
from tipover.helpers.llm.chat import BATCH, ChatModel, Conversation
from tipover.helpers.llm.local import LocalLlm
from tipover.relations.paper.llm.requests import Reply, Request, Rewrite, from_stored, to_stored
from tipover.runtime.batching import halving

#: Ways to make one edit, each with a score in nats.
Choices = dict[Edit, float]

_REPLACEMENTS = 5
_PLACES = 5
_REPLACEMENT_TOKENS = 4
#: How much the fit of a replacement in its place counts against the model's wish to write it.
_FIT_WEIGHT = 0.5
#: A text is scored after this, as the first word of a turn is always a surprise.
_LEAD = "Text:"

_ABLATE = "Replace the given word with a milder synonym that fits the sentence."
_ABLATE_EXAMPLES = (
    ("The acting was excellent, but the plot was thin.", "excellent", "very good"),
    ("it crashes whenever i open a file .", "whenever", "when"),
    ("Shares plunged after the report.", "plunged", "fell"),
    ("a really slow and predictable story", "really", ""),
    ("she hardly finds her voice .", "hardly", "barely"),
)
_CHECK = "Say whether the new text keeps the meaning of the old one, and whether it is grammatical."
_CHECK_EXAMPLES = (
    ("the acting was excellent, but", "the acting was very good, but", "yes", "yes"),
    ("a warm and funny story", "a warm and tedious story", "no", "yes"),
    ("gives us a reason to care", "gives we a reason to care", "yes", "no"),
    ("when i open a file", "when i open a simple file", "yes", "yes"),
)


class WordRewriter:
    may_wait = False

    """If the LLM has a temperature, each request's seed draws among the choices."""

    def __init__(self, llm: LocalLlm) -> None:
        self._llm, self._temperature = llm, llm.temperature

    def rewrite(self, requests: Sequence[Request]) -> list[Reply]:
        requests = [request if self._temperature else replace(request, seed=0) for request in requests]
        stored = self._llm.recall(self._method, [astuple(request) for request in requests])
        replies = {request: from_stored(reply) for request, reply in zip(requests, stored, strict=True) if reply}
        missing = [request for request in dict.fromkeys(requests) if request not in replies]
        replies.update(zip(missing, self._write(missing), strict=True))
        self._llm.remember(self._method, [(astuple(request), to_stored(replies[request])) for request in missing])
        return [replies[request] for request in requests]

    @cached_property
    def _method(self) -> str:
        """Stands for the prompts and the way of choosing, and is a part of every stored reply's key.

        When either changes, delete the file and return a new name instead.
        """
        return gzip.decompress(resources.files(__package__).joinpath("words_method.gz").read_bytes()).decode()

    def _write(self, requests: Sequence[Request]) -> list[Reply]:
        # Not sorted by length: nothing is padded, and neighbouring requests about one sentence share its tokens.
        replies: dict[int, Reply] = dict.fromkeys(range(len(requests)), "bad_reply")
        for kind, choices in (("ablate", self._replacements), ("inject", self._insertions)):
            indices = [index for index, request in enumerate(requests) if request.kind == kind and request.fits]
            replies.update(zip(indices, self._run(choices, [requests[index] for index in indices]), strict=True))
        return list(replies.values())

    def _run(self, choices: Callable[[list[Request]], list[Choices]], requests: list[Request]) -> list[Reply]:
        def run_batch(indices: list[int]) -> list[Reply]:
            batch = [requests[index] for index in indices]
            return self._check(batch, [self._choose(*pair) for pair in zip(batch, choices(batch), strict=True)])

        return halving(run_batch, range(len(requests)), BATCH)

    def _replacements(self, requests: list[Request]) -> list[Choices]:
        model, prompt = self._model, self._ablate_prompt.fork()
        rows = [model.ask(prompt, *_ablation_turns(request.sentence, request.word)) for request in requests]
        spellings = [(request.word, request.word.lower(), request.word.capitalize()) for request in requests]
        avoid = [[model.encode(f" {word}")[0] for word in words] for words in spellings]
        written = model.complete(prompt, rows, avoid, count=_REPLACEMENTS, limit=_REPLACEMENT_TOKENS)
        wishes = [
            {_replacement(request, line): score for line, score in lines.items() if _is_new(request, line)}
            for request, lines in zip(requests, written, strict=True)
        ]
        fits = self._fits(self._plain_prompt.fork(), requests, wishes)
        return [
            {edit: score + _FIT_WEIGHT * fit[edit] for edit, score in wish.items()}
            for wish, fit in zip(wishes, fits, strict=True)
        ]

    def _insertions(self, requests: list[Request]) -> list[Choices]:
        """The places where the word is likeliest, scored by how little it disturbs what follows."""
        prompt = self._plain_prompt.fork()
        openings = self._fits(prompt, requests, [_places(request) for request in requests], words_after=0)
        likeliest = [sorted(fit, key=fit.__getitem__)[-_PLACES:] for fit in openings]
        gaps = [{edit: Edit(edit.start, edit.end, "") for edit in edits} for edits in likeliest]
        fits = self._fits(prompt, requests, [[*gap, *gap.values()] for gap in gaps])
        return [{edit: fit[edit] - fit[gap[edit]] for edit in gap} for gap, fit in zip(gaps, fits, strict=True)]

    def _fits(
        self, prompt: Conversation, requests: list[Request], edits: Sequence[Collection[Edit]], words_after: int = 3
    ) -> list[Choices]:
        """How likely each edit's words, and the next few of the sentence, are after the words before them."""
        pairs = []
        for request, group in zip(requests, edits, strict=True):
            for edit in group:
                before = f"{_LEAD} {request.sentence[: edit.start]}"
                text = before + edit.replacement + _first_words(request.sentence[edit.end :], words_after)
                context = before.rstrip()
                pairs.append((context, text[len(context) :].rstrip()))
        scores = iter(self._model.likelihoods(prompt, pairs))
        return [{edit: next(scores) for edit in group} for group in edits]

    def _choose(self, request: Request, choices: Choices) -> Edit | None:
        choices = {edit: score for edit, score in choices.items() if math.isfinite(score)}
        if not choices or not self._temperature:
            return max(choices, key=choices.__getitem__, default=None)
        best = max(choices.values())
        weights = [math.exp((score - best) / self._temperature) for score in choices.values()]
        return Random(request.seed).choices(list(choices), weights)[0]

    def _check(self, requests: list[Request], edits: list[Edit | None]) -> list[Reply]:
        """Both answers come from one pass: the second is read as if the first had been yes."""
        model, prompt = self._model, self._check_prompt.fork()
        yes, no = (model.encode(word)[-1] for word in (" yes", " no"))
        first = len(model.encode("Meaning kept:"))
        opening = "Meaning kept: yes\nGrammatical:"
        rows = []
        for request, edit in zip(requests, edits, strict=True):
            if edit is not None:
                before, after = _last_words(request.sentence[: edit.start]), _first_words(request.sentence[edit.end :])
                old, new = (before + x + after for x in (request.sentence[edit.start : edit.end], edit.replacement))
                rows.append(model.ask(prompt, f"Old: {old}\nNew: {new}", opening))
        found = prompt.tree.log_probabilities(rows, [len(model.encode(opening)) - first + 1] * len(rows))
        answers = iter((scores[[0, -1], yes] > scores[[0, -1], no]).tolist() for scores in found)
        return [
            "bad_reply" if edit is None else Rewrite(apply_edits(request.sentence, [edit]), *next(answers))
            for request, edit in zip(requests, edits, strict=True)
        ]

    @property
    def _model(self) -> ChatModel:
        return self._llm.model

    @cached_property
    def _plain_prompt(self) -> Conversation:
        return self._model.prompt()

    @cached_property
    def _ablate_prompt(self) -> Conversation:
        turns = [(*_ablation_turns(sentence, word), weaker) for sentence, word, weaker in _ABLATE_EXAMPLES]
        return self._model.prompt(_ABLATE, [(ask, f"{opening} {weaker}".strip()) for ask, opening, weaker in turns])

    @cached_property
    def _check_prompt(self) -> Conversation:
        examples = [
            (f"Old: {old}\nNew: {new}", f"Meaning kept: {kept}\nGrammatical: {grammatical}")
            for old, new, kept, grammatical in _CHECK_EXAMPLES
        ]
        return self._model.prompt(_CHECK, examples)


def _ablation_turns(sentence: str, word: str) -> tuple[str, str]:
    return f"{sentence}\nReplace: {word}", f"{word} ->"


def _is_new(request: Request, line: str) -> bool:
    """Whether the line is words or nothing, and copies neither the target, its neighbours nor a longer word nearby."""
    before = split_words(request.sentence[: request.start])[-1:]
    after = split_words(request.sentence[request.start + len(request.word) :])[:1]
    longer = [word for word in split_words(request.sentence) if len(word.text) > 4]
    taken = {request.word.casefold(), *(word.text.casefold() for word in (*before, *after, *longer))}
    words = [word.text for word in split_words(line)]
    return " ".join(words) == line and not any(word.casefold() in taken for word in words)


def _replacement(request: Request, line: str) -> Edit:
    start, end = request.start, request.start + len(request.word)
    return Edit(start, end, match_case(line, request.word)) if line else deletion(request.sentence, start, end)


def _places(request: Request) -> list[Edit]:
    """The word before each of the others, and at the end of each clause. A capital stays at the start."""
    sentence, places = request.sentence, []
    for word in split_words(sentence):
        stands_alone = sentence[word.start - 1] == " " if word.start else not word.text[0].isupper()
        if stands_alone and not regex.match(r"['’]|n['’]t$", word.text):
            places.append(Edit(word.start, word.start, f"{request.word} "))
        if regex.match(r" ?(?:[.,;:!?](?!\w)|$)", sentence, pos=word.end):
            places.append(Edit(word.end, word.end, f" {request.word}"))
    return places


def _first_words(text: str, count: int = 4) -> str:
    return "".join(regex.findall(r"\s*\S+", text)[:count])


def _last_words(text: str, count: int = 5) -> str:
    return "".join(regex.findall(r"\S+\s*", text)[-count:])
