"""Ticket routers whose every failure is known, and faults to give them. All texts are model-written."""

import json
import math
import re
from itertools import product
from random import Random

import tipover

KEYWORDS = {"refund": 1, "invoice": 1, "payment": 1, "courier": -1, "parcel": -1, "tracking": -1}
FRAMES = (
    "Please check my {}.",
    "About that {} from Monday.",
    "Nobody told me about my {}.",
    "Any news on the {}?",
    "I am asking about the {} again.",
)
TICKETS = [
    (frame.format(word), "billing" if lean > 0 else "shipping")
    for frame, (word, lean) in product(FRAMES, KEYWORDS.items())
]
QUICK = {"operator": ["typo", "format"], "language": "en", "shortcuts": False, "budget": 40, "progress": False}
FLAGS = ("--operator", "typo", "--operator", "format", "--language", "en", "--shortcuts", "off", "--budget", "40")


def _shortened(word):
    return {word} | {word[:i] + word[i + 1 :] for i in range(len(word))}


def _is_slip_of(word, keyword):
    """A letter more, less or other, or two swapped: dropping one from each makes them equal."""
    return bool(_shortened(word) & _shortened(keyword))


def lean(text, frail=()):
    """Reads past slips, but for those in the `frail` keywords. With no keyword it leans to shipping."""
    for word in re.findall(r"\w+", text.lower()):
        for keyword, sign in KEYWORDS.items():
            if word == keyword or (keyword not in frail and _is_slip_of(word, keyword)):
                return 3.0 * sign
    return -1.0


def scores(margin):
    share = 1 / (1 + math.exp(-margin))
    return {"billing": share, "shipping": 1 - share}


class Router:
    """`fault` is given each text, its margin and its batch, and returns the margin. It may raise."""

    def __init__(self, frail=(), fault=lambda text, margin, batch: margin):
        self.frail, self.fault, self.batches = frail, fault, []

    def __call__(self, texts):
        self.batches.append(texts)
        return [scores(self.fault(text, lean(text, self.frail), texts)) for text in texts]

    @property
    def asked(self):
        return [text for batch in self.batches for text in batch]


def slips_now_and_then(rate, seed=0):
    random = Random(seed)
    return lambda text, margin, batch: -margin if random.random() < rate else margin


def jitters(spread, seed=0):
    random = Random(seed)
    return lambda text, margin, batch: margin + random.gauss(0, spread)


def raises_on(*words):
    def fault(text, margin, batch):
        if any(word in text for word in words):
            raise KeyError("unknown token")
        return margin

    return fault


def nan_on_slips(text, margin, batch):
    return math.nan if lean(text, ["refund"]) != margin else margin


def always(margin):
    return lambda text, own, batch: margin


def upside_down(text, margin, batch):
    return -margin


def needs_its_stop(text, margin, batch):
    return margin if text.endswith((".", "?")) else -margin


sturdy, brittle = Router(), Router(KEYWORDS)
constant, inverted = Router(fault=always(2)), Router(fault=upside_down)
crashing, nan = Router(fault=raises_on("Monday")), Router(fault=nan_on_slips)


def named(name):
    return f"py:{__file__}:{name}"


def scan(model, rows=TICKETS, out=None, **options):
    return tipover.scan(model, rows, out, **QUICK | options)


def save(rows, path):
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
    return path


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text("utf-8"))
