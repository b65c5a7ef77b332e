"""A prompted model's --template, as the messages that are sent for a text."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from tipover.core.errors import OptionError, first_line
from tipover.core.records import ModelInput
from tipover.runtime.chat.messages import Message

EXAMPLE = r"'Review: {text}\nIs it negative or positive?'"

_SLOT = re.compile(r"\{text2?\}")
_PARSERS: dict[str, Callable[[str], Any]] = {
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": yaml.safe_load,
    ".yml": yaml.safe_load,
}
#: The first character of what a server would take for a token of its chat template, such as <|im_end|> or [INST].
_OPENS_A_TOKEN = re.compile(
    r"<(?=[|｜]|/?(?:s|bos|eos|think|(?:start|end)_of_turn|tool_call|tool_response)>|</?SYS>>)"
    r"|\[(?=/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\])"
)


def read_messages(template: str) -> list[Message]:
    """What has no {text} in it names a file."""
    if "{text}" in template:
        # A shell passes \n on as two characters.
        return [{"role": "user", "content": template if "\n" in template else template.replace("\\n", "\n")}]
    path = Path(template).expanduser()
    try:
        content = path.read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or first_line(error, 60)
        raise OptionError(
            f"--template holds no {{text}}, and can't be read as a file ({cause}). Check the path, or try {EXAMPLE}."
        ) from None
    try:
        parse = _PARSERS.get(path.suffix.lower())
        messages = _as_messages(parse(content) if parse else {"user": content.rstrip("\n")})
    except (ValueError, TypeError, KeyError, yaml.YAMLError) as error:
        raise OptionError(
            f"{path} is no prompt ({first_line(error, 90)}). It must hold the texts `system` and `user`, "
            "or a list of `messages`, each with a `role` and a `content`."
        ) from None
    if not any("{text}" in message["content"] for message in messages):
        raise OptionError(f"{path} has no {{text}}. Write that where a row's text goes.")
    return messages


def fill(messages: list[Message], given: ModelInput) -> list[Message]:
    """A text goes into its slots and nowhere else. Nothing in it is taken for a slot, or for the end of its message."""
    texts = dict(zip(("{text}", "{text2}"), [given] if isinstance(given, str) else given, strict=False))
    if texts.keys() != slots(messages):
        raise OptionError("--template needs {text} and {text2} for a pair, and {text} alone for single texts.")
    plain = {slot: _OPENS_A_TOKEN.sub(r"\g<0> ", text) for slot, text in texts.items()}
    return [{"role": m["role"], "content": _SLOT.sub(lambda slot: plain[slot[0]], m["content"])} for m in messages]


def slots(messages: list[Message]) -> set[str]:
    return {slot for message in messages for slot in _SLOT.findall(message["content"])}


def _as_messages(found: Any) -> list[Message]:
    if isinstance(found, dict) and "messages" in found:
        found = found["messages"]
    elif isinstance(found, dict):
        if unknown := found.keys() - {"system", "user"}:
            raise ValueError(f"it has the key {min(map(str, unknown))}")
        found = [{"role": role, "content": found[role]} for role in ("system", "user") if role in found]
    messages: list[Message] = [{"role": item["role"], "content": item["content"]} for item in found]
    for message in messages:
        if message["role"] not in ("system", "developer", "user", "assistant"):
            raise ValueError(f"there is no role {message['role']}")
        if not isinstance(message["content"], str):
            raise ValueError("a message is not a text; in YAML, put it in quotes")
    if not messages or messages[-1]["role"] != "user":
        raise ValueError("its last message is not the user's")
    return messages
