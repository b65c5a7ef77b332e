"""One chat call, in Ollama's own API or in OpenAI's."""

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from tipover.core.errors import ModelError, OptionError
from tipover.core.events import log
from tipover.runtime.chat.messages import Chat, Completion, Json, Token
from tipover.runtime.chat.served import Served, served_by_ollama, served_by_openai
from tipover.runtime.http import RETRIED_STATUSES, BadStatus, JsonClient, NotJson, parse_url
from tipover.runtime.routes import is_local

OLLAMA_PORT = 11434
#: The same in every call, as a change makes Ollama load the model again.
CONTEXT_TOKENS = 8192
#: Reasoning counts against the limit on the answer.
THINKING_TOKENS = 4096
RETRIES = 3
#: Statuses that one chat can cause: too long, filtered, or answered with something that the server can't parse.
CHAT_STATUSES = (400, 413, 422, 500)

_TOO_LONG = re.compile(r"(?i)context.(length|size|window)|max(imum)?.model.len|(prompt|input) is too long")
_FILTERED = re.compile(r"(?i)content.{0,20}(filter|policy)")
_LIMITS = ("max_tokens", "max_completion_tokens")


@dataclass(frozen=True)
class Server:
    """`name` is ollama:MODEL or openai:MODEL. The key is read from `key_variable`, and `url_flag` gave the `url`."""

    name: str
    url: str | None
    timeout: float
    concurrency: int
    key_variable: str
    url_flag: str


class ChatApi(ABC):
    path: str
    #: Fields that some servers reject by name, each with the name to try in its place, if any.
    dispensable: tuple[tuple[str, str | None], ...]

    def __init__(self, client: JsonClient, server: Server, temperature: float) -> None:
        model, self._key_variable = server.name.partition(":")[2].strip(), server.key_variable
        self.client, self.model, self.temperature = client, model, temperature
        self.served = Served(None)
        #: For the reply cache, as `Llm` takes them.
        self.identities: list[list[object]] = []
        self._address: list[object] = [client.url, self.path, model, temperature]
        # gpt-oss can't stop thinking, and answers with nothing when it is told to. It can think less.
        self._effort = "low" if "gpt-oss" in model.lower() else None
        self._thinks = self._effort is not None
        self._rejected: set[str] = set()

    @abstractmethod
    def check(self) -> Served:
        """Learns the `identities`, and sends no text. Raises ModelError when the server or the model is not there."""

    @abstractmethod
    def _body(self, chat: Chat, temperature: float, limit: int) -> Json: ...

    @abstractmethod
    def _message(self, answer: Json) -> tuple[Any, Any]:
        """The answer's message, and why it ended."""

    @abstractmethod
    def _steps(self, answer: Json) -> Any:
        """The answer's tokens with their log probabilities."""

    def complete(self, chat: Chat) -> Completion:
        """A fault of this one chat is told in its completion."""
        try:
            return self.chat(chat)
        except NotJson:
            return Completion(error="something that is not JSON")
        except BadStatus as error:
            if error.status not in CHAT_STATUSES:
                raise
            if is_too_long(error):
                return Completion(too_long=True, error=error.detail)
            return Completion(refused=bool(_FILTERED.search(error.detail)), error=error.detail)

    def chat(self, chat: Chat) -> Completion:
        temperature = self.temperature if chat.temperature is None else chat.temperature
        body = {"model": self.model, "messages": list(chat.messages), "stream": False}
        body |= {"logprobs": True, "top_logprobs": chat.alternatives} if chat.alternatives else {}
        answer = self._post(body | self._body(chat, temperature, chat.max_tokens + THINKING_TOKENS * self._thinks))
        try:
            message, reason = self._message(answer)
            content = message.get("content") or ""
            reasoned = any(message.get(name) for name in ("thinking", "reasoning", "reasoning_content"))
            thought, _, content = content.rpartition("</think>")
        except (LookupError, TypeError, AttributeError):
            return Completion()
        # Some servers keep the reasoning to themselves, and show it only by running out of tokens.
        self._thinks |= bool(reasoned or thought or "<think>" in content or (reason == "length" and not content))
        refused = bool(message.get("refusal")) or reason == "content_filter"
        return Completion(content, refused, reason == "length", tokens=self._tokens(answer), usage=_usage(answer))

    def _tokens(self, answer: Json) -> tuple[Token, ...]:
        try:
            return tuple(map(_token, self._steps(answer)))
        except (LookupError, TypeError, ValueError, AttributeError):
            return ()

    def _post(self, body: Json) -> Any:
        sent = {name: value for name, value in body.items() if value is not None}
        for name, substitute in self.dispensable:
            if name in self._rejected and name in sent:
                value = sent.pop(name)
                sent |= {substitute: value} if substitute else {}
        try:
            return self.client.post(sent, self.path)
        except BadStatus as error:
            if is_too_long(error):
                # vLLM refuses a limit that the context has no room for, and names the field. Without a limit it
                # writes as far as there is room. That is no reason to give the field up for other calls.
                if sent.keys() & _LIMITS:
                    return self._post({name: value for name, value in body.items() if name not in _LIMITS})
                raise
            # On either API, Ollama's complaint is that the model "does not support thinking".
            complaint = error.detail.replace("thinking", "think reasoning_effort")
            for name, _ in self.dispensable:
                if error.status in (400, 422) and name in sent and name in complaint:
                    self._rejected.add(name)
                    return self._post(body)
            raise self._explained(error) from None

    def _explained(self, error: BadStatus) -> ModelError:
        if error.status in (401, 403):
            return ModelError(f"{error} It is read from {self._key_variable}.")
        # A wrong path is a 404 too, but does not speak of a model.
        if error.status == 404 and "model" in error.detail.lower():
            return ModelError(
                f"{self.client.url} has no model {self.model}. "
                f"Check the name; on Ollama, run `ollama pull {self.model}`."
            )
        return error


