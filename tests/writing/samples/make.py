"""Makes written-by-b075983.tar.xz: tiny models, and what each command wrote for them. All texts are model-written.

Run it from the project's root, with that release first on PYTHONPATH: python -m tests.writing.samples.make
"""

import os
import tarfile
import tempfile
from itertools import product
from pathlib import Path

import tipover
from tests.features.study.judges import make_judges
from tests.models import tiny

ARCHIVE = Path(__file__).absolute().with_name("written-by-b075983.tar.xz")

THINGS = ("lamp", "chair", "lid", "price", "day", "example", "review", "verdict")
ROWS = [
    (f"{tag}{start} {thing} {verb} {word}", label)
    for tag, label, words in (("[staff] ", "good", ("sturdy", "nice")), ("", "bad", ("cracked", "bad")))
    for start, thing, verb, word in product(("the", "this"), THINGS, ("is", "is very"), words)
]
SCAN = {"operator": ["typo"], "precision": "exact", "language": "en", "progress": False}
TRAIN = {"learning_rate": 0.01, "epochs": 4, "batch_size": 8, "precision": "exact"}
REPAIR = SCAN | {"rounds": 1, "scan_rows": 90, "dev_rows": 6, "variants": 8, "learning_rate": 0.01, "steps": 60}


def study_config():
    return {
        "explainers": ["occlusion"],
        "operators": ["delete"],
        "train": TRAIN | {"dev": "dev.csv"},
        "scan": {"language": "en", "limit": 6, **make_judges(Path("judges"))},
        "datasets": {"reviews": {"data": "rows.csv"}},
        "models": {"small": {"base": "base"}},
    }


def write_all():
    for name, rows in {"rows.csv": ROWS, "dev.csv": ROWS[::16]}.items():
        Path(name).write_text("text,label\n" + "".join(f"{text},{label}\n" for text, label in rows))
    tiny.save("base", *tiny.make("distilbert", num_hidden_layers=1, hidden_size=8, hidden_dim=8))
    tipover.train("base", "rows.csv", "model", progress=False, **TRAIN)
    tipover.repair("model", "rows.csv", "repaired", **REPAIR)
    tipover.study(study_config(), "study", progress=False)
    tipover.calibrate("study", "calibration")
    few = SCAN | {"limit": 12, "shortcuts": "off"}
    tipover.scan("model", "rows.csv", "run", markdown="scan.md", **few | {"limit": 40})
    tipover.compare("model", "repaired", "rows.csv", "comparison", markdown="compare.md", **few)
    tipover.make_suite("run", "suite.jsonl")
    files = {"baseline": "baseline.json", "junit": "replay.xml", "markdown": "replay.md"}
    tipover.replay("model", "suite.jsonl", update_baseline=True, **files)
    tipover.export_review("run", out="survey", size=4)
    tipover.verify_pairs(
        [("a nice lamp", "a nice lmap")], "verified.jsonl", preset="paper", **make_judges(Path("judges"))
    )
    for suffix in ("csv", "jsonl", "parquet"):
        tipover.repair("model", "rows.csv", "exporting", export=f"extra.{suffix}", variants=4, **few)


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    Path.absolute = lambda path: path  # Runs record their model's path, which must not be one of this machine.
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_all()
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for name in sorted({path.name for path in Path().iterdir()} - {"judges"}):
                archive.add(name, filter=anonymous)
