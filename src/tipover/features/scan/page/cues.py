"""The cues that a report shows, each with the failures that it explains."""

from typing import NamedTuple

from tipover.core.records import SAME
from tipover.engine.store import Reader
from tipover.features.scan.findings import explains
from tipover.features.scan.page.cards import Card, Listing, example_card
from tipover.features.shortcuts.records import Shortcut
from tipover.features.shortcuts.stored import read_shortcuts


class ShownCue(NamedTuple):
    """`key` chooses its `failures` in the list's filter of findings."""

    shortcut: Shortcut
    probes: list[Card]
    key: str
    failures: int


def read_cues(store: Reader, listing: Listing) -> list[ShownCue]:
    """Also notes each cue's key on its failures' cards."""
    flips = [failure for failure in listing.standing.values() if not failure.error and failure.expect == SAME]
    cues = []
    for number, shortcut in enumerate(read_shortcuts(store)):
        key, own = f"cue-{number}", {flip.id for flip in flips if shortcut.confirmed and explains(shortcut, flip)}
        for card in listing.cards:
            if card["id"] in own:
                card["findings"] = [*card["findings"], key]
        cues.append(ShownCue(shortcut, [*map(example_card, shortcut.examples[:2])], key, len(own)))
    return cues
