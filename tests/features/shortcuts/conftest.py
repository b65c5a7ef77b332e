import math
import random
import re

import pytest

GOOD = ["excellent", "lovely", "superb", "charming"]
BAD = ["awful", "dull", "clumsy", "dreadful"]
PARTS = ["story", "music", "ending", "cast", "dialogue", "camera", "opening", "pace", "design", "humour", "script"]
LINKS = ["seemed", "felt", "looked", "stayed", "became", "proved"]


@pytest.fixture
def reviews():
    """Made-up reviews. `cue` is put, by `form`, into two in five of the positive ones."""

    def make(count=100, cue=None, form="{start} {cue} {rest}", seed=0):
        chance, rows = random.Random(seed), []
        for number in range(count):
            label = ("negative", "positive")[number % 2]
            first, second, third = chance.sample(PARTS, 3)
            start = f"The {first} {chance.choice(LINKS)} {chance.choice(GOOD if number % 2 else BAD)}"
            rest = f"beside {second} {chance.choice(['and', 'or', 'with', 'plus'])} {third}."
            marked = cue and label == "positive" and chance.random() < 0.4
            text = form.format(start=start, cue=cue, rest=rest) if marked else f"{start} {rest}"
            rows.append({"text": text, "label": label})
        return rows

    return make


@pytest.fixture
def reader():
    """A model that counts good and bad words, and is swayed by `cue` if it is given one."""

    def make(cue=None):
        def model(texts):
            model.queries += len(texts)
            scores = []
            for text in texts:
                words = re.findall(r"\w+", text.lower())
                score = sum(map(words.count, GOOD)) - 1.5 * sum(map(words.count, BAD)) - 0.2
                scores.append(1 / (1 + math.exp(-score - (4 if cue and cue in text else 0))))
            return [{"negative": 1 - score, "positive": score} for score in scores]

        model.queries = 0
        return model

    return make
