"""A chat model in this process, asked to continue and to score many short texts at once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path
from typing import Any

import torch

from tipover.core.errors import ModelError, first_line
from tipover.helpers.llm.protocol import Message
from tipover.helpers.llm.tree import PrefixTree, Row
from tipover.runtime.checkpoints import load_checkpoint
from tipover.runtime.devices import pick_device
from tipover.runtime.encoding import input_device
from tipover.runtime.precision import PROBE_TEXTS, fast_copy, fastest_arithmetic

#: Rows at a time. Every token of a batch attends over all the others' keys, so larger batches stop paying.
BATCH = 8
_SLOT = "@text@"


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
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(self.tokenizer.apply_chat_template(messages, **options))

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
    place = pick_device(device)
    arithmetic = fastest_arithmetic(place) if fast else "exact"
    # Chat models are trained in bfloat16, so it needs no float32 original to be checked against.
    dtype = torch.bfloat16 if arithmetic == "bfloat16" else torch.float32
    model, tokenizer = load_checkpoint("AutoModelForCausalLM", folder, name, dtype=dtype)
    model.to(place)
    if place.type == "cpu":
        model.set_attn_implementation("eager")  # The fused kernel is slower with a dense mask.
    probes = [tokenizer.encode(text) for text in PROBE_TEXTS]
    _require_tree_support(model, probes, name)
    if arithmetic == "int8":
        model, _ = fast_copy(model, lambda twin: torch.cat([_logits(twin, row) for row in probes]), arithmetic)
    return ChatModel(model, tokenizer)


def _logits(model: Any, row: Row) -> torch.Tensor:
    with torch.no_grad():
        return torch.as_tensor(model(torch.tensor([row], device=input_device(model))).logits[0]).float().cpu()


def _require_tree_support(model: Any, probes: Sequence[Row], name: str) -> None:
    """Recurrent layers ignore the mask, and would let the texts of a batch run into each other."""
    try:
        tree, row = PrefixTree(model), probes[-1]
        tree.log_probabilities([row[:2], probes[0]])
        (found,) = tree.log_probabilities([row], [len(row) - 2])
        if (found.exp() - _logits(model, row)[2:].softmax(-1)).abs().sum(-1).mean() < 0.2:
            return
        cause = "texts of a batch affect each other"
    except (RuntimeError, ValueError, TypeError, AttributeError, IndexError) as error:
        cause = first_line(error, 90)
    raise ModelError(f"{name} can't run in-process ({cause}). Serve it, and use --llm ollama:NAME or openai:NAME.")
