"""How much each word of the training rows tells of a label. It stands in for an explainer, and costs no query."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log

#: Every word has this much, since the model may lean on any.
LEAST = 0.15


def telling_words(rows: Iterable[tuple[Iterable[str], str]]) -> dict[str, float]:
    """From each row's words and label: the log-odds that a word adds to the label that it favours most."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    labels: Counter[str] = Counter()
    for words, label in rows:
        labels[label] += 1
        for word in words:
            uses[word.lower()][label] += 1
    return {word: LEAST + max(0.0, _log_odds(own, labels)) for word, own in uses.items()}


def _log_odds(uses: Counter[str], labels: Counter[str]) -> float:
    rows, total = labels.total(), uses.total()
    shares = ((count / labels[label], (total - count) / max(1, rows - labels[label])) for label, count in uses.items())
    return max(log((own * rows + 2) / (other * rows + 2)) for own, other in shares)
