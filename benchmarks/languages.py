"""Scan two multilingual classifiers, and print the tables of docs/languages.md. It resumes where it stopped.

It ends by writing the pairs that nobody has judged yet to WORK/audit/, for blind readers: see audit.py.
--record adds their answers to languages.csv. They are model-labelled.
"""

import argparse
import csv
import json
import random
import unicodedata
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median

import audit
from multilingual import train
from outcomes import Pair

import tipover
from tipover.data.options import DataOptions
from tipover.data.table import read_data
from tipover.engine.store import open_store
from tipover.features.scan.census import BROKEN, take_census
from tipover.lang.corpus import Corpus

#: Each scan's task, the places of its texts in the shuffle, and its languages.
#: Korean has more topics, as a few doubtful ones swayed its first audit.
#: Chinese has scans of its own, as its slips were chosen on the first 290 intents and 70 topics.
SCANS = {
    "intents": ("intents", slice(60, 110), ("en", "de", "it", "da", "sr")),
    "intents-zh": ("intents", slice(290, 370), ("zh",)),
    "topics": ("topics", slice(70), ("de", "fr", "es", "ru", "tr", "ar", "hi", "ja", "ko", "th")),
    "topics-zh": ("topics", slice(70, 283), ("zh",)),
    "topics-ko": ("topics", slice(70, 220), ("ko",)),
    "paraphrase": ("intents", slice(40), ("de", "it", "zh")),
}
AUDITED_A_LANGUAGE = 24
# These readers had another rubric, so their verdicts on the controls are kept apart from the English audit's.
audit.VERDICTS, audit.SHEET_PAIRS = Path(__file__).with_name("languages.csv"), 260
LABELS = """\
The labels come from five tasks: requests to an assistant (such as weather/find or PlayMusic), topics of sentences (such
as travel or health), film reviews, news and issue trackers. The texts are in many languages: judge each as a native
reader would, by what people really type in that language.
"""

Row = dict[str, str]


def read_test(data: Path, task: str) -> list[Row]:
    with (data / f"{task}_test.csv").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def sample(data: Path, task: str, places: slice, languages: tuple[str, ...]) -> list[Row]:
    """The same texts in each language. The last 20 of the shuffle were used for tuning."""
    by_language = defaultdict(list)
    for row in read_test(data, task):
        if row["language"] in languages:
            by_language[row["language"]].append(row)
    return [row for rows in by_language.values() for row in random.Random(0).sample(rows, len(rows))[places]]


def run_scan(name: str, data: Path, work: Path, llm: dict[str, str]) -> None:
    task, places, languages = SCANS[name]
    if not (work / "models" / task / "model.safetensors").exists():
        train(task, data, work / "models" / task)
    options = {"operator": ["paraphrase"], **llm} if name == "paraphrase" else {}
    rows = sample(data, task, places, languages)
    if not is_complete(work / name):
        with suppress(tipover.WaitingForReplies):
            tipover.scan(work / "models" / task, rows, work / name, threads=1, shortcuts=False, **options)


def is_complete(folder: Path) -> bool:
    summary = folder / "summary.json"
    return summary.exists() and json.loads(summary.read_text(encoding="utf-8"))["complete"]


def audited(folder: Path) -> dict[str, list[Pair]]:
    """A random sample of each language's failures. English has its own audit."""
    pairs = defaultdict(list)
    for failure in tipover.load_run(folder).failures:
        if failure.language != "en" and failure.language in SCANS[folder.name][2]:
            pairs[failure.language].append(Pair(failure.original, failure.variant, failure.label.lower()))
    return {language: sorted(own, key=lambda pair: pair.id)[:AUDITED_A_LANGUAGE] for language, own in pairs.items()}


def scan_table(name: str, folders: list[Path], verdicts: dict[str, list[bool]]) -> str:
    rows, pairs = [], defaultdict(list)
    for folder in folders:
        with open_store(folder) as store:
            rows += [row for row in take_census(store).rows.values() if row.language in SCANS[folder.name][2]]
        for language, own in audited(folder).items():
            pairs[language] += own
    seeds = Counter(row.language for row in rows if row.is_seed)
    broken = Counter(row.language for row in rows if row.standing == BROKEN)
    thin = Counter(row.language for row in rows if row.standing == "hardly_tested")
    rates = {language: broken[language] / count for language, count in seeds.items()}
    bar = rates.get("en") or median(rates.values())
    lines = [
        f"| {name} | Seeds | Hardly tested | Break | Against {'English' if 'en' in rates else 'the median'} | Valid |"
    ]
    lines.append("|---" * 6 + "|")
    for language in sorted(rates, key=lambda language: -rates[language]):
        cells = (seeds[language], thin[language], f"{rates[language]:.0%}", f"{rates[language] / bar:.2f}")
        lines.append(f"| {language} | {' | '.join(map(str, cells))} | {valid(pairs.get(language, []), verdicts)} |")
    return "\n".join(lines)


