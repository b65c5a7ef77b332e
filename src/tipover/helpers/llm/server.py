"""An LLM behind a server."""

from collections.abc import Sequence

import regex

from tipover.helpers.llm.apis import CHAT_STATUSES, ChatApi, is_too_long
from tipover.helpers.llm.cache import ReplyCache
from tipover.helpers.llm.protocol import Chat, Completion, Dialogue, Llm, Result, in_rounds
from tipover.runtime.http import BadStatus, NotJson


class ServerLlm(Llm):
    def __init__(self, api: ChatApi, cache: ReplyCache) -> None:
        super().__init__(api.model, api.temperature, api.identities, cache)
        self._api = api

    def complete(self, chats: Sequence[Chat]) -> list[Completion]:
        return self._api.client.map(self._complete, chats)

    def converse(self, dialogues: Sequence[Dialogue[Result]]) -> list[Result]:
        """Each runs to its end on its own, so none waits for another's slow call or is lost with it."""
        return self._api.client.map(lambda dialogue: in_rounds([dialogue], self.complete)[0], dialogues)

    def _complete(self, chat: Chat) -> Completion:
        try:
            return self._api.chat(chat)
        except NotJson:
            return Completion(error="something that is not JSON")
        except BadStatus as error:
            if error.status not in CHAT_STATUSES:
                raise
            if is_too_long(error):
                return Completion(too_long=True, error=error.detail)
            filtered = regex.search(r"(?i)content.{0,20}(filter|policy)", error.detail)
            return Completion(refused=bool(filtered), error=error.detail)
