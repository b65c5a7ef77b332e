"""Word scores for one text."""

from dataclasses import dataclass
from typing import Any

from tipover.core.errors import DataError, ModelError, TipoverError, first_line
from tipover.core.events import log
from tipover.core.options import build, refuse_unknown
from tipover.core.protocols import Question
from tipover.core.records import Seed
from tipover.core.words import Word, split_words
from tipover.explain.registry import make_explainer
from tipover.models.load import load_classifier
from tipover.models.options import ModelOptions


@dataclass(frozen=True, slots=True)
class Explanation:
    """A positive score speaks for `label`, the model's answer. It read `text[:visible]`; later words score 0.

    `confidence` is None if the model has no probabilities.
    """

    text: str
    label: str
    confidence: float | None
    words: tuple[Word, ...]
    scores: tuple[float, ...]
    visible: int
    diagnostics: dict[str, float]


def explain_text(
    model: object, text: str, *, explainer: object = "occlusion", pair: str | None = None, **options: Any
) -> Explanation:
    """Which words of `text` the model leans on. `pair` is a second sentence; `options` are those of `load_model`."""
    refuse_unknown(options, ModelOptions)
    # Saving time is not worth blurring the scores of a single text.
    options = {"precision": "exact"} | options
    method = make_explainer(explainer)
    words = tuple(split_words(text))
    if not words:
        raise DataError("The text has no words to explain. Give a text in quotes.")
    classifier = load_classifier(model, build(ModelOptions, options))
    method.require(classifier)
    seed = Seed(0, text, partner=pair)
    try:
        [answer] = classifier.answer([seed.model_input()], exact=True)
        [visible] = classifier.visible_lengths([seed])
        seen = tuple(word for word in words if word.start < visible)
        [found] = method.explain(classifier, [Question(seed, answer.label, seen)])
    except TipoverError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {first_line(error)}"
        raise ModelError(f"{classifier.name} failed on this text ({cause}). Check the model and the text.") from error
    if len(seen) < len(words):
        log.warning("The text is too long for the model: its last %d words are not scored.", len(words) - len(seen))
    scores = (*found.scores, *[0.0] * (len(words) - len(seen)))
    return Explanation(text, answer.label, answer.confidence, words, scores, visible, found.diagnostics)
