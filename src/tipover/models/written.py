"""Reading a label, and how sure of it a language model was, from what it wrote."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from math import exp

from tipover.runtime.chat.messages import Token

_FENCE = re.compile(r"^```\w*|```$")
_WRAPPING = " \t\r\n\"'`*_“”‘’.!"
_NARROW_LEAD = 1 + 1e-6
#: Log probabilities are clipped here: OpenAI writes -9999 for a token that it did not rank.
_LEAST_LOGPROB = -40.0


def read_label(reply: str, labels: Sequence[str]) -> str | None:
    """The reply, or its first line, must be a label and no more, but for case, quotes and a lead such as "Topic:".

    A label inside a sentence does not count: it may be denied there, or be quoted from the row.
    """
    reply = _FENCE.sub("", reply.strip()).strip()
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(reply), dict) and ("label" in fields or len(fields) == 1):
            reply = str(fields.get("label", next(iter(fields.values()))))
    line = reply.partition("\n")[0].strip()
    if line in labels:
        return line
    for part in (line, re.sub(r"^\W*\w+( \w+)?\W*:", "", line)):
        if len(named := [label for label in labels if _bare(label) == _bare(part)]) == 1:
            return named[0]
    return None


def label_shares(tokens: Sequence[Token], label: str, labels: Sequence[str]) -> dict[str, float]:
    """Each label's probability, from the rivals of the tokens that spell the one that was written. That one leads.

    At each step the rivals that start another label take their part of what is left, shared among all that they
    start. A label that no rival starts can't be likelier than the last rival listed.
    """
    text = "".join(token.text for token in tokens)
    after_thought = text.rfind("</think>") + 1
    key = re.compile(r'"label"\s*:').search(text, after_thought)
    found = re.compile(rf"(?i)(?<![^\W_]){re.escape(label)}(?![^\W_])").search(
        text, key.end() if key else after_thought
    )
    shares, left, end = dict.fromkeys(labels, 0.0), 1.0, 0
    spelt = {name: name.casefold() for name in labels}
    for token in tokens:
        start, end = end, end + len(token.text)
        if not found or end <= found.start() or start > found.end():
            continue
        written = text[found.start() : start]
        # Once the label is whole, only one that goes on from it is a rival.
        running = {name: own for name, own in spelt.items() if own.startswith(written.casefold())}
        weights = dict.fromkeys(running, 0.0) | {label: _chance(token.logprob)}
        for rival, logprob in token.rivals:
            begun = (written + rival).lstrip(_WRAPPING).casefold()
            started = [name for name, own in running.items() if begun and _may_become(begun, own)]
            for name in started:
                weights[name] += _chance(logprob) / len(started)
        if not written:
            begun = text[found.start() : end].casefold()
            unlisted = [name for name, own in spelt.items() if not (weights[name] or own.startswith(begun))]
            least = min(_chance(logprob) for _, logprob in token.rivals) if token.rivals else 1 - weights[label]
            weights |= dict.fromkeys(unlisted, least / max(1, len(unlisted)))
        total = sum(weights.values())
        for name, weight in weights.items():
            shares[name] += left * weight / total * (name != label)
        left *= weights[label] / total
    shares[label] = max(left, max(shares.values()) * _NARROW_LEAD)
    return {name: share / sum(shares.values()) for name, share in shares.items()}


def _bare(text: str) -> str:
    return " ".join(text.strip(_WRAPPING).casefold().replace("_", " ").split())


def _may_become(begun: str, label: str) -> bool:
    return label.startswith(begun) or begun.rstrip(_WRAPPING + "},") == label


def _chance(logprob: float) -> float:
    return exp(min(0.0, max(_LEAST_LOGPROB, logprob)))
