"""Asking an LLM one kind of question about many texts: in JSON, from the cache where it can, and again after a slip."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tipover.core.hashing import stable_random
from tipover.helpers.llm.protocol import Chat, Dialogue, Llm, Message
from tipover.helpers.llm.schemas import Json, as_data, read_object

#: Why a question has no answer.
Problem = Literal["waiting", "refused", "bad_reply"]

_ATTEMPTS = 3
#: At temperature 0, a second try would bring the same reply.
_TEMPERATURE_OF_A_RETRY = 0.7


@dataclass(frozen=True)
class Briefing:
    """`examples` are questions with their answers. `read` takes a list out of a reply, or None if it is of no use."""

    name: str
    instruction: str
    examples: Sequence[tuple[Json, Json]]
    schema: Callable[[Json], Json]
    max_tokens: Callable[[Json], int]
    read: Callable[[Json, Json], list[Any] | None]
    temperature: float | None = None

    @property
    def opening(self) -> list[Message]:
        messages: list[Message] = [{"role": "system", "content": self.instruction}]
        for question, answer in self.examples:
            messages.append({"role": "user", "content": as_data(question)})
            messages.append({"role": "assistant", "content": as_data(answer)})
        return messages


def ask_llm(llm: Llm, prompt: Briefing, questions: Sequence[Json], run_seed: int = 0) -> list[list[Any] | Problem]:
    """Each question is a chat of its own, so no text can spoil another's reply."""
    answers = llm.recall([prompt.opening, run_seed], questions)
    due = [i for i, answer in enumerate(answers) if answer is None]
    for i, answer in zip(due, llm.converse([_ask(llm, prompt, questions[i], run_seed) for i in due]), strict=True):
        answers[i] = answer
    return answers


def _ask(llm: Llm, prompt: Briefing, question: Json, run_seed: int) -> Dialogue[list[Any] | Problem]:
    for attempt in range(_ATTEMPTS):
        completion = yield Chat(
            [*prompt.opening, {"role": "user", "content": as_data(question)}],
            max_tokens=prompt.max_tokens(question),
            schema=prompt.schema(question),
            schema_name=prompt.name,
            seed=stable_random(run_seed, as_data(question), attempt).getrandbits(31),
            temperature=_TEMPERATURE_OF_A_RETRY if attempt else prompt.temperature,
        )
        if completion.pending:
            return "waiting"
        if completion.refused:
            return "refused"
        if completion.too_long:
            llm.watch.warn(completion.fault)
            break
        if (answer := prompt.read(question, read_object(completion.text))) is not None:
            llm.watch.useful()
            llm.remember([prompt.opening, run_seed], [(question, answer)])
            return answer
        llm.watch.useless(completion.fault)
    return "bad_reply"
