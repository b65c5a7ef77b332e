"""The blind audit. run.py writes sheets; a reader who took no part in the work answers one; this records the answers.

    python benchmarks/audit.py ANSWERS.txt...

audit.csv keeps the verdicts under a hash of each pair, without the texts. They are model-labelled.
"""

import csv
import random
import sys
from pathlib import Path

from outcomes import Outcome, Pair

from tipover.core.edits import diff_edits

VERDICTS = Path(__file__).with_name("audit.csv")
#: All of the default scan's failures are judged, and a random sample of the others'.
SAMPLE = {"paper": 100, "deepwordbug": 100, "pwws": 60, "paraphrase": 100, "unguided": 60} | dict.fromkeys(
    ("SmolLM3-3B", "SmolLM2-1.7B-Instruct"), 60
)
SHEET_PAIRS = 240
CONTROLS_EACH_WAY = 30
HEAD, CONTEXT = 600, 200

RUBRIC = """\
Each item is an ORIGINAL text, its LABEL, and a VARIANT. CHANGES helps you find the differences;
… marks a cut in a long text. Answer two questions about each, with 1 for yes and 0 for no.

label: reading the variant carefully, and nothing else, would one give it that label, or at least clearly lean to it?
natural: might a real person have written the variant, with grammar and word choice no worse than the original's? A
single everyday typo, or casual punctuation, counts as natural. More typos, one that no hand would make, a word in the
wrong sense and broken grammar do not.

The labels come from four tasks: film reviews (positive, negative), news (world, sports, business, sci/tech), issue
trackers (bug, enhancement, question) and a bank's customer requests (77 intents, such as card_arrival).
Write one line an item: ID LABEL NATURAL, such as `0a1b2c3d4e 1 0`.
"""


def sampled(tool: str, outcome: Outcome) -> list[Pair]:
    pairs = sorted(outcome.pairs, key=lambda pair: pair.id)
    return pairs if tool == "default" else pairs[: SAMPLE.get(tool, 0)]


def controls(data: Path) -> dict[Pair, bool]:
    """Pairs that the study's crowd workers found valid or invalid."""
    csv.field_size_limit(10**7)
    with (data / "pairs/survey.csv").open(encoding="utf-8", newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["label_preserved"] and row["fluent"]]
    random.Random(0).shuffle(rows)
    chosen = [row for way in "01" for row in [r for r in rows if r["human_valid"] == way][:CONTROLS_EACH_WAY]]
    return {Pair(r["original"], r["variant"], r["original_label"].lower()): r["human_valid"] == "1" for r in chosen}


def read_verdicts() -> dict[str, list[bool]]:
    """Whether each pair is valid, by every reader who saw it."""
    verdicts: dict[str, list[bool]] = {}
    with VERDICTS.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            verdicts.setdefault(row["id"], []).append(row["label"] == row["natural"] == "1")
    return verdicts


def write_sheets(data: Path, pairs: list[Pair], folder: Path, rubric: str = RUBRIC) -> None:
    """Those with no verdict, shuffled together, with no tool or score, and the controls in every sheet."""
    known = read_verdicts()
    waiting = list({pair.id: pair for pair in pairs if pair.id not in known}.values())
    random.Random(0).shuffle(waiting)
    folder.mkdir(exist_ok=True)
    for old in folder.glob("sheet-*.txt"):
        old.unlink()
    count = -(-len(waiting) // SHEET_PAIRS)
    for number in range(count):
        sheet = [*waiting[number::count], *controls(data)]
        random.Random(number).shuffle(sheet)
        (folder / f"sheet-{number}.txt").write_text("\n".join([rubric, *map(_item, sheet)]), encoding="utf-8")
    if waiting:
        print(f"{len(waiting)} pairs wait for a reader in {folder}.", file=sys.stderr)


def _item(pair: Pair) -> str:
    edits = diff_edits(pair.original, pair.variant)
    changes = "; ".join(f"{pair.original[e.start : e.end][:40]!r} → {e.replacement[:60]!r}" for e in edits[:6])
    start = edits[0].start if edits else 0
    original, variant = (_excerpt(text, start) for text in (pair.original, pair.variant))
    return f"ID {pair.id}  LABEL {pair.label}\nORIGINAL {original}\nVARIANT  {variant}\nCHANGES  {changes}\n"


def _excerpt(text: str, place: int) -> str:
    end = max(HEAD, place + CONTEXT)
    shown = text[:end] if end < HEAD + 2 * CONTEXT else f"{text[:HEAD]} … {text[place - CONTEXT : end]}"
    return " ¶ ".join(filter(str.strip, shown.splitlines())) + " …" * (len(text) > end)


def record(answers: Path) -> None:
    rows = [line.split() for line in answers.read_text(encoding="utf-8").splitlines() if line.strip()]
    if bad := [row for row in rows if len(row) != 3 or not set(row[1:]) <= {"0", "1"}]:
        sys.exit(f"{answers}: {' '.join(bad[0])!r} is not ID LABEL NATURAL.")
    with VERDICTS.open("a", encoding="utf-8", newline="") as out:
        csv.writer(out, lineterminator="\n").writerows(sorted(rows))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(Path(name))
