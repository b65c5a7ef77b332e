"""A model and reviews whose every failure is known. They load no helper model. All texts are model-written."""

import json
import math
import re
from itertools import product
from random import Random

import tipover
from tipover.relations.rule import RuleOperator

PRAISE, BLAME = ("lovely", "sturdy", "excellent"), ("broken", "flimsy", "dreadful")
THINGS = ("kettle", "chair", "blanket", "ladder", "mirror")
FRAMES = (
    "The {} is {}.",
    "My new {} was {}, and that is all there is to say.",
    "We got this {} in the spring. It is {}!",
    "What a {1}, {1} {0}",
)
OUTPUTS = ("failures.jsonl", "shortcuts.json", "summary.json", "report.html")


def reviews(count):
    """Every seventh has the wrong label."""
    parts = list(product(FRAMES, THINGS, PRAISE + BLAME))
    Random(0).shuffle(parts)
    return [
        (frame.format(thing, word), "good" if (word in PRAISE) != (number % 7 == 6) else "bad")
        for number, (frame, thing, word) in enumerate(parts[:count])
    ]


class Reviewer:
    """Counts known words as they are spelt, so one slip hides one. `before` sees each batch first, and may raise."""

    def __init__(self, before=lambda texts: None):
        self.before, self.asked = before, []

    def __call__(self, texts):
        self.before(texts)
        self.asked += texts
        leads = [sum(2 * ((w in PRAISE) - (w in BLAME)) for w in re.findall(r"\w+", text)) - 0.5 for text in texts]
        shares = [1 / (1 + math.exp(-max(-30, lead))) for lead in leads]
        return [{"good": share, "bad": 1 - share} for share in shares]


class Shout(RuleOperator):
    """Gives a scan a second pass, and triggers to mine."""

    name, relation, costly, needs_triggers, max_moves = "shout", "format", True, True, 2

    def moves(self, target):
        return [tipover.Move((tipover.Edit(w.start, w.end, w.text.upper()),), w.text) for w in target.words[:3]]


reviewer = Reviewer()


def scan(model, rows, out=None, **options):
    usual = {"operator": ["typo", Shout()], "language": "en", "shortcuts": False, "progress": False}
    return tipover.scan(model, rows, out, **usual | options)


def save(rows, path):
    path.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
    return path


def summary_of(folder):
    """summary.json, after checking what holds for every run."""

    def refuse(constant):
        raise AssertionError(f"summary.json holds {constant}")

    summary = json.loads((folder / "summary.json").read_text("utf-8"), parse_constant=refuse)
    assert summary["rows"] == summary["seeds"] + sum(summary["skipped"].values())
    assert summary["seeds"] == sum(summary["stops"].values())
    assert summary["failures"] == (folder / "failures.jsonl").read_bytes().count(b"\n")
    return summary


def outcome(folder):
    """All that a run found, less how long it took and how much it asked."""
    files = [(folder / name).read_text("utf-8") for name in OUTPUTS[:2]]
    return [*files, _untimed(summary_of(folder))]


def _untimed(value):
    if not isinstance(value, dict):
        return value
    return {key: _untimed(item) for key, item in value.items() if "seconds" not in key and key != "queries"}


def assert_whole(folder):
    """Each output is missing or complete."""
    for path in filter(lambda path: path.exists(), (folder / name for name in OUTPUTS)):
        text = path.read_text("utf-8")
        if path.suffix == ".html":
            assert text.rstrip().endswith("</html>")
        else:
            for document in text.splitlines() if path.suffix == ".jsonl" else [text]:
                json.loads(document)
