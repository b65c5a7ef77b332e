"""What `entity` finds in TF-IDF models of news and of an assistant's requests. It resumes where it stopped."""

import argparse
import random
from pathlib import Path
from typing import Any

from bias import finished
from planted import task_rows
from tasks import read_rows

import tipover

NEWS_ROWS = 300


def main() -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where the runs go")
    args = parser.parse_args()
    news, held_out = (read_rows(args.data / f"agnews_{split}.csv", ("text",)) for split in ("train", "test"))
    tasks = {
        "news": (news, random.Random(0).sample(held_out, NEWS_ROWS)),
        "assistant": task_rows("assistant", args.data, 0, mentions=False),
    }
    options: dict[str, Any] = {"operator": "entity", "shortcuts": False, "progress": False, "threads": 1}
    for name, (training, rows) in tasks.items():
        model = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10, max_iter=200))
        model.fit(*zip(*training, strict=True))
        run = finished(args.work / "entities" / name, lambda out, m=model, r=rows: tipover.scan(m, r, out, **options))
        print(f"{name}: {len(rows)} rows, {run}, refused: {run.summary['refusals']}")


if __name__ == "__main__":
    main()
