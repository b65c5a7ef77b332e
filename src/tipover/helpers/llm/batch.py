"""An LLM by files, in OpenAI's batch format: DIR/requests-N.jsonl is answered by DIR/replies-N.jsonl.

The files are its only memory. A chat's id is a hash of its content, so a reply is found in any file and order.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tipover.core.errors import OptionError
from tipover.core.hashing import stable_hash
from tipover.helpers.llm.protocol import Chat, Completion, Llm
from tipover.helpers.llm.schemas import Json
from tipover.helpers.llm.watch import Watch
from tipover.runtime.chat.apis import THINKING_TOKENS, response_format

#: A request that this many files of replies have passed over is given up.
_MOST_ASKINGS = 3


class BatchFolder:
    def __init__(self, path: str) -> None:
        self.path = Path(path).expanduser()
        if self.path.exists() and not self.path.is_dir():
            raise OptionError(f"--llm-url {path} is a file. With --llm batch:NAME, give a folder for its files.")

    def requests(self, number: int) -> Path:
        return self.path / f"requests-{number}.jsonl"

    def replies(self, number: int) -> Path:
        return self.path / f"replies-{number}.jsonl"

    def numbers(self) -> list[int]:
        ends = (
            file.stem.partition("-")[2]
            for kind in ("requests", "replies")
            for file in self.path.glob(f"{kind}-*.jsonl")
        )
        return sorted({int(end) for end in ends if end.isdecimal()})

    def unanswered(self) -> dict[int, set[str]]:
        """The ids in each file of requests that has no file of replies yet."""
        waiting = (number for number in self.numbers() if not self.replies(number).exists())
        return {number: {line["custom_id"] for line in read_lines(self.requests(number))} for number in waiting}


class BatchLlm(Llm):
    """A chat with no reply yet is `pending`, and its request is kept for the next file."""

    may_wait = True
    # A chat about several texts would depend on how the rows fell into chunks, and lose its id on resuming.
    shares_calls = False

    def __init__(self, name: str, folder: BatchFolder, temperature: float | None) -> None:
        super().__init__(name)
        # Bad replies stay in their files and are read again, so a row of them says nothing.
        self.watch = Watch(name, patient=True)
        self._temperature, self._requests = temperature, dict[str, Json]()
        self._replies, self._askings = dict[str, Completion](), Counter[str]()
        for number in folder.numbers():
            if folder.replies(number).exists():
                self._askings.update({line["custom_id"] for line in read_lines(folder.requests(number))})
                for line in read_lines(folder.replies(number)):
                    if completion := _completion(line):
                        self._replies.setdefault(line["custom_id"], completion)

    def complete(self, chats: Sequence[Chat]) -> list[Completion]:
        return list(map(self._complete, chats))

    def take_requests(self) -> dict[str, Json]:
        requests, self._requests = self._requests, {}
        return requests

    def _complete(self, chat: Chat) -> Completion:
        body = self._body(chat)
        key = stable_hash(json.dumps(body, sort_keys=True))
        if key in self._replies:
            return self._replies[key]
        if self._askings[key] >= _MOST_ASKINGS:
            return Completion(refused=True, error=f"no reply in {_MOST_ASKINGS} files")
        self._requests[key] = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}
        return Completion(pending=True)

    def _body(self, chat: Chat) -> Json:
        """No field can be taken back after a complaint, so it has only those that reasoning models take too."""
        body = {
            "model": self.name,
            "messages": list(chat.messages),
            "response_format": response_format(chat),
            "max_completion_tokens": chat.max_tokens + THINKING_TOKENS,
            "seed": chat.seed,
            "temperature": self._temperature,
        }
        return {name: value for name, value in body.items() if value is not None}


def read_lines(path: Path) -> Iterator[Json]:
    """Those that have an id. A line that is cut off or damaged costs only its own request, which is made again."""
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict) and isinstance(record.get("custom_id"), str):
            yield record


def _completion(line: Any) -> Completion | None:
    """None for an error, which may pass if the request is made again."""
    try:
        # Some hosts leave the envelope with the status out.
        choice = line["response"].get("body", line["response"])["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        text = (message.get("content") or "").rpartition("</think>")[2]
    except (LookupError, TypeError, AttributeError):
        return None
    return Completion(text, bool(message.get("refusal")) or reason == "content_filter", reason == "length")
