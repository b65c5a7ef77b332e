"""Runs and studies made of records, with no model."""

from itertools import product
from unittest.mock import patch

import tipover
from tests.pages import awkward
from tipover.core.edits import diff_edits
from tipover.core.records import Answer, Attribution, Judgement, Seed, Trial
from tipover.core.words import split_words
from tipover.engine.results import Case, Chunk, Tally
from tipover.engine.store import open_store


def flip(original, variant, operator="typo", relation="typo", passed=True, before="good", after="bad", **more):
    return {"original": original, "variant": variant, "operator": operator, "relation": relation} | {
        "passed": passed, "before": before, "after": after, **more
    }  # fmt: skip


def _case(row, original, variant, operator, relation, passed, before, after, scores=None, partner=None):
    words, edits = split_words(original), diff_edits(original, variant)
    aimed = tuple(word.text for word in words if any(edit.touches((word.start, word.end)) for edit in edits))
    attribution = Attribution(tuple(words), tuple(1.0 if word.text in aimed else 0.0 for word in words))
    judgement = Judgement(passed, scores or {}, "" if passed else "the meaning changed", 0.9 * passed)
    trial = Trial(row, operator, relation, edits, aimed, "", Answer(after, 0.81, -1), judgement)
    tally = Tally(operator, variants=4, flips=1, verified=int(passed))
    seed, answer = Seed(row, original, before, partner), Answer(before, 0.97, 3)
    searched = {"passes": 1, "stop": "found", "flips": [trial], "reported": [0] * passed, "tallies": [tally]}
    return Case(seed, answer, before, len(original), attribution=attribution, **searched)


class Runs:
    """Stores made without a model: each flip is a row of its own, and equal ranks keep them in that order."""

    flip = staticmethod(flip)

    def __init__(self, root):
        self.root = root

    def make(self, flips, name="run", model="the-model", preset="default", waiting=0, operators=(), **stored):
        labels = stored.pop("labels", ["bad", "good"])
        folder = self.root / name
        folder.mkdir(parents=True)
        cases = [_case(row, **one) for row, one in enumerate(flips)]
        unreached = [Case(Seed(len(cases) + row, f"not yet {row}")) for row in range(waiting)]
        about = {
            "data": {"name": "dev.csv", "total_rows": len(cases) + waiting, "description": []},
            "models": {"classifier": {"name": model, "labels": labels}},
            "settings": {"preset": preset},
            "operators": operators or sorted({one["operator"] for one in flips}),
            "passes": 1,
        }
        with open_store(folder, create=True) as store:
            store.begin(((f"{c.seed.row:09}", c) for c in [*cases, *unreached]), about=about, identity=str(folder))
            store.save(Chunk(cases), **stored)
        tipover.write_report(folder)
        return folder

    def awkward(self, **options):
        """77 classes, long issues, and right-to-left and CJK texts and labels."""
        flips = [flip(old, new, before=before, after=after) for old, new, before, after in awkward.FLIPS]
        return self.make(flips, labels=awkward.LABELS, **options)

    def small(self, **options):
        flips = [
            flip("A great film.", "A graet film."),
            flip("The soup was cold.", "The soup was chilly.", "synonym", "wording", before="bad", after="good"),
            flip("A great cast.", "A fine cast.", "synonym", "wording"),
            flip("Great sound, great price.", "Great sound,  great price.", "spacing", "format", after="mixed"),
            flip("I like it.", "I dislike it.", "synonym", "wording", passed=False),
        ]
        return self.make(flips, **options)

    def study(self, names, missing=(), rows=6):
        """Two explainers and two operators for each model. Only occlusion's llm-ablate passes the gate often."""
        from tipover.features.study.cells import measure
        from tipover.features.study.layout import scan_folder
        from tipover.features.study.outputs import write_study

        scans, folder = [], self.root / "study"
        for (number, model), explainer in product(enumerate(names), ("occlusion", "random")):
            flips = []
            for row, operator in product(range(rows), ("llm-ablate", "delete")):
                passed = row < (rows - number if (explainer, operator) == ("occlusion", "llm-ablate") else 1)
                scores = {"entailment": 0.9 if passed else 0.01, "loss_shift": row / rows}
                flips.append(
                    flip(f"text {row} for {operator}", f"{operator} {row}", operator, passed=passed, scores=scores)
                )
            with open_store(
                self.make(flips, scan_folder(folder, "reviews", model, explainer), preset="paper")
            ) as store:
                scans.append(measure(store, "reviews", model, explainer))
        with patch("tipover.features.study.outputs.plots"):
            write_study(folder, scans, {}, list(missing))
        return folder
