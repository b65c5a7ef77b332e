"""A classifier behind an address, in the format of text-embeddings-inference or of Inference Endpoints."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from scipy.special import expit

from tipover.core.errors import ModelError
from tipover.core.events import log
from tipover.core.hashing import stable_hash
from tipover.core.meter import charge
from tipover.core.records import ModelInput
from tipover.models.head import yes_or_no
from tipover.models.options import KEY_VARIABLE, ModelOptions
from tipover.models.replies import SAMPLE_TEXTS, ReplyClassifier
from tipover.runtime.http import BadStatus, HttpError, JsonClient, parse_url, public_url

_TEI, _ENDPOINTS = "text-embeddings-inference", "inference-endpoints"
_HUB_HOSTS = (".huggingface.cloud", ".huggingface.co")
_TEXTS_A_REQUEST = 32
# The fault lies with what was sent: a text that the server can't take, or too many.
_REFUSALS = (400, 413, 422)
# The model raised an error, which may be about one text or about all.
_CRASHES = (424, 500)


class _Unreadable(ModelError):
    """The reply has not the shape that was asked for."""


class EndpointClassifier(ReplyClassifier):
    def __init__(self, url: str, options: ModelOptions) -> None:
        super().__init__(public_url(url), options)
        self._client = _connect(url, options)
        self._crashes_on_texts = False
        self._size, self._model, self._only_output = _TEXTS_A_REQUEST, None, ""
        self._format, self._path = _TEI, ""
        sample = self._find_format()
        if self._format == _TEI:
            self._read_info(url, options, list(sample))
        elif self.multi_label and len(sample) > 1 and math.isclose(sum(sample.values()), 1, abs_tol=1e-6):
            log.warning("%s seems to take a softmax, though it is asked for a sigmoid of each label.", self.name)

    def fingerprint(self) -> str:
        return stable_hash(self._model, self._probe, self.multi_label, self.threshold)

    def describe(self) -> dict[str, object]:
        return super().describe() | {"kind": self._format}

    def _find_format(self) -> Any:
        """Returns the answer to a sample text.

        Inference Endpoints refuse nested texts. The other way round fails in silence: two texts become a pair.
        """
        faults: list[ModelError] = []
        for self._format, self._path in ((_TEI, ""), (_ENDPOINTS, ""), (_TEI, "predict")):
            try:
                charge(1)
                return self._ask(SAMPLE_TEXTS[:1])[0]
            except (BadStatus, _Unreadable) as fault:
                if isinstance(fault, BadStatus) and fault.status not in (*_REFUSALS, 404, 405):
                    raise
                faults.append(fault)
        raise ModelError(
            f"{faults[0]} tipover speaks text-embeddings-inference and Inference Endpoints; "
            "wrap any other server in a Python function."
        )

    def _read_info(self, url: str, options: ModelOptions, scored: list[str]) -> None:
        """Gateways often hide this route. It lies beside /predict, and it alone tells the order of the labels."""
        address = parse_url(url)
        parent, _, route = address.path.rstrip("/").rpartition("/")
        client = _connect(str(address.copy_with(path=parent or "/")), options) if route == "predict" else self._client
        with suppress(HttpError, KeyError, TypeError, ValueError, AttributeError):
            info = client.get("info", retries=0)
            # The fingerprint of a run stored under /predict is without it.
            self._model = None if route == "predict" else info.get("model_sha")
            self._size = max(1, min(self._size, int(info.get("max_client_batch_size", self._size))))
            names = info["model_type"]["classifier"]["id2label"]
            if set(names.values()) == set(scored) and not self._given:
                self._given = self._known = tuple(str(names[str(i)]) for i in range(len(names)))

    def _replies(self, inputs: Sequence[ModelInput]) -> Sequence[Any]:
        batches = [inputs[start : start + self._size] for start in range(0, len(inputs), self._size)]
        return [reply for replies in self._client.map(self._ask_in_parts, batches) for reply in replies]

    def _ask_in_parts(self, inputs: Sequence[ModelInput], *, last_try: bool = False) -> list[Any]:
        """A text is blamed only if it fails before and after the server has answered another."""
        try:
            return self._ask_patiently(inputs)
        except (BadStatus, _Unreadable) as fault:
            status = fault.status if isinstance(fault, BadStatus) else None
            if status not in (None, *_REFUSALS, *_CRASHES):
                raise
            if last_try:
                # Not one of our errors, as those end the run.
                said = f"status {status}, {fault.detail}" if isinstance(fault, BadStatus) else "no scores"
                raise ValueError(f"{self.name} can't answer this text ({said})") from None
        if len(inputs) == 1 or status in _CRASHES:
            # Raises if the server fails on every text.
            self._ask(SAMPLE_TEXTS[:1])
            self._crashes_on_texts |= status in _CRASHES
        if len(inputs) == 1:
            return self._ask_in_parts(inputs, last_try=True)
        half = len(inputs) // 2
        return self._ask_in_parts(inputs[:half]) + self._ask_in_parts(inputs[half:])

    def _ask_patiently(self, inputs: Sequence[ModelInput]) -> list[Any]:
        """Waiting out a 500 takes seconds, which are wasted once texts are known to cause it."""
        if self._crashes_on_texts:
            try:
                return self._ask(inputs, retries=0)
            except HttpError as fault:
                if fault.status in (*_REFUSALS, *_CRASHES):
                    raise
        return self._ask(inputs)

    def _ask(self, inputs: Sequence[ModelInput], retries: int | None = None) -> list[Any]:
        body: dict[str, object]
        if self._format == _TEI:
            # It takes a softmax even of a multi-label model's logits.
            nested = [[text] if isinstance(text, str) else list(text) for text in inputs]
            body = {"inputs": nested, "truncate": True, "raw_scores": self.multi_label}
        else:
            named = [text if isinstance(text, str) else {"text": text[0], "text_pair": text[1]} for text in inputs]
            squashing = {"function_to_apply": "sigmoid"} if self.multi_label else {}
            body = {"inputs": named, "parameters": {"top_k": None, "truncation": True, **squashing}}
        reply = self._client.post(body, self._path, retries=retries)
        with suppress(KeyError, TypeError, ValueError):
            if isinstance(reply, list) and len(reply) == len(inputs):
                return [self._scores(entry) for entry in reply]
        shown = self._client.redact(repr(reply))[:60]
        raise _Unreadable(f"{self.name} answered {shown}, not labels and scores for each text.")

    def _scores(self, entry: Any) -> object:
        if isinstance(entry, dict) and self._format == _ENDPOINTS:
            # The server gives the top label alone, whatever it is asked.
            label = str(entry["label"])
            if self.multi_label:
                raise self._only_top_label()
            return label
        # Replies are sorted by score, and the order of labels must not depend on the text.
        scores = dict(sorted((str(item["label"]), float(item["score"])) for item in entry))
        if not scores:
            raise ValueError("no scores")
        if self.multi_label:
            return {label: expit(x) for label, x in scores.items()} if self._format == _TEI else scores
        if len(scores) > 1:
            self._ranked = True
            return scores
        [(output, share)] = scores.items()
        self._only_output = self._only_output or output
        if output != self._only_output:
            raise self._only_top_label()
        return dict(zip(yes_or_no(output), (1 - share, share), strict=True))

    def _only_top_label(self) -> ModelError:
        return ModelError(f"{self.name} gives only its top label. Set it up to score every label (top_k).")


def _connect(url: str, options: ModelOptions) -> JsonClient:
    # A sleeping Inference Endpoint then holds the request until it is up.
    headers = {"X-Scale-Up-Timeout": str(math.ceil(options.timeout))}
    return JsonClient(url, key=_key(url), headers=headers, timeout=options.timeout, concurrency=options.concurrency)


def _key(url: str) -> str | None:
    """The hub's token goes to the hub's own servers alone."""
    address = parse_url(url)
    at_hub = address.scheme == "https" and address.host.endswith(_HUB_HOSTS)
    return os.environ.get(KEY_VARIABLE) or (os.environ.get("HF_TOKEN") if at_hub else None)
