"""JSON on its way to an LLM and back."""

import json

import regex

from tipover.runtime.chat.messages import Json as Json


def record(**fields: Json) -> Json:
    """The schema of an object, as OpenAI's strict mode wants it."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def as_data(value: Json) -> str:
    """For a message. Servers turn a typed <|im_end|> or [INST] into the template's token; escaped, it stays text."""
    text = json.dumps(value, ensure_ascii=False)
    return regex.sub(r"<(?=[|｜/\w])|\[(?=/?[A-Z_]+\])", lambda found: f"\\u{ord(found[0]):04x}", text)


def read_object(text: str) -> Json:
    """The object that starts at the first brace, which skips a Markdown fence. Empty if there is none."""
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    except (ValueError, RecursionError):
        return {}
