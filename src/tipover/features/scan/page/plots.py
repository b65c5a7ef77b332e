"""The figures of a run's report. They count the whole run, however few failures the page lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from rich.cells import cell_len

from tipover.engine.store import Reader
from tipover.features.scan.census import take_census
from tipover.features.shortcuts.stored import WordGroup, read_word_profile
from tipover.report.figures import percent
from tipover.report.plots import Bar, Matrix, count_bar, share_bar

_MOST_CLASSES_IN_A_MATRIX = 5
#: All the classes' names must fit side by side on a phone.
_MOST_LETTERS_IN_A_MATRIX = 32
_MOST_BARS = 8
_KINDS_OF_NAME = {"LOC": "place", "MISC": "other", "ORG": "organisation", "PER": "person"}
_PARTS_OF_SPEECH = {
    "ADJ": "adjective",
    "ADP": "preposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "subordinator",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "other",
}


def run_plots(store: Reader, summary: dict[str, Any]) -> dict[str, Any]:
    rows = take_census(store).rows.values()
    pairs = Counter(sorted((str(row.prediction), trial.answer.label) for row in rows for trial in row.failures))
    flipped = sum(row.is_seed and any(tally.flips for tally in row.tallies) for row in rows)
    classes = sorted({name for pair in pairs for name in pair})
    profile = read_word_profile(store)
    links = {(before, after): _failures(before=before, after=after) for before, after in pairs}
    width = len(classes) * max(map(cell_len, classes), default=0)
    return {
        "rows": _rows_funnel(summary, flipped),
        "variants": _variants_funnel(summary),
        "relations": [
            replace(share_bar(name, counts["failure_rate"]), link=_failures(relation=name) * bool(counts["failures"]))
            for name, counts in summary["relations"].items()
        ],
        "matrix": Matrix(classes, classes, pairs, links)
        if 0 < width <= _MOST_LETTERS_IN_A_MATRIX and len(classes) <= _MOST_CLASSES_IN_A_MATRIX
        else None,
        "pairs": [count_bar(" → ".join(pair), n, link=links[pair]) for pair, n in pairs.most_common(_MOST_BARS)],
        "profile": profile,
        "parts_of_speech": _word_bars(profile.parts_of_speech, _PARTS_OF_SPEECH),
        "entity_types": _word_bars(profile.entity_types, _KINDS_OF_NAME),
        "formatting": _word_bars(profile.formatting, {}),
        "classes": _word_bars(profile.classes, {}),
    }


def _failures(**filters: str) -> str:
    return f"#failures?{urlencode(filters)}"


def _rows_funnel(summary: dict[str, Any], flipped: int) -> list[Bar]:
    return [
        count_bar("Rows", summary["rows"], muted=True),
        count_bar("Tested as seeds", summary["seeds"], muted=True),
        count_bar("Flipped by some edit", flipped, muted=True),
        count_bar("Broken by a failure", summary["seeds_failed"]),
    ]


def _variants_funnel(summary: dict[str, Any]) -> list[Bar]:
    flips, verified = (sum(own[name] for own in summary["operators"].values()) for name in ("flips", "verified"))
    return [
        count_bar("Variants tried", summary["variants"], muted=True),
        count_bar("Flip the answer", flips, muted=True),
        count_bar("Pass the gate", verified, muted=True),
        count_bar("Count as failures", summary["failures"]),
    ]


def _word_bars(groups: Sequence[WordGroup], names: dict[str, str]) -> list[Bar]:
    return [
        Bar(names.get(g.name, g.name), g.share, percent(g.share), note=", ".join(word for word, _ in g.words[:3]))
        for g in groups[:_MOST_BARS]
    ]
