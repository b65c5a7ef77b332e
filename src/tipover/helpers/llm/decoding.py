"""Completing chats in this process. Under a schema, the JSON is written here and the model only fills it in."""

import json
from collections.abc import Generator, Sequence
from contextlib import suppress
from itertools import islice
from os.path import commonprefix
from typing import Any, TypeVar

import regex
import torch

from tipover.helpers.llm.chat import ChatModel
from tipover.helpers.llm.protocol import Chat, Completion
from tipover.helpers.llm.schemas import Json
from tipover.helpers.llm.tree import PrefixTree
from tipover.runtime.batching import is_out_of_memory

Result = TypeVar("Result")
#: Yields a row of tokens, and is sent the log-probabilities of the next.
Steps = Generator[list[int], torch.Tensor, Result]

#: Chats that are written side by side. Each step reads all the weights once, however many chats share it.
_MOST_CHATS = 32
#: The room for those chats' own tokens. Every token attends over all of them, so more would not pay.
_ROOM_TOKENS = 3072
_ROOM_BYTES = 750_000_000
#: A chat starts only while so little of the room is in use that those under way can still grow.
_ROOM_TO_START = 0.65

_ENDED_STRING = regex.compile(r'((?:[^"\\\n]|\\.)*)["\n]')


def complete_chats(model: ChatModel, chats: Sequence[Chat], temperature: float) -> list[Completion]:
    rows = [model.conversation(chat.messages) for chat in chats]
    context = getattr(model.model.config, "max_position_embeddings", None) or float("inf")
    fitting = [index for index, row in enumerate(rows) if len(row) + chats[index].max_tokens <= context]
    # Sorted, so that chats which share more than the opening are under way together.
    fitting.sort(key=rows.__getitem__)
    writers = {index: _Writer(model, rows[index], chats[index], temperature).write() for index in fitting}
    opening = list(commonprefix([rows[index][:-1] for index in fitting]))
    written = _side_by_side(model, opening, writers) if writers else {}
    too_long = Completion(too_long=True, error="the chat is longer than the model's context")
    return [written.get(index, too_long) for index in range(len(chats))]


def _side_by_side(model: ChatModel, opening: list[int], writers: dict[int, Steps[Completion]]) -> dict[int, Completion]:
    """A chat that ends gives its place to the next. If the room runs out, the latest wait, and are read again."""
    written: dict[int, Completion] = {}
    asked: dict[int, list[int]] = {}

    def advance(index: int, scores: Any) -> None:
        try:
            asked[index] = writers[index].send(scores)
        except StopIteration as stop:
            written[index] = stop.value
            asked.pop(index, None)

    for index in writers:
        advance(index, None)
    tree, most = model.having_read(opening), _MOST_CHATS
    batch: list[int] = []
    while asked:
        room = min(_ROOM_TOKENS, _ROOM_BYTES // max(1, tree.bytes_a_token))
        last, batch = batch, _next_batch(dict(islice(asked.items(), most)), batch, opening, room)
        rows = [asked[index] for index in batch]
        try:
            if batch != last:
                tree.keep([opening, *rows])
            found = tree.log_probabilities(rows)
        except (RuntimeError, MemoryError) as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
            tree, most = PrefixTree(model.model), len(batch) // 2
            continue
        for index, (scores,) in zip(batch, found, strict=True):
            advance(index, scores)
    return written


def _next_batch(asked: dict[int, list[int]], started: list[int], opening: list[int], room: int) -> list[int]:
    """As many of the first chats as the room holds, and at least one."""
    batch: list[int] = []
    used, previous = 0, opening
    for index, row in asked.items():
        used += len(row) - len(commonprefix([previous, row]))
        if batch and used > room * (1 if index in started else _ROOM_TO_START):
            break
        batch.append(index)
        previous = row
    return batch


class _OutOfTokens(Exception):
    pass


class _Writer:
    def __init__(self, model: ChatModel, row: list[int], chat: Chat, temperature: float) -> None:
        self._model, self._row, self._chat = model, row, chat
        self._temperature = temperature if chat.temperature is None else chat.temperature
        self._random = torch.Generator().manual_seed(chat.seed)
        self._text = ""

    def write(self) -> Steps[Completion]:
        try:
            if self._chat.schema is None:
                self._text = yield from self._freely(None)
            else:
                yield from self._value(self._chat.schema)
        except _OutOfTokens:
            return Completion(self._text, cut_off=True)
        return Completion(self._text)

    def _value(self, schema: Json) -> Steps[None]:
        match schema:
            case {"type": "string", "enum": choices}:
                yield from self._one_of([json.dumps(choice, ensure_ascii=False) for choice in choices])
            case {"type": "boolean"}:
                yield from self._one_of(["true", "false"])
            case {"type": "string"}:
                yield from self._string()
            case {"type": "array", "items": item}:
                yield from self._array(item, schema.get("minItems", 1), schema.get("maxItems"))
            case {"type": "object", "properties": fields}:
                self._text += "{"
                for position, (name, field) in enumerate(fields.items()):
                    self._text += f"{', ' if position else ''}{json.dumps(name)}: "
                    yield from self._value(field)
                self._text += "}"
            case _:
                raise ValueError(f"Only strings, booleans, and arrays and objects of them can be written: {schema}")

    def _array(self, item: Json, fewest: int, most: int | None) -> Steps[None]:
        """It has at least one item."""
        self._text += "["
        count = 0
        while True:
            yield from self._value(item)
            count += 1
            marks = [","] if count < fewest else ["]"] if count == most else [",", "]"]
            if (yield from self._one_of(marks)) == "]":
                return
            self._text += " "

    def _string(self) -> Steps[None]:
        self._text += '"'
        content = yield from self._freely(_ENDED_STRING)
        with suppress(ValueError):
            content = json.loads(f'"{content}"', strict=False)
        self._text += json.dumps(content, ensure_ascii=False)[1:]

    def _freely(self, end: regex.Pattern[str] | None) -> Steps[str]:
        """The model's own text, until it ends its turn or the text matches `end`, whose group is then taken."""
        before, text = self._model.encode(self._text), ""
        tokens: list[int] = []
        try:
            while not self._model.ends_turn(token := (yield from self._next([*before, *tokens]))):
                tokens.append(token)
                text = self._model.tokenizer.decode(tokens)
                if end and (ended := end.match(text)):
                    return ended[1]
        except _OutOfTokens:
            self._text += text
            raise
        return text

    def _one_of(self, choices: list[str]) -> Steps[str]:
        """The model is asked only where their tokens part. No choice may be the start of another."""
        left = {choice: self._model.encode(self._text + choice) for choice in choices}
        while len(left) > 1:
            shared = list(commonprefix(list(left.values())))
            token = yield from self._next(shared, sorted({tokens[len(shared)] for tokens in left.values()}))
            left = {choice: tokens for choice, tokens in left.items() if tokens[len(shared)] == token}
        (chosen,) = left
        self._text += chosen
        return chosen

    def _next(self, written: list[int], among: list[int] | None = None) -> Steps[int]:
        if len(written) >= self._chat.max_tokens:
            raise _OutOfTokens
        scores = yield [*self._row, *written]
        scores = scores if among is None else scores[among]
        if self._temperature:
            place = int(torch.multinomial((scores / self._temperature).softmax(-1), 1, generator=self._random))
        else:
            place = int(scores.argmax())
        return place if among is None else among[place]
