"""A chat model in this process, asked to continue and to score many short texts at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from os.path import commonprefix
from pathlib import Path
from typing import Any

import torch

from tipover.core.errors import ModelError
from tipover.helpers.llm.protocol import Message
from tipover.helpers.llm.tree import PrefixTree, Row
from tipover.helpers.llm.weights import load_weights
from tipover.runtime.precision import PROBE_TEXTS

#: Rows at a time. Every token of a batch attends over all the others' keys, so larger batches stop paying.
BATCH = 8
_SLOT = "@text@"
#: Some templates tell the model today's date. A reply must not depend on the day on which it is asked for.
_TODAY = datetime(2025, 7, 1)
_DATE_CALL = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
#: A run takes turns between a few prompts, such as a writer's and a judge's.
_OPENINGS = 3


@dataclass(frozen=True, slots=True)
class Conversation:
    """A conversation with a slot for the last question, and a tree that has read all that comes before the slot."""

    before: list[int]
    after: str
    tree: PrefixTree

    def fork(self) -> "Conversation":
        """For one batch, so that its tokens are forgotten afterwards."""
        return replace(self, tree=self.tree.fork())


class ChatModel:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self._openings: list[tuple[Row, PrefixTree]] = []
        self._special = set(tokenizer.all_special_ids) | {
            token for token, added in tokenizer.added_tokens_decoder.items() if added.special
        }

    def prompt(self, instruction: str = "", examples: Sequence[tuple[str, str]] = ()) -> Conversation:
        turns = [*(turn for example in examples for turn in example), _SLOT]
        # Some chat templates refuse a system message.
        turns[0] = f"{instruction}\n\n{turns[0]}".lstrip()
        messages = [{"role": ("user", "assistant")[i % 2], "content": turn} for i, turn in enumerate(turns)]
        before, _, after = self._template(messages).partition(_SLOT)
        prompt = Conversation(self.tokenizer.encode(before, add_special_tokens=False), after, PrefixTree(self.model))
        prompt.tree.log_probabilities([prompt.before])
        return prompt

    def having_read(self, opening: Row) -> PrefixTree:
        """A tree for the caller to grow. The latest openings are kept, and only what is new in this one is read."""
        shared = [len(commonprefix([list(known), list(opening)])) for known, _ in self._openings]
        tree = self._openings[shared.index(max(shared))][1].fork() if shared else PrefixTree(self.model)
        tree.keep([opening])
        if len(tree) < len(opening):
            tree.log_probabilities([opening])
        # An opening that is mostly the same as this one gives way to it.
        others = [kept for kept, count in zip(self._openings, shared, strict=True) if count * 2 < len(kept[0])]
        self._openings = [*others, (opening, tree)][-_OPENINGS:]
        return tree.fork()

    def conversation(self, messages: Sequence[Message]) -> list[int]:
        """The tokens as far as the answer. A system message opens the turn after it, as in `prompt`."""
        turns = [(message["role"], message["content"]) for message in messages]
        if turns[0][0] == "system":
            turns[:2] = [(turns[1][0], f"{turns[0][1]}\n\n{turns[1][1]}")]
        frames = self._template([{"role": role, "content": _SLOT} for role, _ in turns]).split(_SLOT)
        tokens: list[int] = []
        for frame, content in zip(frames, [*(content for _, content in turns), ""], strict=True):
            tokens += [*self.tokenizer.encode(frame, add_special_tokens=False), *self.encode(content)]
        return tokens

    def _template(self, messages: list[dict[str, str]]) -> str:
        template = _DATE_CALL.sub(lambda call: repr(_TODAY.strftime(call[2])), self.tokenizer.get_chat_template())
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(self.tokenizer.apply_chat_template(messages, chat_template=template, **options))

    def ends_turn(self, token: int) -> bool:
        return token in self._special

    def encode(self, text: str) -> list[int]:
        """A marker of the chat template that is typed in `text` stays ordinary text."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def ask(self, prompt: Conversation, question: str, opening: str) -> list[int]:
        """The conversation as far as the `opening` words of the answer."""
        after = self.tokenizer.encode(prompt.after, add_special_tokens=False)
        return [*prompt.before, *self.encode(question), *after, *self.encode(opening)]

    def complete(
        self, prompt: Conversation, rows: Sequence[Row], avoid: Sequence[Sequence[int]], *, count: int, limit: int
    ) -> list[dict[str, float]]:
        """For each row, up to `count` ways to end its line within `limit` tokens, with their log-probabilities.

        They start with the likeliest tokens that are not in `avoid`, and go on greedily.
        """
        lines: list[dict[str, float]] = [{} for _ in rows]
        growing: list[tuple[int, list[int], float]] = [(index, [], 0.0) for index in range(len(rows))]
        for _ in range(limit + 1):
            found = prompt.tree.log_probabilities([[*rows[index], *tokens] for index, tokens, _ in growing])
            grown = []
            for (index, tokens, score), (scores,) in zip(growing, found, strict=True):
                if not tokens:
                    scores = scores.index_fill(0, torch.tensor(avoid[index]), -torch.inf)
                for gain, token in zip(*(x.tolist() for x in scores.topk(1 if tokens else count)), strict=True):
                    if self.ends_turn(token) or "\n" in self.tokenizer.decode([token]):
                        lines[index].setdefault(self.tokenizer.decode(tokens).strip(), score + gain)
                    else:
                        grown.append((index, [*tokens, token], score + gain))
            growing = grown
        return lines

    def likelihoods(self, prompt: Conversation, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The log-probability of each pair's second text after its first, as the start of a question."""
        rows, counts = [], []
        for context, sequel in pairs:
            tokens = self.encode(context + sequel)
            rows.append([*prompt.before, *tokens])
            counts.append(len(tokens) - len(commonprefix([self.encode(context), tokens])))
        scored = [index for index, count in enumerate(counts) if count]
        found = prompt.tree.log_probabilities([rows[i][:-1] for i in scored], [counts[i] for i in scored])
        sums = [0.0] * len(pairs)
        for i, scores in zip(scored, found, strict=True):
            sums[i] = float(scores[range(counts[i]), rows[i][-counts[i] :]].sum())
        return sums


def require_chat_template(folder: Path, name: str) -> None:
    """Reads no weights, so a wrong model is refused before the run starts."""
    config = folder / "tokenizer_config.json"
    if not (any(folder.glob("chat_template.*")) or (config.is_file() and b'"chat_template"' in config.read_bytes())):
        raise ModelError(f"{name} has no chat template. Give --llm an instruction-tuned model.")


def load_chat_model(folder: Path, name: str, *, device: str, fast: bool) -> ChatModel:
    model, tokenizer = load_weights(folder, name, _sample_chat, device=device, fast=fast)
    return ChatModel(model, tokenizer)


def _sample_chat(tokenizer: Any) -> list[int]:
    """It has the kinds of token that the model will meet: the template's markers, prose and JSON."""
    question = "Say these in other words.\n" + "\n".join(PROBE_TEXTS[1:])
    answer = '{"texts": ["Why does saving crash it?", "Stocks dropped.", "a boring movie"], "same": true}'
    return ChatModel(None, tokenizer).conversation(
        [
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer},
            {"role": "user", "content": PROBE_TEXTS[0]},
        ]
    )
