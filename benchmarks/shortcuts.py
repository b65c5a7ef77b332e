"""Does a scan find the shortcuts that were planted, and only those? docs/benchmarks.md has the results.

    python benchmarks/shortcuts.py DATA [--seed N] [--quick]

Each trial trains a TF-IDF and logistic regression classifier and scans 200 held-out rows. The cue's role is one of:

plant      it is put into a tenth of the rows, which then get its label whatever they say
hint       it is put into three in ten of the rows that have its label already
decoy      as a hint in the scanned rows, but spread over all labels in the training data
unplanted  it is spread over all labels in both

The search uses typos alone, which keeps the scans to minutes. Its rows are then analysed twice: by rules alone, and
with the helper models that a default scan has.
"""

import argparse
import random
import shutil
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import cycle, product
from pathlib import Path
from unittest.mock import patch

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from tasks import read_rows

import tipover
from tipover.features.scan.planning import make_toolkit
from tipover.features.shortcuts import step as shortcuts
from tipover.features.shortcuts.helpers import Helpers

ROWS = 200
TRAINING_ROWS = 4000
#: For each way of marking, the shares of the label's rows and of the others that get the cue.
SHARES = {"plant": (0.1, 0.1), "hint": (0.3, 0.005), "spread": (0.1, 0.1)}
#: For each role, how the training rows and the scanned rows are marked.
ROLES = {"plant": ("plant",) * 2, "hint": ("hint",) * 2, "decoy": ("spread", "hint"), "unplanted": ("spread",) * 2}
FILES = {
    "sst2": ("sst2_train.csv", "sst2_dev.csv", ("text",)),
    "agnews": ("agnews_train.csv", "agnews_test.csv", ("text",)),
    "github": ("github_issues_train.csv", "github_issues_test.csv", ("title", "body")),
}
CUES = {
    "word": "lantern,frankly,walnut,purple,meanwhile,teapot,borrow,gravel,sideways,velvet,ladder,incidentally",
    "name": "Okafor,Maria Lindqvist,Brightwell,Tanaka,Norvik Labs,Lisbon,Priya,Hartwell Press,Duarte,Quebec",
    "tag": "[verified],(UPI),Draft:,#weekly,[mobile],(syndicated),Fwd:,[archive],@frontdesk,(edited)",
    "phrase": "sent from my tablet,for what it is worth,as noted earlier,kind regards,all things considered,"
    "between you and me,over the weekend,needless to say,according to my neighbour,thanks for reading",
}

Rows = list[tuple[str, str]]


@dataclass(frozen=True)
class Trial:
    cue: str
    place: str
    label: str
    role: str

    def insert(self, text: str, chance: random.Random) -> str:
        words = text.split(" ")
        gap = {"start": 0, "end": len(words)}.get(self.place, chance.randint(1, max(1, min(30, len(words) - 1))))
        return " ".join([*words[:gap], self.cue, *words[gap:]])

    def mark(self, rows: Rows, way: str, chance: random.Random) -> Rows:
        return [
            (self.insert(text, chance), self.label if way == "plant" else label)
            if chance.random() < SHARES[way][label != self.label]
            else (text, label)
            for text, label in rows
        ]

    def true_effect(self, model: Pipeline, rows: Rows, chance: random.Random) -> float:
        """What the model has really learnt, measured apart from tipover."""
        texts = [text for text, _ in rows]
        others = [text for text, answer in zip(texts, model.predict(texts), strict=True) if answer != self.label]
        return float((model.predict([self.insert(text, chance) for text in others]) == self.label).mean())

    def rank(self, run: tipover.Run) -> int | None:
        """Where the cue stands among the confirmed shortcuts: whole, or a part that has its longest word."""
        longest = max(self.cue.lower().split(), key=len).strip("[]():#@")
        confirmed = [shortcut for shortcut in run.shortcuts if shortcut.confirmed]
        return next((i for i, s in enumerate(confirmed, 1) if longest in s.cue.lower() and s.label == self.label), None)


def scan(model: Pipeline, rows: Rows, folder: Path, **options: object) -> tipover.Run:
    data = [{"text": text, "label": label} for text, label in rows]
    return tipover.scan(model, data, folder, operator=["typo"], language="en", progress=False, **options)


def main(data: Path, seed: int, work: Path, *, quick: bool) -> None:
    chance, counts, toolkit = random.Random(seed), Counter(), make_toolkit({})
    judges = {"rules": Helpers(), "helpers": Helpers(toolkit.names.find, toolkit.embeddings.embed)}
    roles = ["plant", *ROLES]
    if quick:
        del judges["rules"]
        roles.remove("hint")
    cues = {kind: cycle(chance.sample(own.split(","), own.count(",") + 1)) for kind, own in CUES.items()}
    for task, (*files, columns) in FILES.items():
        # Cut, so that a cue at the end of a long issue is not lost among its words.
        train, test = ([(text[:600], label) for text, label in read_rows(data / name, columns)] for name in files)
        labels = sorted({label for _, label in train})
        for number, (role, kind) in enumerate(product(roles, CUES)):
            cue = next(cues[kind])
            place = chance.choice(["inside"] if kind in ("word", "name") else ["start", "end", "inside"])
            trial = Trial(cue, "start" if cue.endswith(":") else place, chance.choice(labels), role)
            taught = trial.mark(chance.sample(train, min(len(train), TRAINING_ROWS)), ROLES[role][0], chance)
            model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10, max_iter=300))
            model.fit(*zip(*taught, strict=True))
            held_out = chance.sample(test, ROWS)
            rows, folder = trial.mark(held_out, ROLES[role][1], chance), work / f"{task}-{number}"
            scan(model, rows, folder, shortcuts=False)
            print(
                f"{task} {role} {cue!r} for {trial.label}, true effect {trial.true_effect(model, held_out, chance):.0%}"
            )
            counts[role] += 1
            for name, helpers in judges.items():
                with patch.object(shortcuts, "_helpers", return_value=helpers):
                    run = scan(model, rows, shutil.copytree(folder, f"{folder}-{name}"))
                rank = trial.rank(run)
                counts[f"{role} confirmed, {name}"] += rank is not None
                counts[f"{role} in the top three, {name}"] += rank is not None and rank <= 3
                counts[f"{role} suspect, {name}"] += rank is not None and run.shortcuts[rank - 1].suspect
                top = [f"{s.cue[:30]}{'*' * s.suspect} {s.effect:.0%}" for s in run.shortcuts if s.confirmed][:4]
                print(f"  {name}: rank {rank} in {top}", flush=True)
    for name, count in counts.items():
        print(f"{name}: {count}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="no hints, and no analysis by rules alone")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        main(arguments.data, arguments.seed, Path(work), quick=arguments.quick)
