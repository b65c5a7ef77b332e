"""What the two operators ask for and what they get, however the LLM is prompted."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any, Literal, Protocol


@dataclass(frozen=True, slots=True)
class Request:
    """To `ablate` is to remove `word`, which begins at `sentence[start]`, or to put a weaker one in its place.

    To `inject` is to work `word` into the sentence. `seed` makes sampling repeatable.
    """

    kind: Literal["ablate", "inject"]
    sentence: str
    word: str
    start: int = 0
    seed: int = 0

    @property
    def fits(self) -> bool:
        """Sentences come cut to a few hundred characters, but a single word can be of any length."""
        return len(self.sentence) + len(self.word) <= 600


@dataclass(frozen=True, slots=True)
class Rewrite:
    """The whole sentence after the edit, with the LLM's own check of it."""

    sentence: str
    meaning_kept: bool
    grammatical: bool


Reply = Rewrite | Literal["refused", "bad_reply", "waiting"]


def to_stored(reply: Reply) -> object:
    return reply if isinstance(reply, str) else astuple(reply)


def from_stored(stored: Any) -> Reply:
    return Rewrite(*stored) if isinstance(stored, list) else stored


class Rewriter(Protocol):
    may_wait: bool

    def rewrite(self, requests: Sequence[Request]) -> list[Reply]:
        """One reply per request, in order. Raises ModelError when the LLM is gone, so the chunk is redone later."""
