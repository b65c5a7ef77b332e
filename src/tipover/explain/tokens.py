"""What the explainers that look inside a model share."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tipover.core.abilities import TokenSpans
from tipover.core.classifier import Classifier, Scores
from tipover.core.errors import OptionError, first_line
from tipover.core.protocols import Question
from tipover.core.words import Word
from tipover.runtime.clock import loading


def sum_to_words(words: Sequence[Word], spans: TokenSpans, scores: Iterable[float]) -> tuple[float, ...]:
    """Each token counts once. One that covers several words is shared by how much of each it covers."""
    order = sorted(range(len(words)), key=lambda i: words[i].start)
    ends = [words[i].end for i in order]
    totals = [0.0] * len(words)
    for span, score in zip(spans, scores, strict=True):
        if span is None:
            continue
        covered = {}
        for index in order[bisect_right(ends, span[0]) :]:
            if words[index].start >= span[1]:
                break
            covered[index] = max(1, min(span[1], words[index].end) - max(span[0], words[index].start))
        for index, size in covered.items():
            totals[index] += float(score) * size / sum(covered.values())
    return tuple(totals)


def margin_weights(classifier: Classifier, question: Question) -> tuple[Scores, int]:
    """What to explain, and the queries it took to learn: the label's lead over its closest rival."""
    if len(classifier.labels) == 2 and not classifier.multi_label:
        return classifier.margin_weights(np.zeros(2), question.label), 0
    [logits] = classifier.logits([question.seed.model_input()], exact=True)
    return classifier.margin_weights(logits, question.label), 1


def too_few_queries(question: Question) -> bool:
    return not question.words or (question.max_queries is not None and question.max_queries < 2)


class UnfitExplainer(OptionError):
    """The model lacks what the explainer needs. A study has another remedy for the same `reason`."""

    reason = ""


def unavailable(explainer: str, classifier: Classifier, reason: str) -> UnfitExplainer:
    error = UnfitExplainer(
        f"--explainer {explainer} can't be used with {classifier.name}: {reason}. "
        "Use --explainer occlusion, which works with any model."
    )
    error.reason = reason
    return error


def try_out(explainer: str, classifier: Classifier, ability: Callable[[Scores], object]) -> None:
    """Only a run shows whether an architecture gives what is asked of it."""
    try:
        with loading():
            ability(np.eye(len(classifier.labels))[-1])
    except Exception as error:
        raise unavailable(explainer, classifier, first_line(error, 90).rstrip(".")) from error
