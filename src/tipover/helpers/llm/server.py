"""An LLM behind a server."""

from collections.abc import Sequence

from tipover.core.events import log
from tipover.helpers.llm.cache import ReplyCache
from tipover.helpers.llm.options import KEY_VARIABLE, LlmOptions
from tipover.helpers.llm.protocol import Chat, Completion, Dialogue, Llm, Result, in_rounds
from tipover.runtime.chat.apis import Server, connect


class ServerLlm(Llm):
    def __init__(self, options: LlmOptions, temperature: float, cache: ReplyCache) -> None:
        limits = (options.llm_timeout, options.llm_concurrency)
        self._api = api = connect(Server(options.llm, options.llm_url, *limits, KEY_VARIABLE, "--llm-url"), temperature)
        if not api.identities:
            log.info("%s is too busy to tell which model it has, so the reply cache is not used.", api.client.url)
        super().__init__(api.model, api.temperature, api.identities, cache)

    def complete(self, chats: Sequence[Chat]) -> list[Completion]:
        return self._api.client.map(self._api.complete, chats)

    def converse(self, dialogues: Sequence[Dialogue[Result]]) -> list[Result]:
        """Each runs to its end on its own, so none waits for another's slow call or is lost with it."""
        return self._api.client.map(lambda dialogue: in_rounds([dialogue], self.complete)[0], dialogues)
