"""Asking the model under test, so that a text that it can't answer costs only itself."""

from collections.abc import Sequence

from tipover.core.classifier import Classifier
from tipover.core.errors import TipoverError, first_line
from tipover.core.events import log
from tipover.core.meter import metering
from tipover.core.records import NO_ANSWER, Answer, ModelInput


def ask(
    classifier: Classifier,
    inputs: Sequence[ModelInput],
    expected: Sequence[str] | None = None,
    *,
    exact: bool = False,
    originals: Sequence[ModelInput] | None = None,
) -> list[Answer]:
    """An answer for each input. It is NO_ANSWER, with the error, where the model crashes or gives NaN.

    `originals` has for each input a text that the model has answered. If that fails too, the fault is not the
    input's, and the error is raised. So are errors of our own kind, which are about the whole run.
    """

    def answer(start: int, end: int) -> list[Answer]:
        return classifier.answer(inputs[start:end], expected and expected[start:end], exact=exact)

    def in_halves(start: int, end: int, *, last_try: bool = originals is None) -> list[Answer]:
        try:
            return answer(start, end)
        except TipoverError:
            raise
        except Exception as error:
            if end - start == 1 and last_try:
                log.debug("A text got no answer", exc_info=error)
                return [Answer(NO_ANSWER, None, 0.0, f"{type(error).__name__}: {first_line(error)}")]
        if end - start == 1 and originals:
            with metering(afresh=True):
                classifier.answer([originals[start]], exact=exact)
            return in_halves(start, end, last_try=True)
        middle = (start + end) // 2
        return in_halves(start, middle) + in_halves(middle, end)

    with metering():
        return in_halves(0, len(inputs)) if inputs else []


def ask_alone(
    classifier: Classifier, inputs: Sequence[ModelInput], expected: Sequence[str] | None = None
) -> list[Answer]:
    """The model's own answers, asked anew and with no other text in the batch to sway them."""
    with metering(afresh=True):
        return [ask(classifier, [text], expected and [expected[i]], exact=True)[0] for i, text in enumerate(inputs)]
