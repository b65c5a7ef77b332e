"""Rasa's NLU training data in YAML. Its older JSON needs no reader of its own."""

import re

from tipover.core.errors import DataError
from tipover.data import limits
from tipover.data.files import TextFile
from tipover.data.source import Record, Source

START = re.compile(r"^nlu: *(#.*)?$", re.MULTILINE)
_ITEM = re.compile(r"^[ \t]*-(.*)", re.MULTILINE)
#: `[words](entity)`, `[words]{"entity": ...}` and `[words][{"entity": ...}, ...]`.
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]+\}\s*\])")


def read(text: TextFile) -> Source:
    import yaml

    if text.file.size > limits.MAX_RECORD_CHARACTERS:
        raise DataError(f"{text.name} is too large for Rasa's format. Split it, or save the examples as CSV.")
    rows: list[Record] = []
    try:
        # This loader builds only strings, lists and dicts, so the intent `yes` stays a word.
        for item in yaml.load(text.open().read(), yaml.BaseLoader)["nlu"]:
            examples = item.get("examples", "") if "intent" in item else ""
            texts = _ITEM.findall(examples) if isinstance(examples, str) else [entry["text"] for entry in examples]
            rows += ({"text": _ENTITY.sub(r"\1", example), "intent": item["intent"]} for example in texts)
    except (yaml.YAMLError, RecursionError, LookupError, TypeError, AttributeError) as error:
        line = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise DataError(f"{text.name} is not valid Rasa data{line}. Check it with `rasa data validate`.") from None
    if not rows:
        raise DataError(f"{text.name} is Rasa data with no examples of intents. Name the file that has them.")
    return Source(text.name, "Rasa NLU data", ["text", "intent"], lambda: iter(rows))
