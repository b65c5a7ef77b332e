"""How often people accept the thesaurus's substitutes, by the ratings of Swords (Lee et al. 2021)."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import lemminflect

from tipover.lang.en.thesaurus import senses


def kind_of(word: str, substitute: str) -> str:
    """Swords gives its substitutes as lemmas."""
    lemmas = dict.fromkeys((word, *(lemma for own in lemminflect.getAllLemmas(word).values() for lemma in own)))
    listing = [sense for lemma in lemmas for sense in senses(lemma) if substitute in sense.substitutes]
    if any(sense.rank == 0 and substitute in sense.close for sense in listing):
        return "close, in the commonest sense"
    return "otherwise listed" if listing else "not listed"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    accepted = defaultdict(list)
    with (parser.parse_args().data / "pairs/substitutes.csv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            accepted[kind_of(row["word"].lower(), row["substitute"].lower())].append(float(row["accepted"]) >= 0.5)
    for kind, verdicts in sorted(accepted.items()):
        print(f"{kind}: {sum(verdicts)} of {len(verdicts)} accepted by at least half of the raters")