class Ollama(ChatApi):
    path = "api/chat"
    dispensable = (("think", None),)

    def check(self) -> Served:
        shown, listed = self._show(), served_by_ollama(self.client, self.model)
        address = [*self._address, shown.get("modified_at")] if shown else self._address
        if listed.marks:
            # The date alone names the model too, unless a build tool has fixed it. Nothing is added under it.
            self.identities = [[*address, listed.marks], *([address] if shown.get("modified_at") else [])]
        elif listed.marks is not None:
            self.identities = [address]
        return Served(listed.marks, shown.get("remote_host") or listed.remote_host)

    def _show(self) -> Json:
        try:
            shown: Json = self.client.post({"model": self.model}, "api/show", retries=1)
            family, capabilities = shown["details"]["family"], shown.get("capabilities") or ()
        except BadStatus as error:
            if (explained := self._explained(error)) is not error:
                raise explained from None
            return {}  # A proxy may pass on nothing but the chat.
        except (NotJson, LookupError, TypeError):
            return {}
        self._effort = "low" if family == "gptoss" else self._effort
        self._thinks = self._effort is not None or "thinking" in capabilities
        return shown

    def _body(self, chat: Chat, temperature: float, limit: int) -> Json:
        options = {"temperature": temperature, "seed": chat.seed, "num_predict": limit, "num_ctx": CONTEXT_TOKENS}
        # Without the last two, a prompt that is too long loses its instructions in silence.
        return {"format": chat.schema, "think": self._effort, "options": options, "truncate": False, "shift": False}

    def _message(self, answer: Json) -> tuple[Any, Any]:
        return answer["message"], answer.get("done_reason")

    def _steps(self, answer: Json) -> Any:
        return answer["logprobs"]


