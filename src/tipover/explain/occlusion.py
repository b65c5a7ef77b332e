"""Occlusion: how much of the label's logit margin is lost when a word is taken out."""

from collections.abc import Sequence
from math import ceil, sqrt

from tipover.core.abilities import HasGradients
from tipover.core.answers import ask
from tipover.core.classifier import Classifier
from tipover.core.edits import apply_edits, deletion
from tipover.core.events import log
from tipover.core.protocols import Question
from tipover.core.records import Attribution
from tipover.explain.tokens import margin_weights, sum_to_words

Block = range

_WORDS_A_QUERY = 3
_FEWEST_QUERIES = 4
# At the text's own embeddings the margin has levelled off, and its gradient says less.
_GRADIENT_AT = 0.8


class Occlusion:
    """Needs only the model's answers. Margins are used because probabilities saturate.

    On a budget, words such as "the" are left in and score 0. Where the others outnumber the queries, blocks of words
    are taken out first, and single words only in the blocks that mattered most. The rest share their block's score.
    Where blocks would be whole sentences, one gradient picks the words to take out, if the model gives one.
    """

    name = "occlusion"

    def require(self, classifier: Classifier) -> None:
        """Any classifier will do."""

    def explain(self, classifier: Classifier, questions: Sequence[Question]) -> list[Attribution]:
        shortlists = [_shortlist(classifier, question) for question in questions]
        coarse = [own or _blocks(question) for question, (own, _) in zip(questions, shortlists, strict=True)]
        first = _margins(classifier, questions, [[range(0), *blocks] if blocks else [] for blocks in coarse])
        fine = [_closer_look(*parts) for parts in zip(questions, coarse, first, strict=True)]
        second = _margins(classifier, questions, fine)
        attributions = []
        for question, (_, spent), blocks, closer, margins, closer_margins in zip(
            questions, shortlists, coarse, fine, first, second, strict=True
        ):
            scores = [0.0] * len(question.words)
            for block, margin in zip([*blocks, *closer], [*margins[1:], *closer_margins], strict=True):
                for index in block:
                    scores[index] = (margins[0] - margin) / len(block)
            queries = spent + len(margins) + len(closer_margins)
            attributions.append(Attribution(question.words, tuple(scores), queries))
        return attributions


def _shortlist(classifier: Classifier, question: Question) -> tuple[list[Block], int]:
    """Single words that fit the queries, or none; and the queries spent on choosing them."""
    if question.max_queries is None:
        return [], 0
    words = [i for i, word in enumerate(question.words) if word.text.lower() not in question.language.fillers]
    room, spent = question.max_queries - 1, 0
    if len(words) > _WORDS_A_QUERY * room and room >= _FEWEST_QUERIES and isinstance(classifier, HasGradients):
        try:
            weights, spent = margin_weights(classifier, question)
            found = classifier.gradients(question.seed, weights, [_GRADIENT_AT])
        except RuntimeError as error:
            log.debug("No gradient: %s", error)
            return [], 0
        slopes, spent = sum_to_words(question.words, found.spans, found.slopes[0]), spent + 1
        words = sorted(words, key=lambda i: -abs(slopes[i]))[: room - spent]
    return [range(i, i + 1) for i in words] if 1 < len(words) <= room else [], spent


def _blocks(question: Question) -> list[Block]:
    count = len(question.words)
    # One query goes to the whole text.
    queries = count if question.max_queries is None else question.max_queries - 1
    if count < 2 or queries < 2:
        return [] if queries < 1 or not count else [range(count)]
    size = 1 if count <= queries else max(ceil(count / (queries // 2)), min(3, ceil(sqrt(count))))
    return [range(start, min(count, start + size)) for start in range(0, count, size)]


def _closer_look(question: Question, blocks: list[Block], margins: list[float]) -> list[Block]:
    if question.max_queries is None:
        return []
    ranked = sorted(zip(margins[1:], blocks, strict=True), key=lambda pair: pair[0])
    words = [range(index, index + 1) for _, block in ranked if len(block) > 1 for index in block]
    return words[: max(0, question.max_queries - len(margins))]


def _without(question: Question, block: Block) -> str:
    text = question.seed.text
    for index in reversed(block):
        word = question.words[index]
        text = apply_edits(text, [deletion(text, word.start, word.end)])
    # Some models can't read an empty text.
    return text if text.strip() else "."


def _margins(classifier: Classifier, questions: Sequence[Question], blocks: list[list[Block]]) -> list[list[float]]:
    jobs = [(question, block) for question, own in zip(questions, blocks, strict=True) for block in own]
    inputs = [question.seed.model_input(_without(question, block)) for question, block in jobs]
    originals = [question.seed.model_input() for question, _ in jobs]
    answers = iter(ask(classifier, inputs, [question.label for question, _ in jobs], originals=originals))
    return [[next(answers).margin for _ in own] for own in blocks]
