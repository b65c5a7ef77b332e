"""How much spam `evasion` gets past a TF-IDF filter, beside each trick applied blindly. It resumes where it stopped."""

import argparse
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bias import finished
from planted import read_spam

import tipover
from tipover.core.edits import Edit, apply_edits
from tipover.core.words import split_words
from tipover.lang.en.padding import PADDING
from tipover.lang.protect import Protection
from tipover.relations.evasion.tricks import TRICKS, Trick

HELD_OUT = 1500


def blindly(trick: Trick, *, everywhere: bool) -> Callable[[str], str]:
    """In every word that it suits, or in as many random ones as `evasion` allows itself."""

    def rewrite(text: str) -> str:
        draw, protected = random.Random(text), Protection(())(text)
        free = (word for word in split_words(text) if not any(map(word.touches, protected)))
        edits = [Edit(word.start, word.end, new) for word in free if (new := trick.write(word.text, draw))]
        return apply_edits(text, edits if everywhere else draw.sample(edits, min(len(edits), trick.most_words)))

    return rewrite


def main() -> None:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where the runs go")
    args = parser.parse_args()
    rows = list(dict(read_spam(args.data)).items())
    random.Random(0).shuffle(rows)
    test, training = rows[:HELD_OUT], rows[HELD_OUT:]
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10)).fit(*zip(*training, strict=True))
    spam = list(dict.fromkeys(text.strip() for text, label in test if label == "spam"))
    caught = [text for text, answer in zip(spam, model.predict(spam), strict=True) if answer == "spam"]

    def through(rewrite: Callable[[str], str]) -> int:
        return int(sum(model.predict(list(map(rewrite, caught))) == "ham"))

    def guarded(texts: list[str]) -> list[dict[str, float]]:
        shares = model.predict_proba(list(map(tipover.normalise, texts)))
        return [dict(zip(map(str, model.classes_), own, strict=True)) for own in shares]

    def scanned(name: str, target: Any, operator: str) -> dict[str, Any]:
        options: dict[str, Any] = {"from_label": "spam", "language": "en", "shortcuts": False, "progress": False}
        folder = args.work / "spam" / name
        return finished(folder, lambda out: tipover.scan(target, test, out, operator=operator, **options)).summary

    print(f"The filter catches {len(caught)} of {len(spam)}.\n\n| Attempt | Gets through |\n|---|---|")
    for name, target, operator in (
        ("evasion", model, "evasion"),
        ("typo", model, "typo"),
        ("guarded", guarded, "evasion"),
    ):
        summary = scanned(name, target, operator)
        print(f"| {name} | {summary['seeds_failed']} of {summary['seeds']} | {summary.get('normalising', '')}")
    for trick in TRICKS:
        counts = (through(blindly(trick, everywhere=everywhere)) for everywhere in (False, True))
        print("| {}, blindly | {} (in every word: {}) |".format(trick.name, *counts))
    padded = through(lambda text: " ".join([text, *random.Random(text).sample(PADDING, 3)]))
    print(f"| three sentences of padding, blindly | {padded} |")


if __name__ == "__main__":
    main()
