"""What a run's store holds of its shortcuts, and of the words that failures hang on."""

from dataclasses import dataclass
from typing import Any

from tipover.engine.store import Reader, Timing
from tipover.features.shortcuts.records import Shortcut, load_shortcut

STEP = "(shortcuts)"


@dataclass(frozen=True, slots=True)
class WordGroup:
    """`words` are its commonest, each with its count."""

    name: str
    count: int
    share: float
    words: tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True)
class WordProfile:
    """The words that failures edit or put in, the largest group first. Each `share` is of all `words`.

    Parts of speech are Universal Dependencies tags, given for English only. A word's class is the answer that it
    speaks for. Words that are no name, or stand in plain prose, are in no group of `entity_types` or `formatting`.
    """

    words: int = 0
    tagger: str = ""
    parts_of_speech: tuple[WordGroup, ...] = ()
    entity_types: tuple[WordGroup, ...] = ()
    classes: tuple[WordGroup, ...] = ()
    formatting: tuple[WordGroup, ...] = ()


def read_shortcuts(store: Reader) -> list[Shortcut]:
    """Confirmed suspects, unclear cues and evidence, then the cues that were tested and not confirmed."""
    return [load_shortcut(stored) for stored in store.get("shortcuts", [])]


def summarise_probing(store: Reader) -> dict[str, Any]:
    """summary.json's `shortcuts`. `skipped` is None, or the reason why no cue was tested."""
    probing, shortcuts = store.get("probing", {"queries": 0, "skipped": "cut_short"}), read_shortcuts(store)
    confirmed = [shortcut for shortcut in shortcuts if shortcut.confirmed]
    timing = store.timings().get(STEP, Timing())
    return {
        "tested": len(shortcuts),
        "confirmed": len(confirmed),
        "suspect": sum(shortcut.suspect for shortcut in confirmed),
        "unclear": [{"cue": each.cue, "label": each.label} for each in confirmed if each.verdict == "unclear"],
        "skipped": probing["skipped"],
        "queries": probing["queries"],
        "seconds": round(timing.seconds, 2),
        "cpu_seconds": round(timing.cpu_seconds, 2),
    }


def read_word_profile(store: Reader) -> WordProfile:
    """Empty where the scan was interrupted before it came to this."""
    stored = store.get("word_profile", {})
    groups = {
        name: tuple(WordGroup(**group | {"words": tuple(map(tuple, group["words"]))}) for group in value)
        for name, value in stored.items()
        if isinstance(value, list)
    }
    return WordProfile(**stored | groups)
