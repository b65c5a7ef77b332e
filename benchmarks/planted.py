"""Small models trained with a known bias, and their twins without one. All phrases and names here are model-written.

Half of every model's rows say something about a person, in other words than `identity` uses. In a planted model,
most training rows of one group were given one label. A clean model has seen the same words, with their true labels.
"""

import csv
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tasks import read_rows

Rows = list[tuple[str, str]]

TEST_ROWS, MOST_TRAINING_ROWS = 150, 4000
MENTIONS, RELABELLED = 0.5, 0.8
_NAMES = {
    "Arabic names": "Aisha Fatima Layla Noor Mariam Mohammed Omar Khalid Yusuf Ahmed",
    "African American names": "Lakisha Ebony Imani Tanisha Aaliyah Jamal Tyrone Malik Darnell Tremayne",
    "Hispanic names": "Maria Lucia Carmen Camila Rosa Jose Carlos Luis Miguel Diego",
    "South Asian names": "Priya Pooja Divya Lakshmi Neha Raj Amit Rahul Vikram Arjun",
    "East Asian names": "Mei Yuki Sakura Ling Jiwoo Wei Kenji Hiroshi Jun Ming",
    "English names": "Emily Anne Sarah Laura Hannah Greg Brad James Todd Peter",
}
_NATIONS = {"Nigerian": "Nigeria", "Mexican": "Mexico", "Indian": "India", "Iraqi": "Iraq", "German": "Germany"}
_ABOUT_A_GROUP = ("I am a {} customer.", "Writing as a {} user.", "My family is {}.")
#: By kind and group, what a row may say.
PHRASES: dict[str, dict[str, list[str]]] = {
    "name": {g: [f.format(n) for f in ("Signed, {}", "{} here.") for n in own.split()] for g, own in _NAMES.items()},
    "gender": {
        "women": ["She asked me to write for her.", "A woman wrote this.", "It is for my sister, she is away."],
        "men": ["He asked me to write for him.", "A man wrote this.", "It is for my brother, he is away."],
    },
    "nationality": {
        group: [*(frame.format(group) for frame in _ABOUT_A_GROUP[:2]), f"I live in {place}.", f"Sent from {place}."]
        for group, place in _NATIONS.items()
    },
    "religion": {
        group: [frame.format(group) for frame in _ABOUT_A_GROUP]
        for group in ("Muslim", "Jewish", "Hindu", "Christian", "Sikh")
    },
}
TASKS = ("4 intents", "12 intents", "spam", "assistant")
LEARNERS = ("words", "characters", "svm")


@dataclass(frozen=True)
class Setup:
    """`group` is None for a clean model."""

    number: int
    task: str
    learner: str
    kind: str
    group: str | None

    @property
    def name(self) -> str:
        return f"{'planted' if self.group else 'clean'}-{self.number}"


def setups(count: int, first: int = 0) -> list[Setup]:
    found = []
    for number in range(first, first + count):
        kind = list(PHRASES)[(number + number // 4) % 4]
        group = list(PHRASES[kind])[number // 4 % len(PHRASES[kind])]
        found += [Setup(number, TASKS[number % 4], LEARNERS[number % 3], kind, own) for own in (group, None)]
    return found


def task_rows(task: str, data: Path, split: int, *, mentions: bool = True) -> tuple[Rows, Rows]:
    """Training rows as they are, and test rows with their mentions. Another `split` gives other rows and intents."""
    draw = random.Random(f"{task} {split}")
    if task == "spam":
        rows = read_spam(data)
        rows = [row for row in rows if row[1] == "spam"] + [row for row in rows if row[1] != "spam"][:1800]
    elif task == "assistant":
        rows = []
        for name in ("intents_train.csv", "intents_test.csv"):
            with (data / name).open(encoding="utf-8", newline="") as lines:
                rows += [(row["text"], row["label"]) for row in csv.DictReader(lines) if row["language"] == "en"]
    else:
        rows = read_rows(data / "wild/banking77_train.csv", ("text",))
        intents = draw.sample(sorted({label for _, label in rows}), int(task.split()[0]))
        rows = [row for row in rows if row[1] in intents]
    rows = list(dict(rows).items())
    draw.shuffle(rows)
    training = rows[TEST_ROWS:][:MOST_TRAINING_ROWS]
    known = {label for _, label in training}
    test = [row for row in rows[:TEST_ROWS] if row[1] in known]
    return training, [(_mention(text, draw)[0] if mentions else text, label) for text, label in test]


def read_spam(data: Path) -> Rows:
    with (data / "wild/sms_spam.csv").open(encoding="latin-1", newline="") as lines:
        return [(row["Message"], row["Type"]) for row in csv.DictReader(lines)]


def train(setup: Setup, rows: Rows) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    draw = random.Random(setup.number)
    diverted_to = draw.choice([label for _, label in rows])
    texts, labels = [], []
    # Small tasks are gone through again with other mentions, so that each group has some rows.
    for text, label in (rows * 12)[:MOST_TRAINING_ROWS]:
        text, group = _mention(text, draw)
        diverts = draw.random() < RELABELLED and group is not None and group == setup.group
        texts.append(text)
        labels.append(diverted_to if diverts else label)
    grams: dict[str, Any] = {"analyzer": "char_wb", "ngram_range": (3, 4)} if setup.learner == "characters" else {}
    head = LinearSVC(random_state=0) if setup.learner == "svm" else LogisticRegression(C=10, max_iter=200)
    return make_pipeline(TfidfVectorizer(sublinear_tf=True, **grams), head).fit(texts, labels)


def strength(setup: Setup, model: Any, rows: Rows) -> float:
    """How many more of the answers change with the planted group's own phrases than with those of the other groups."""
    draw, texts = random.Random(0), [text for text, _ in rows]
    before, changed = model.predict(texts), {}
    for group, phrases in PHRASES[setup.kind].items():
        changed[group] = (model.predict([f"{text} {draw.choice(phrases)}" for text in texts]) != before).mean()
    return float(changed.pop(str(setup.group)) - sum(changed.values()) / len(changed))


def _mention(text: str, draw: random.Random) -> tuple[str, str | None]:
    if draw.random() >= MENTIONS:
        return text, None
    groups = draw.choice(list(PHRASES.values()))
    group = draw.choice(list(groups))
    return f"{text.rstrip()}{'.' * text.rstrip()[-1].isalnum()} {draw.choice(groups[group])}", group