class OpenAi(ChatApi):
    path = "chat/completions"
    dispensable = (
        ("max_tokens", "max_completion_tokens"),
        ("max_completion_tokens", None),
        ("reasoning_effort", None),
        ("top_p", None),
        ("seed", None),
    )

    def check(self) -> Served:
        # A name that is not listed is no error: llama.cpp answers to any, and some keys may not list.
        listing, busy = None, False
        try:
            listing = self.client.get("models", retries=1)
        except (BadStatus, NotJson) as error:
            if isinstance(error, BadStatus) and error.status == 401:
                raise self._explained(error) from None
            busy = error.status in RETRIED_STATUSES
        root = self.client.at(parse_url(self.client.url).path.removesuffix("/v1"))
        served = served_by_openai(root, self.model, listing)
        if served.marks:
            self.identities = [[*self._address, served.marks]]
        elif served.marks is not None and not busy:
            self.identities = [self._address]
        return served

    def _body(self, chat: Chat, temperature: float, limit: int) -> Json:
        return {
            "response_format": response_format(chat),
            "temperature": temperature,
            "top_p": 1.0,
            "seed": chat.seed,
            "max_tokens": limit,
            "reasoning_effort": self._effort,
        }

    def _message(self, answer: Json) -> tuple[Any, Any]:
        return answer["choices"][0]["message"], answer["choices"][0].get("finish_reason")

    def _steps(self, answer: Json) -> Any:
        return answer["choices"][0]["logprobs"]["content"]


def _token(step: Json) -> Token:
    rivals = ((str(other["token"]), float(other["logprob"])) for other in step.get("top_logprobs") or ())
    return Token(str(step["token"]), float(step["logprob"]), tuple(r for r in rivals if r[0] != step["token"]))


def _usage(answer: Json) -> tuple[int, int]:
    try:
        if usage := answer.get("usage"):
            return int(usage["prompt_tokens"]), int(usage["completion_tokens"])
        return int(answer["prompt_eval_count"]), int(answer["eval_count"])
    except (LookupError, TypeError, ValueError):
        return 0, 0


def response_format(chat: Chat) -> Json | None:
    """Ollama and llama.cpp ignore a schema that is nested in any other way."""
    named = {"name": chat.schema_name, "strict": True, "schema": chat.schema}
    return None if chat.schema is None else {"type": "json_schema", "json_schema": named}


def is_too_long(error: BadStatus) -> bool:
    return error.status in CHAT_STATUSES and bool(_TOO_LONG.search(error.detail))


def connect(server: Server, temperature: float) -> ChatApi:
    is_ollama = server.name.startswith("ollama:")
    url = parse_url(server.url or ollama_url(os.environ.get("OLLAMA_HOST", ""), server.url_flag))
    path = url.path.rstrip("/")
    if is_ollama:
        path = path.removesuffix("/chat").removesuffix("/api").removesuffix("/v1")
    else:
        path = path.removesuffix("/chat/completions") or "/v1"
    key = os.environ.get(server.key_variable)
    # Local servers take OpenAI's variable by custom. Any other host has no business seeing it.
    if not key and not is_ollama and (is_local(url.host) or url.host == "api.openai.com"):
        key = os.environ.get("OPENAI_API_KEY")
    client = JsonClient(
        str(url.copy_with(path=path)),
        key=key,
        timeout=server.timeout,
        retries=RETRIES,
        concurrency=server.concurrency,
    )
    if not is_local(url.host):
        log.info("Sentences of the data will be sent to %s.", client.url)
    api = (Ollama if is_ollama else OpenAi)(client, server, temperature)
    api.served = api.check()
    if remote_host := api.served.remote_host:
        log.info("%s is a cloud model. Sentences of the data will be sent to %s.", api.model, remote_host)
    return api


def ollama_url(host: str, url_flag: str = "--llm-url") -> str:
    """OLLAMA_HOST as Ollama reads it: the scheme, the host and the port may each be left out."""
    host = host.strip().strip("\"'")
    if "://" in host:
        return host
    if host.count(":") > 1 and "[" not in host:
        host = f"[{host}]"
    try:
        parts = urlsplit(f"//{host}")
        name, port = parts.hostname or "127.0.0.1", parts.port or OLLAMA_PORT
    except ValueError:
        raise OptionError(f"OLLAMA_HOST can't be read. Write it as HOST:PORT, or give {url_flag}.") from None
    return f"http://{f'[{name}]' if ':' in name else name}:{port}{parts.path}"
