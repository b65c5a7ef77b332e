"""An LLM, wherever it runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from tipover.core.hashing import stable_hash
from tipover.helpers.llm.cache import ReplyCache
from tipover.helpers.llm.schemas import Json
from tipover.helpers.llm.watch import Watch
from tipover.runtime.chat.messages import Chat as Chat
from tipover.runtime.chat.messages import Completion as Completion
from tipover.runtime.chat.messages import Message as Message

Result = TypeVar("Result")
Question = TypeVar("Question")
Answer = TypeVar("Answer")


#: Chats of which each may depend on the completions before it: `completion = yield chat`.
Dialogue = Generator[Chat, Completion, Result]


class Llm(ABC):
    """A fault of one chat is told in its completion. ModelError means that the LLM is gone, so work is redone later.

    Completions are not cached, as only the caller can tell a usable one. It keeps what it has read from them by
    `remember`, under its `method` (the prompts, and all else that is the same for each question) and the question.
    Methods, questions and answers are JSON values.
    """

    #: Whether a completion may be `pending`.
    may_wait = False
    #: Whether a caller may put several texts into one chat.
    shares_calls = True

    def __init__(
        self,
        name: str,
        temperature: float = 0.0,
        identities: Sequence[Sequence[object]] = (),
        cache: ReplyCache | None = None,
    ) -> None:
        """An identity is all that decides what a chat is answered with. Without one, nothing is cached."""
        self.name, self.temperature, self.watch = name, temperature, Watch(name)
        self._identities, self._cache = identities, cache or ReplyCache(None)

    @abstractmethod
    def complete(self, chats: Sequence[Chat]) -> list[Completion]:
        """One completion for each chat, in order."""

    def converse(self, dialogues: Sequence[Dialogue[Result]]) -> list[Result]:
        """Each dialogue's result, in order. It takes as many batches as the longest dialogue has chats."""
        return in_rounds(dialogues, self.complete)

    def take_requests(self) -> dict[str, Json]:
        """By id, what its pending completions wait for. Each is given once."""
        return {}

    def recall(self, method: object, questions: Sequence[object]) -> list[Any]:
        """The answer that was remembered for each question, or None."""
        keys = [[self._key(identity, method, question) for identity in self._identities] for question in questions]
        known = self._cache.get([key for own in keys for key in own])
        return [next((known[key] for key in own if key in known), None) for own in keys]

    def remember(self, method: object, answers: Sequence[tuple[object, object]]) -> None:
        """Pairs of a question and its answer. They are kept under the first identity, and looked for under each."""
        for identity in self._identities[:1]:
            self._cache.put({self._key(identity, method, question): answer for question, answer in answers})

    def _key(self, identity: Sequence[object], method: object, question: object) -> str:
        return stable_hash(identity, method, question)


class Unasked(Llm):
    """Stands in for the LLM in a dry run, which neither downloads one nor needs its server."""

    def complete(self, chats: Sequence[Chat]) -> list[Completion]:
        return [Completion(refused=True)] * len(chats)


def in_rounds(
    askers: Sequence[Generator[Question, Answer, Result]], answer: Callable[[list[Question]], Sequence[Answer]]
) -> list[Result]:
    """Runs the generators side by side. What they yield in one round is answered as one batch."""
    results: dict[int, Result] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(askers)))
    while answers:
        questions = {}
        for index, given in answers.items():
            try:
                questions[index] = askers[index].send(given)
            except StopIteration as stop:
                results[index] = stop.value
        answers = dict(zip(questions, answer(list(questions.values())), strict=True)) if questions else {}
    return [results[index] for index in range(len(askers))]