def valid(pairs: list[Pair], verdicts: dict[str, list[bool]]) -> str:
    judged = [verdicts[pair.id][0] for pair in pairs if pair.id in verdicts]
    return f"{sum(judged)} of {len(judged)}" if judged else "-"


def script_table(folders: list[Path], verdicts: dict[str, list[bool]]) -> str:
    by_script = defaultdict(list)
    for folder in folders:
        for pairs in audited(folder).values():
            letters = (c for pair in pairs for c in pair.original if c.isalpha())
            names = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
            others = [name for name, count in names.most_common() if name != "LATIN" and count > names.total() / 5]
            by_script["HIRAGANA" if "HIRAGANA" in others else next(iter(others), "LATIN")] += pairs
    rows = (f"| {script.title()} | {valid(pairs, verdicts)} |" for script, pairs in by_script.items())
    return "\n".join(["| Script | Valid |", "|---|---|", *rows])


def detection_table(data: Path) -> str:
    """On the whole test files, without their language column."""
    lines = [
        "| File | Rows in other languages | Taken for English | Named rightly | English rows kept |",
        "|---" * 5 + "|",
    ]
    for task in ("intents", "topics"):
        rows = read_test(data, task)
        corpus = Corpus(read_data([row["text"] for row in rows], DataOptions()).excerpts)
        found = [(row["language"], corpus.language_of(row["text"])) for row in rows]
        foreign = [(true, guess) for true, guess in found if true != "en"]
        lost, right = sum(guess == "en" for _, guess in foreign), sum(true == guess for true, guess in foreign)
        english = f"{found.count(('en', 'en'))} of {len(found) - len(foreign)}"
        shares = f"{lost} ({lost / len(foreign):.1%}) | {right / len(foreign):.1%}"
        lines.append(f"| {task} | {len(foreign):,} | {shares} | {english} |")
    return "\n".join(lines)


def agreement(data: Path, verdicts: dict[str, list[bool]]) -> str:
    votes = [(good, vote) for pair, good in audit.controls(data).items() for vote in verdicts.get(pair.id, ())]
    good, bad = ([vote for own, vote in votes if own == way] for way in (True, False))
    return (
        f"The readers passed {sum(good)} of {len(good)} controls that people found valid, "
        f"and {sum(bad)} of {len(bad)} that they found invalid."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("work", type=Path, help="where models, runs and audit sheets go")
    parser.add_argument("--only", nargs="*", choices=SCANS, default=SCANS, help="run just these scans")
    parser.add_argument("--llm", default="batch:capable", help="a capable LLM for paraphrase")
    parser.add_argument("--llm-url", help="its address; by default WORK/llm, the folder of a batch LLM")
    parser.add_argument("--record", nargs="+", type=Path, default=(), metavar="ANSWERS", help="a reader's answers")
    args = parser.parse_args()
    for answers in args.record:
        audit.record(answers)
    for name in args.only:
        run_scan(name, args.data, args.work, {"llm": args.llm, "llm_url": args.llm_url or str(args.work / "llm")})
    done, verdicts = [name for name in SCANS if is_complete(args.work / name)], audit.read_verdicts()
    rubric = audit.RUBRIC[: audit.RUBRIC.index("The labels come")] + LABELS + audit.RUBRIC.splitlines()[-1] + "\n"
    pairs = [pair for name in done for own in audited(args.work / name).values() for pair in own]
    audit.write_sheets(args.data, pairs, args.work / "audit", rubric)
    groups = {name: [args.work / own for own in done if own.startswith(name)] for name in done if "-" not in name}
    tables = [scan_table(name, folders, verdicts) for name, folders in groups.items()]
    tables.append(script_table([args.work / name for name in done if name != "paraphrase"], verdicts))
    print("\n\n".join([*tables, detection_table(args.data), agreement(args.data, verdicts)]))


if __name__ == "__main__":
    main()
