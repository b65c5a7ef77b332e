"""Whether a scan's everyday interval covers the rate of 5,000 random variants of all held-out rows.

The typos are drawn here, and not by the scan's own code: any word that takes a slip, then any slip of it.
No gate sees these variants. It resumes where it stopped.
"""

import argparse
import random
from collections.abc import Callable
from pathlib import Path

from advice import case_of, word_model
from bias import finished
from tasks import ROWS

import tipover
from tipover.core.edits import apply_edits
from tipover.core.protocols import Target
from tipover.core.records import Seed
from tipover.engine.search.search import usable_moves
from tipover.lang.en import ENGLISH
from tipover.lang.protect import Protection
from tipover.lang.spelling import is_typed_by_letter, slips, spells_another_word
from tipover.relations.format.habits import Format

VARIANTS = 5000
NAMES = ("banking77-tfidf", "github-tfidf", "spam", "banking77")


def any_typo(target: Target, draw: random.Random) -> str | None:
    for word in target.words:
        if word.text.lower() not in ENGLISH.function_words and is_typed_by_letter(word.text, ENGLISH):
            found = [slip for slip in slips(word.text, ENGLISH) if not spells_another_word(word.text, slip, ENGLISH)]
            if found:
                return target.text[: word.start] + draw.choice(found) + target.text[word.end :]
    return None


def any_format(target: Target, draw: random.Random) -> str | None:
    moves = usable_moves(target, Format().moves(target))
    return apply_edits(target.text, draw.choice(moves).edits) if moves else None


MAKERS: dict[str, Callable[[Target, random.Random], str | None]] = {"typo": any_typo, "format": any_format}


def answers(model: tipover.Classifier, texts: list[str]) -> list[str]:
    """In full precision wherever reduced precision is near a tie."""
    found = dict(zip(texts, model.answer(texts), strict=True))
    close = [text for text, answer in found.items() if answer.margin < 1]
    found |= zip(close, model.answer(close, exact=True), strict=True)
    return [found[text].label for text in texts]


def true_rate(model: tipover.Classifier, seeds: list[Seed], relation: str) -> float:
    draw, protection, variants = random.Random(1), Protection(()), list[tuple[str, str | None]]()
    visible = model.visible_lengths(seeds)
    while len(variants) < VARIANTS:
        seed = seeds[number := draw.randrange(len(seeds))]
        protected = protection(seed.text)
        words = [w for w in ENGLISH.words(seed.text[: visible[number]]) if not any(map(w.touches, protected))]
        shuffled = tuple(draw.sample(words, len(words)))
        target = Target(seed, "", shuffled, visible[number], protected, language="en", pack=ENGLISH)
        if text := MAKERS[relation](target, draw):
            variants.append((text, seed.label))
    given = answers(model, [text for text, _ in variants])
    return sum(answer != label for answer, (_, label) in zip(given, variants, strict=True)) / VARIANTS


def measure(name: str, data: Path, work: Path, relations: list[str]) -> None:
    case = case_of(name, data, work)
    model = tipover.load_model(case.model or word_model(case, work / "advice" / name))
    rows = case.test
    options = {"operator": relations, "budget": 40, "shortcuts": False, "remedies": False, "language": "en"}
    sample = random.Random(0).sample(rows, ROWS)
    summary = finished(
        work / name / "everyday", lambda out: tipover.scan(model, sample, out, progress=False, **options)
    ).summary
    given = answers(model, [text for text, _ in rows])
    seeds = [
        Seed(number, text, answer)
        for number, ((text, label), answer) in enumerate(zip(rows, given, strict=True))
        if summary["label_map"].get(label, label) == answer
    ]
    for relation in relations:
        found, truth = summary["relations"][relation]["everyday"], true_rate(model, seeds, relation)
        low, high = found["ci"]
        scanned = f"{found['rate']:.1%} ({low:.1%} to {high:.1%}) on {found['seeds']} seeds"
        print(
            f"| {name} | {relation} | {scanned} | {truth:.1%} on {len(seeds):,} rows | {low <= truth <= high} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="the folder of benchmarks/run.py, which has the models")
    parser.add_argument("--task", action="append", choices=NAMES)
    parser.add_argument("--relation", action="append", choices=MAKERS)
    args = parser.parse_args()
    print("| Task | Relation | The scan's everyday rate | 5,000 variants | Covered |\n|---|---|---|---|---|")
    for name in args.task or NAMES:
        measure(name, args.data, args.work, args.relation or list(MAKERS))


if __name__ == "__main__":
    main()
