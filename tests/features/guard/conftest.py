import json

import pytest

import tipover

MODELS = """
from difflib import get_close_matches

WORDS = {"wonderful": 1, "excellent": 1, "terrible": -1, "dreadful": -1}


def scores(text, spelt):
    lean = sum(WORDS.get(spelt(word), 0) for word in text.lower().strip(".").split())
    share = 0.9 if lean > 0 else 0.1 if lean < 0 else 0.4
    return {"negative": 1 - share, "positive": share}


def brittle(texts):
    return [scores(text, str) for text in texts]


def sturdy(texts):
    return [scores(text, lambda word: "".join(get_close_matches(word, WORDS, 1, 0.7))) for text in texts]


def constant(texts):
    return [{"negative": 0.9, "positive": 0.1} for _ in texts]
"""
THINGS = ("lamp", "chair", "kettle", "table", "phone", "radio")
LABELS = {"wonderful": "positive", "excellent": "positive", "terrible": "negative", "dreadful": "negative"}


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarding")
    (folder / "models.py").write_text(MODELS)
    rows = [{"text": f"The {thing} is {word}.", "label": LABELS[word]} for thing in THINGS for word in LABELS]
    (folder / "reviews.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


@pytest.fixture(scope="session")
def reviews(home):
    """24 rows. A slip in the adjective breaks `brittle` on the 12 positive ones."""
    return home / "reviews.jsonl"


@pytest.fixture(scope="session")
def brittle(home):
    return f"py:{home / 'models.py'}:brittle"


@pytest.fixture(scope="session")
def sturdy(home):
    return f"py:{home / 'models.py'}:sturdy"


@pytest.fixture(scope="session")
def constant(home):
    return f"py:{home / 'models.py'}:constant"


@pytest.fixture(scope="session")
def run(home, brittle, reviews):
    return tipover.scan(brittle, reviews, home / "run", operator=["typo"], progress=False)


@pytest.fixture
def write_suite(tmp_path):
    def write(*cases):
        path = tmp_path / "suite.jsonl"
        lines = (dict(zip(("original", "variant", "label"), case, strict=True), format_version=1) for case in cases)
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    return write


@pytest.fixture
def suite(write_suite):
    """`brittle` fails the first case only."""
    return write_suite(
        ("A wonderful lamp.", "A wondreful lamp.", "positive"),
        ("An excellent lamp.", "An excellent lmap.", "positive"),
        ("A terrible lamp.", "A terrible lmap.", "negative"),
    )
