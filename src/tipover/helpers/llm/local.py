"""An LLM in this process."""

from collections.abc import Sequence
from functools import cached_property

from tipover.core.hashing import stable_hash
from tipover.helpers.llm.cache import ReplyCache
from tipover.helpers.llm.chat import ChatModel, load_chat_model, require_chat_template
from tipover.helpers.llm.decoding import complete_chats
from tipover.helpers.llm.protocol import Chat, Completion, Llm
from tipover.runtime.clock import loading
from tipover.runtime.hub import locate


class LocalLlm(Llm):
    """The weights load when they are first needed. Beyond any LLM, its `model` can score texts and list choices."""

    def __init__(
        self, name: str, *, device: str, fast: bool, temperature: float = 0.0, cache: ReplyCache | None = None
    ) -> None:
        self._folder, self._device, self._fast = locate(name), device, fast
        require_chat_template(self._folder, name)
        files = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(self._folder.glob("*.*"))]
        super().__init__(name, temperature, [[str(self._folder), files, fast, temperature]], cache)

    @cached_property
    def model(self) -> ChatModel:
        with loading():
            return load_chat_model(self._folder, self.name, device=self._device, fast=self._fast)

    def complete(self, chats: Sequence[Chat]) -> list[Completion]:
        return complete_chats(self.model, chats, self.temperature) if chats else []

    def _key(self, identity: Sequence[object], method: object, question: object) -> str:
        # Stored replies have their keys in this shape.
        return stable_hash(stable_hash(*identity, method), question)
