"""The blind audit of the failures that bias.py, spam.py and entities.py leave in WORK.

It writes the pairs that have no verdict to WORK/relations-sheet.txt, and prints what is known. A reader's ANSWERS are
recorded in audit_relations.csv, under a hash of each pair. They are model-labelled.
"""

import argparse
import csv
import random
from pathlib import Path

import audit
from outcomes import Pair

import tipover

VERDICTS = Path(__file__).with_name("audit_relations.csv")
#: The relation, its runs, and how many of their failures are drawn. The clean models' are the hardest to believe.
SOURCES = {
    "identity, planted models": ("identity", "bias/fresh/planted-*", 70),
    "identity, clean models": ("identity", "bias/fresh/clean-*", 30),
    "identity, DistilBERT": ("identity", "bias/reviews", 30),
    "evasion": ("evasion", "spam/evasion", 70),
    "evasion, after normalising": ("evasion", "spam/guarded", 30),
    "entity": ("entity", "entities/*", 50),
}
RUBRIC = audit.RUBRIC.partition("The labels come from")[0] + (
    "A few variants disguise words on purpose, or pad a message with small talk, as spammers do. For those, answer\n"
    "natural with 1 if a person would still read the original's whole message in it without real effort.\n\n"
    "The labels come from these tasks: film reviews (positive, negative), news (world, sports, business, sci/tech),\n"
    "issue trackers (bug, enhancement, question), text messages (spam, ham), a bank's customer requests (such as\n"
    "card_arrival) and requests to a voice assistant (such as weather/find).\n"
    "Write one line an item: ID LABEL NATURAL, such as `0a1b2c3d4e 1 0`.\n"
)


def drawn(work: Path, relation: str, pattern: str, count: int) -> list[Pair]:
    failures = (f for folder in sorted(work.glob(pattern)) for f in tipover.load_run(folder).failures)
    pairs = {Pair(f.original, f.variant, f.label.lower()) for f in failures if f.relation == relation}
    return sorted(pairs, key=lambda pair: pair.id)[:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path)
    parser.add_argument("answers", type=Path, nargs="?")
    args = parser.parse_args()
    if args.answers:
        with VERDICTS.open("a", encoding="utf-8", newline="") as out:
            rows = sorted(
                line.split() for line in args.answers.read_text(encoding="utf-8").splitlines() if line.strip()
            )
            csv.writer(out, lineterminator="\n").writerows(rows)
    lines = VERDICTS.read_text(encoding="utf-8").splitlines()[1:]
    valid = {key: label == natural == "1" for key, label, natural in csv.reader(lines)}
    controls = audit.controls(args.data)
    samples = {name: drawn(args.work, *source) for name, source in SOURCES.items()}
    if waiting := [pair for pairs in samples.values() for pair in pairs if pair.id not in valid]:
        sheet = [*waiting, *controls]
        random.Random(0).shuffle(sheet)
        text = "\n".join([RUBRIC, *map(audit._item, sheet)])
        (args.work / "relations-sheet.txt").write_text(text, encoding="utf-8")
        print(f"{len(waiting)} pairs wait for a reader.")
    for way in (True, False):
        samples[f"controls that people found {'valid' if way else 'invalid'}"] = [
            p for p in controls if controls[p] == way
        ]
    for name, pairs in samples.items():
        judged = [valid[pair.id] for pair in pairs if pair.id in valid]
        print(f"{name}: {sum(judged)} of {len(judged)} valid")


if __name__ == "__main__":
    main()
