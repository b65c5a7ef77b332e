"""A prompt to an LLM behind a server, as a classifier."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from tipover.core.errors import ModelError, OptionError
from tipover.core.events import log
from tipover.core.hashing import stable_hash
from tipover.core.meter import charge
from tipover.core.records import ModelInput
from tipover.models.messages import EXAMPLE, fill, read_messages, slots
from tipover.models.options import KEY_VARIABLE, ModelOptions
from tipover.models.replies import SAMPLE_TEXTS, ReplyClassifier
from tipover.models.written import label_shares, read_label
from tipover.runtime.chat.apis import CHAT_STATUSES, Server, connect
from tipover.runtime.chat.messages import Chat, Completion, Json
from tipover.runtime.http import BadStatus

#: The most that OpenAI and Ollama list.
_ALTERNATIVES = 20
#: For the JSON or the few words around a label.
_SPARE_TOKENS = 24
_MOST_ERRORS_IN_A_ROW = 12


class PromptedClassifier(ReplyClassifier):
    """The messages are the user's own: nothing is added to them. A reply that is no label is no answer."""

    def __init__(self, name: str, options: ModelOptions) -> None:
        _require_prompt(name, options)
        super().__init__(name, options)
        self.template, self.model_url, self.free_replies = options.template, options.model_url, options.free_replies
        self.messages, self._errors = read_messages(options.template or ""), 0
        #: The tokens that the server has read and written for all its replies, and how many those were.
        self.usage = (0, 0, 0)
        server = Server(name, options.model_url, options.timeout, options.concurrency, KEY_VARIABLE, "--model-url")
        self._api = connect(server, temperature=0.0)
        # Reasoning models take no temperature.
        self._api.dispensable += (("temperature", None),)
        self.gives_confidence = self._find_abilities()
        if not self.gives_confidence:
            self._bare([])

    def fingerprint(self) -> str:
        asking = (self.messages, self._given, self._constrained, self.gives_confidence, self.threshold)
        return stable_hash(self._api.model, self._api.served.marks or {}, asking)

    def describe(self) -> dict[str, object]:
        asking = {"url": self._api.client.url, "messages": self.messages, "constrained": self._constrained}
        return super().describe() | {"kind": "prompted"} | asking

    def _find_abilities(self) -> bool:
        """Whether it gives log probabilities. Servers word their refusals in too many ways to go by the words."""
        sample = SAMPLE_TEXTS if "{text2}" in slots(self.messages) else SAMPLE_TEXTS[0]
        constraints = [False] if self.free_replies else [True, False]
        for self._constrained, self._alternatives in product(constraints, (_ALTERNATIVES, 5, 0)):
            try:
                completion = self._try(sample)
                if completion.cut_off and not completion.text.strip():
                    # It thinks first, and gets room for that from now on.
                    completion = self._try(sample)
            except ModelError as error:
                refused = isinstance(error, BadStatus) and error.status in (*CHAT_STATUSES, 501)
                if (self._constrained or self._alternatives) and (refused or "logprobs" in str(error)):
                    continue
                raise
            break
        if not (self._constrained or self.free_replies):
            log.info("%s can't be held to the labels, so its replies are read as they come.", self.name)
        self._alternatives *= bool(completion.tokens)
        return bool(completion.tokens)

    def _try(self, sample: ModelInput) -> Completion:
        charge(1)
        return self._api.chat(self._chat(sample))

    def _chat(self, given: ModelInput) -> Chat:
        choice = {"label": {"type": "string", "enum": list(self._given)}}
        schema: Json = {"type": "object", "properties": choice, "required": ["label"], "additionalProperties": False}
        room = _SPARE_TOKENS + max(len(label.encode()) for label in self._given)
        messages = fill(self.messages, given)
        return Chat(messages, room, schema if self._constrained else None, "label", alternatives=self._alternatives)

    def _replies(self, inputs: Sequence[ModelInput]) -> Sequence[Any]:
        completions = self._api.client.map(self._complete, list(map(self._chat, inputs)))
        counts = [self.usage, *((*completion.usage, 1) for completion in completions)]
        self.usage = tuple(map(sum, zip(*counts, strict=True)))  # type: ignore[assignment]
        return list(map(self._reply, completions))

    def _complete(self, chat: Chat) -> Completion:
        completion = self._api.complete(chat)
        broken = completion.error and not (completion.too_long or completion.refused)
        self._errors = self._errors + 1 if broken else 0
        if self._errors >= _MOST_ERRORS_IN_A_ROW:
            raise ModelError(f"{self.name} has stopped answering ({completion.error}). Mend it, then run this again.")
        return completion

    def _reply(self, completion: Completion) -> object:
        if (label := read_label(completion.text, self._given)) is not None:
            return label_shares(completion.tokens, label, self._given) if self.gives_confidence else label
        if completion.error:
            return ValueError(f"{self.name} can't answer this text ({completion.error})")
        said = "a refusal" if completion.refused else repr(self._api.client.redact(completion.text)[:80])
        return ValueError(f"The reply is no label: {said}")


def _require_prompt(name: str, options: ModelOptions) -> None:
    kind, _, model = name.partition(":")
    if "://" in name or not model.strip():
        raise OptionError(f"Write the model as {kind}:NAME, and give its server's address with --model-url.")
    if options.template is None or len(options.labels) < 2:
        raise ModelError(f"{name} needs its prompt and labels: --template {EXAMPLE} --labels negative,positive")
    if kind == "openai" and not options.model_url:
        raise OptionError(f"{name} needs the server's address, such as --model-url https://api.openai.com/v1.")
    if options.multi_label:
        raise OptionError("A prompted model gives one label. Leave out --multi-label, or wrap it in a Python function.")
