"""What a chat model is asked and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

Json = dict[str, Any]


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Chat:
    """Messages that end with the user's. The answer is JSON under the `schema`, or free text without one."""

    messages: Sequence[Message]
    max_tokens: int
    schema: Json | None = None
    #: OpenAI's API wants a name for the schema.
    schema_name: str = "reply"
    seed: int = 0
    #: In place of the LLM's own.
    temperature: float | None = None
    #: How many of the likeliest tokens a server is asked to list at each step of the answer.
    alternatives: int = 0


@dataclass(frozen=True, slots=True)
class Token:
    """A step of an answer. `rivals` are the other tokens that were listed for it, each with its log probability."""

    text: str
    logprob: float
    rivals: tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class Completion:
    """Servers don't always hold a model to the schema, so whoever reads `text` takes nothing on trust."""

    text: str = ""
    refused: bool = False
    cut_off: bool = False
    #: The chat does not fit the model's context.
    too_long: bool = False
    #: The server's account of why there is no text.
    error: str = ""
    #: The reply will come in a later sitting.
    pending: bool = False
    #: Empty unless `alternatives` were asked for and given.
    tokens: tuple[Token, ...] = ()
    #: The tokens that were read and written, where the server counts them.
    usage: tuple[int, int] = field(default=(0, 0), compare=False)

    @property
    def fault(self) -> str:
        """Why it is of no use. This never quotes the text, which may hold anything that the server was sent."""
        if self.error:
            return f"The server said: {self.error}."
        if self.cut_off:
            return "It ran out of tokens."
        return "It was not the JSON that was asked for." if self.text.strip() else "It was empty."
