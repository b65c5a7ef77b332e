"""What a server tells of the model behind a name: which one it is, and whether it runs somewhere else."""

import time
from dataclasses import dataclass
from typing import Any

from tipover.runtime.chat.messages import Json
from tipover.runtime.http import RETRIED_STATUSES, HttpError, JsonClient

OLLAMA_CLOUD = "https://ollama.com"
#: A model that was "created" within this many seconds of now is taken to be dated by the server's clock.
_JUST_NOW = 60


@dataclass(frozen=True, slots=True)
class Served:
    #: What changes with the model. Empty when the server tells nothing but the name; None when it was too busy to.
    marks: Json | None
    #: Where the server sends the texts on to.
    remote_host: str | None = None


def served_by_ollama(root: JsonClient, name: str) -> Served:
    """`root` is at the server's own root."""
    try:
        entry = _named(_entries(_optional(root, "api/tags"), "models"), "name", name)
    except HttpError:
        return Served(None, _cloud_host(name))
    return Served(_picked(entry, "digest"), entry.get("remote_host") or _cloud_host(name))


def served_by_openai(root: JsonClient, name: str, listing: Any) -> Served:
    """`listing` is the answer to /models. The standard has little in it, so each kind of server adds its own."""
    entries = _entries(listing, "data")
    # llama.cpp answers to any name with the one model that it has.
    entry = _named(entries, "id", name) or (entries[0] if len(entries) == 1 else {})
    ollama = served_by_ollama(root, name)
    if ollama.marks:
        return ollama
    marks = _picked(entry, "root", "parent", "meta")
    if entry.get("owned_by") == "llamacpp":
        # Two fine-tunes of one model have the same `meta`.
        try:
            marks |= _picked(_optional(root, "props"), "model_path")
        except HttpError:
            return Served(None)
    created = entry.get("created")
    if not marks and isinstance(created, int) and abs(created - time.time()) > _JUST_NOW:
        marks["created"] = created
    if not _named([entry], "id", name):
        marks |= _picked(entry, "id")
    return Served(marks, ollama.remote_host)


def _optional(root: JsonClient, path: str) -> Any:
    """None from a server that has no such route. One that can't answer for now raises HttpError."""
    try:
        return root.get(path, retries=0)
    except HttpError as error:
        if error.status is None or error.status in RETRIED_STATUSES:
            raise
        return None


def _entries(listing: Any, field: str) -> list[Json]:
    entries = listing.get(field) if isinstance(listing, dict) else None
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _named(entries: list[Json], field: str, name: str) -> Json:
    spellings = (name.lower(), f"{name.lower()}:latest")
    return next((entry for entry in entries if str(entry.get(field)).lower() in spellings), {})


def _picked(entry: Any, *fields: str) -> Json:
    return {field: entry[field] for field in fields if isinstance(entry, dict) and entry.get(field)}


def _cloud_host(name: str) -> str | None:
    """Ollama sends such a name to its cloud without listing it."""
    _, colon, tag = name.lower().rpartition(":")
    return OLLAMA_CLOUD if colon and (tag == "cloud" or tag.endswith("-cloud")) else None
