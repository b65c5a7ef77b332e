"""A model's own answers to texts outside a search, with its noise taken out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from tipover.core.answers import ask, ask_alone
from tipover.core.classifier import Classifier
from tipover.core.errors import ModelError
from tipover.core.events import Progress, log, no_progress
from tipover.core.hashing import stable_random
from tipover.core.records import Answer, ModelInput

_CHUNK_TEXTS = 256
_MOST_DOUBTED, _SPOT_CHECKS = 100, 16
#: An unsteady model is asked a text until one answer leads all others together by this much, or too often.
_LEAD, _MOST_VOTES = 5, 25
_TEXTS_FOR_A_PULSE = 3


def answer_all(
    classifier: Classifier, inputs: Iterable[ModelInput], progress: Progress = no_progress
) -> dict[ModelInput, Answer]:
    """Texts that got no answer are tried once more at the end, since a fault may pass."""
    distinct, answers = list(dict.fromkeys(inputs)), dict[ModelInput, Answer]()
    with progress("texts", len(distinct)) as advance:
        for start in range(0, len(distinct), _CHUNK_TEXTS):
            part = distinct[start : start + _CHUNK_TEXTS]
            answers.update(zip(part, ask(classifier, part, exact=True), strict=True))
            advance(len(part), "")
    if lost := [text for text in distinct if answers[text].error]:
        answered = [text for text in distinct if not answers[text].error]
        answers.update(zip(lost, ask_alone(classifier, lost), strict=True))
        require_pulse(classifier, answered)
    return answers


def require_pulse(classifier: Classifier, answered: Sequence[ModelInput]) -> None:
    """A text that got no answer says something of the model only if it still answers those that it did before."""
    answers = ask_alone(classifier, answered[:_TEXTS_FOR_A_PULSE])
    if answers and all(answer.error for answer in answers):
        raise ModelError(f"The model has stopped answering ({answers[0].error}). Mend it, then run this again.")


def settle(
    classifier: Classifier, answers: Mapping[ModelInput, Answer], doubted: Sequence[ModelInput]
) -> dict[ModelInput, Answer | None]:
    """The answers as they are, if those that are `doubted` and a few others repeat on their own.

    If not, each text gets the answer that it clearly gets most often, or else None.
    """
    spots = stable_random("spot checks").sample(list(answers), min(len(answers), _SPOT_CHECKS))
    checked = [text for text in dict.fromkeys([*doubted[:_MOST_DOUBTED], *spots]) if not answers[text].error]
    again = ask_alone(classifier, checked)
    if all(answers[text].label == answer.label for text, answer in zip(checked, again, strict=True)):
        return dict(answers)
    log.warning("The model is unsteady: a text got another answer when asked again. Each is now asked several times.")
    settled = {text: _vote(classifier, text) for text in answers}
    require_pulse(classifier, [text for text, answer in answers.items() if not answer.error])
    return settled


def _vote(classifier: Classifier, text: ModelInput) -> Answer | None:
    votes: Counter[str] = Counter()
    while votes.total() < _MOST_VOTES:
        [answer] = ask_alone(classifier, [text])
        votes[answer.label] += 1
        if 2 * votes[answer.label] - votes.total() >= _LEAD:
            return answer
    return None
